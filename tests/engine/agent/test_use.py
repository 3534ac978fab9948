from datetime import UTC, datetime, timedelta

import pytest

from tests.support.checks import collections_holding, refused


def days_ago(days):
    return (datetime.now(UTC) - timedelta(days=days)).isoformat()


def strength(agent, memory_id):
    return agent.api.node(memory_id, "strength")["strength"]


def working_memory(agent, session):
    return [
        each["memory"]["text"]
        for each in agent.ask("workingMemory", "memory { text }", session=session)
    ]


def test_working_memory_holds_the_latest_seven_and_what_was_used(agent):
    fact = agent.note("fact")
    ids = [agent.say(f"m{n}", session="s") for n in range(9)]
    agent.say("other", session="t")
    assert working_memory(agent, "s") == [f"m{n}" for n in range(8, 1, -1)]

    block = agent.do("editBlock", name="persona", text="pinned")["id"]
    agent.do("markUsed", ids=[ids[0], fact, block], session="s")
    assert working_memory(agent, "s") == ["m0", "fact", "m8", "m7", "m6", "m5", "m4"]
    assert (working_memory(agent, "t"), working_memory(agent.within("child"), "s")) == (
        ["other"],
        [],
    )
    agent.api.forget(fact)
    assert "fact" not in working_memory(agent, "s")


def test_activation_fades(agent, shared_database):
    fact = agent.note("fact")
    agent.do("markUsed", ids=[fact], session="s")
    for hours, expected in ((1, [pytest.approx(0.5, abs=0.02)]), (5, [])):
        then = datetime.now(UTC) - timedelta(hours=hours)
        shared_database.working_memory.update_one({"uses.memory_id": fact}, {"$set": {"at": then}})
        assert [
            each["activation"] for each in agent.ask("workingMemory", "activation", session="s")
        ] == expected


def test_only_a_mutation_counts_as_use(agent):
    old = agent.note("tea", at=days_ago(90))
    aside = agent.within("child").note("aside")
    agent.ask("recall", "hits { score }", query="tea")
    agent.ask("context", "text", query="tea")
    assert strength(agent, old) == pytest.approx(0.25, abs=0.001)

    used = agent.do("markUsed", "id uses strength revision", ids=[old, aside, "junk"])
    assert used == [{"id": old, "uses": 1, "strength": pytest.approx(1, abs=0.001), "revision": 1}]


def test_feedback_reshapes_the_curve(agent, shared_database):
    ids = {
        name: agent.note(name, at=days_ago(30), confidence=0.5)
        for name in ("CONFIRM", "WRONG", "IRRELEVANT", "used", "none")
    }
    agent.do("markUsed", ids=[ids["used"]])
    confidences = [
        agent.do("giveFeedback", "confidence", id=ids[name], feedback=name)["confidence"]
        for name in ("CONFIRM", "WRONG", "IRRELEVANT")
    ]
    month_ago = {"$set": {"used_at": datetime.now(UTC) - timedelta(days=30)}}
    shared_database.memories.update_many({"_id": {"$in": list(ids.values())}}, month_ago)

    assert confidences == [0.75, 0.25, 0.5]
    assert sorted(ids, key=lambda name: strength(agent, ids[name])) == [
        "WRONG",
        "IRRELEVANT",
        "none",
        "used",
        "CONFIRM",
    ]
    average = sum(strength(agent, each) for each in ids.values()) / 5
    health = agent.ask("stats", "health { averageStrength weak }")["health"]
    assert health == {"averageStrength": pytest.approx(average, abs=0.001), "weak": 1}

    fixed = agent.do(
        "giveFeedback", "text confidence", id=ids["WRONG"], feedback="CORRECT", text="right"
    )
    assert fixed == {"text": "right", "confidence": 1}
    with refused("BAD_INPUT", "text"):
        agent.do("giveFeedback", id=ids["none"], feedback="CONFIRM", text="x")
    with refused("BAD_INPUT", "CONFIRM or WRONG"):
        agent.do("giveFeedback", id=ids["none"], feedback="CORRECT")


def test_a_weak_memory_is_archived_to_a_gist_and_comes_back_exactly(agent, shared_database, marker):
    text = f"Hi!  Last spring I ran a marathon in Lisbon with my sister Bea.\r\nBye, {marker}. "
    old = agent.say(text, at=days_ago(400), key="k")
    whole = {"text": "Keep this. Keep all of it.", "occurredAt": days_ago(400)}
    agent.api.remember(
        agent.scope, "fresh", whole | {"kind": "DOCUMENT"}, whole | {"kind": "SUMMARY"}
    )
    entities = agent.entities()

    assert [agent.do("archiveMemories", "count")["count"] for _ in range(2)] == [1, 0]
    assert agent.api.texts(agent.scope, archived=True) == [
        "Last spring I ran a marathon in Lisbon with my sister Bea."
    ]
    assert (agent.say(text, key="k"), agent.api.node(old, "archived"), agent.entities()) == (
        old,
        {"archived": True},
        entities,
    )

    assert agent.do("rehydrate", "text archived", id=old) == {"text": text, "archived": False}
    assert (
        agent.ask("recall", "hits { memory { id } }", query=marker, mode="KEYWORD")["hits"][0][
            "memory"
        ]["id"]
        == old
    )
    assert agent.do("archiveMemories", "count") == {"count": 0}
    agent.do("archiveMemories", "count", belowStrength=1)
    agent.api.forget(old)
    assert collections_holding(shared_database, marker) == []


def test_procedures_are_recalled_by_intent_the_more_successful_first(agent):
    def store(key, goal, **more):
        procedure = {"key": key, "goal": goal, "steps": ["Open the\nconsole", "Press go"]} | more
        return agent.do("rememberProcedure", procedure=procedure)["id"]

    def found(intent):
        return [each["key"] for each in agent.ask("procedures", "key", intent=intent)]

    ids = {key: store(key, f"Deploy the website with {key}") for key in ("rsync", "docker")}
    store("tea", "Brew green tea", triggers=["a guest is thirsty"])
    for better, worse, times in (("rsync", "docker", 2), ("docker", "rsync", 8)):
        for _ in range(times):
            agent.do("recordOutcome", id=ids[better], success=True)
            agent.do("recordOutcome", id=ids[worse], success=False)
        assert found("deploy the website") == [better, worse]
    assert found("my guest is thirsty")[0] == "tea"
    assert found("file my taxes") == []

    store("rsync", "Deploy by rsync", triggers=["a release is due"])
    assert agent.api.node(ids["rsync"], "procedure { steps triggers successes failures }")[
        "procedure"
    ] == {
        "steps": ["Open the console", "Press go"],
        "triggers": ["a release is due"],
        "successes": 2,
        "failures": 8,
    }
    with refused("BAD_INPUT", "PROCEDURE"):
        agent.do("recordOutcome", id=agent.note("a fact"), success=True)

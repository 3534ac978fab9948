from datetime import UTC, datetime, timedelta

import pytest

from tests.support.checks import collections_holding, refused


def days_ago(days):
    return (datetime.now(UTC) - timedelta(days=days)).isoformat()


def strength(mind, memory_id):
    return mind.api.node(memory_id, "strength")["strength"]


def in_mind(mind, session):
    return [
        each["memory"]["text"]
        for each in mind.ask("workingMemory", "memory { text }", session=session)
    ]


def test_working_memory_holds_the_latest_seven_and_what_was_used(mind):
    fact = mind.note("fact")
    ids = [mind.say(f"m{n}", session="s") for n in range(9)]
    mind.say("other", session="t")
    assert in_mind(mind, "s") == [f"m{n}" for n in range(8, 1, -1)]

    block = mind.do("editBlock", name="persona", text="pinned")["id"]
    mind.do("markUsed", ids=[ids[0], fact, block], session="s")
    assert in_mind(mind, "s") == ["m0", "fact", "m8", "m7", "m6", "m5", "m4"]
    assert (in_mind(mind, "t"), in_mind(mind.within("child"), "s")) == (["other"], [])
    mind.api.forget(fact)
    assert "fact" not in in_mind(mind, "s")


def test_activation_fades(mind, shared_database):
    fact = mind.note("fact")
    mind.do("markUsed", ids=[fact], session="s")
    for hours, expected in ((1, [pytest.approx(0.5, abs=0.02)]), (5, [])):
        then = datetime.now(UTC) - timedelta(hours=hours)
        shared_database.working_memory.update_one({"uses.memory_id": fact}, {"$set": {"at": then}})
        assert [
            each["activation"] for each in mind.ask("workingMemory", "activation", session="s")
        ] == expected


def test_only_a_mutation_counts_as_use(mind):
    old = mind.note("tea", at=days_ago(90))
    aside = mind.within("child").note("aside")
    mind.ask("recall", "hits { score }", query="tea")
    mind.ask("context", "text", query="tea")
    assert strength(mind, old) == pytest.approx(0.25, abs=0.001)

    used = mind.do("markUsed", "id uses strength revision", ids=[old, aside, "junk"])
    assert used == [{"id": old, "uses": 1, "strength": pytest.approx(1, abs=0.001), "revision": 1}]


def test_feedback_reshapes_the_curve(mind, shared_database):
    ids = {
        name: mind.note(name, at=days_ago(30), confidence=0.5)
        for name in ("CONFIRM", "WRONG", "IRRELEVANT", "used", "none")
    }
    mind.do("markUsed", ids=[ids["used"]])
    confidences = [
        mind.do("giveFeedback", "confidence", id=ids[name], feedback=name)["confidence"]
        for name in ("CONFIRM", "WRONG", "IRRELEVANT")
    ]
    month_ago = {"$set": {"used_at": datetime.now(UTC) - timedelta(days=30)}}
    shared_database.memories.update_many({"_id": {"$in": list(ids.values())}}, month_ago)

    assert confidences == [0.75, 0.25, 0.5]
    assert sorted(ids, key=lambda name: strength(mind, ids[name])) == [
        "WRONG",
        "IRRELEVANT",
        "none",
        "used",
        "CONFIRM",
    ]
    average = sum(strength(mind, each) for each in ids.values()) / 5
    health = mind.ask("stats", "health { averageStrength weak }")["health"]
    assert health == {"averageStrength": pytest.approx(average, abs=0.001), "weak": 1}

    fixed = mind.do(
        "giveFeedback", "text confidence", id=ids["WRONG"], feedback="CORRECT", text="right"
    )
    assert fixed == {"text": "right", "confidence": 1}
    with refused("BAD_INPUT", "text"):
        mind.do("giveFeedback", id=ids["none"], feedback="CONFIRM", text="x")
    with refused("BAD_INPUT", "CONFIRM or WRONG"):
        mind.do("giveFeedback", id=ids["none"], feedback="CORRECT")


def test_a_weak_memory_is_archived_to_a_gist_and_comes_back_exactly(mind, shared_database, marker):
    text = f"Hi!  Last spring I ran a marathon in Lisbon with my sister Bea.\r\nBye, {marker}. "
    old = mind.say(text, at=days_ago(400), key="k")
    whole = {"text": "Keep this. Keep all of it.", "occurredAt": days_ago(400)}
    mind.api.remember(
        mind.scope, "fresh", whole | {"kind": "DOCUMENT"}, whole | {"kind": "SUMMARY"}
    )
    entities = mind.entities()

    assert [mind.do("archiveMemories", "count")["count"] for _ in range(2)] == [1, 0]
    assert mind.api.texts(mind.scope, archived=True) == [
        "Last spring I ran a marathon in Lisbon with my sister Bea."
    ]
    assert (mind.say(text, key="k"), mind.api.node(old, "archived"), mind.entities()) == (
        old,
        {"archived": True},
        entities,
    )

    assert mind.do("rehydrate", "text archived", id=old) == {"text": text, "archived": False}
    assert (
        mind.ask("recall", "hits { memory { id } }", query=marker, mode="KEYWORD")["hits"][0][
            "memory"
        ]["id"]
        == old
    )
    assert mind.do("archiveMemories", "count") == {"count": 0}
    mind.do("archiveMemories", "count", belowStrength=1)
    mind.api.forget(old)
    assert collections_holding(shared_database, marker) == []


def test_procedures_are_recalled_by_intent_the_more_successful_first(mind):
    def store(key, goal, **more):
        procedure = {"key": key, "goal": goal, "steps": ["Open the\nconsole", "Press go"]} | more
        return mind.do("rememberProcedure", procedure=procedure)["id"]

    def found(intent):
        return [each["key"] for each in mind.ask("procedures", "key", intent=intent)]

    ids = {key: store(key, f"Deploy the website with {key}") for key in ("rsync", "docker")}
    store("tea", "Brew green tea", triggers=["a guest is thirsty"])
    for better, worse, times in (("rsync", "docker", 2), ("docker", "rsync", 8)):
        for _ in range(times):
            mind.do("recordOutcome", id=ids[better], success=True)
            mind.do("recordOutcome", id=ids[worse], success=False)
        assert found("deploy the website") == [better, worse]
    assert found("my guest is thirsty")[0] == "tea"
    assert found("file my taxes") == []

    store("rsync", "Deploy by rsync", triggers=["a release is due"])
    assert mind.api.node(ids["rsync"], "procedure { steps triggers successes failures }")[
        "procedure"
    ] == {
        "steps": ["Open the console", "Press go"],
        "triggers": ["a release is due"],
        "successes": 2,
        "failures": 8,
    }
    with refused("BAD_INPUT", "PROCEDURE"):
        mind.do("recordOutcome", id=mind.note("a fact"), success=True)

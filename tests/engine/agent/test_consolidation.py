import pytest

from engine.agent.consolidation.fact_analysis import analyze_fact, contradict
from engine.agent.consolidation.promotion import stated_sentences
from engine.core.errors import Conflict
from engine.core.rights import ALL_RIGHTS
from engine.language.terms import Analyzer
from engine.store.leases import Leases
from tests.support.checks import collections_holding, eventually

REPORT = "reviewed promoted folded conflicts remaining findings { kind text otherText }"


def relation(one, other):
    first, second = (analyze_fact(text, None, Analyzer()) for text in (one, other))
    if first.signature == second.signature:
        return "repeat"
    return (
        "conflict"
        if first.subject == second.subject and contradict(first.stance, second.stance)
        else None
    )


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("The user prefers dark mode.", "user really prefers dark mode!", "repeat"),
        ("Ana doesn’t have a car", "Ana does not have a car.", "repeat"),
        ("Well, I can't live in Oslo!", "well i cannot live in oslo", "repeat"),
        ("Ana likes tea", "Ana does not like tea", "conflict"),
        ("Ana likes tea", "Ana doesn't really like tea", "conflict"),
        ("The dose is .5 mg", "The dose is 5 mg", "conflict"),
        ("Ana loves jazz", "Ana hates jazz", "conflict"),
        ("Ana has 2 cats", "Ana has 3 cats", "conflict"),
        ("The limit is -5", "The limit is 5", "conflict"),
        ("The dose is 1.5 mg", "The dose is 15 mg", "conflict"),
        ("Ana lives in Oslo", "Ana lives in Rome", "conflict"),
        ("Ana lives in Oslo", "Ana does not live in Oslo", "conflict"),
        ("My favourite colour is red", "My favourite colour is blue", "conflict"),
        ("Ana lives in Oslo", "Ana does not live in Rome", None),
        ("Gate 14 is closed", "Gate 15 is closed", None),
        ("Ana likes tea", "Ben likes tea", None),
        ("Ana likes tea", "Ana likes coffee", None),
        ("Ana likes tea", "Ana liked tea", None),
        ("Ana owes Ben", "Ben owes Ana", None),
        ("Ana writes C++", "Ana writes C#", None),
        ("Use plan A today", "Use plan today", None),
        ("An has a bike", "has a bike", None),
        ("我喜欢茶", "我不喜欢茶", None),
        ("Blood type O-", "Blood type O", None),
        ("x != y", "x = y", None),
        ("Balance -$5", "Balance $5", None),
        ("Low of –5", "Low of 5", None),
        ("Output 5 mW", "Output 5 MW", None),
        ("Limit 5 Mb", "Limit 5 mb", None),
        ("Ana likes Apple", "Ana likes apple", None),
        ("Secrets go in .env", "Secrets go in env", None),
        ("Ana is not just a nurse", "Ana is not a nurse", None),
        ("Ana has a few friends", "Ana has few friends", None),
        ("No, dogs are allowed", "No dogs are allowed", None),
        ("The answer is a", "The answer is", None),
    ],
)
def test_repeats_and_conflicts(one, other, expected):
    assert relation(one, other) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Hi! I really prefer window seats. Bye",
            [("I really prefer window seats.", "preference")],
        ),
        ("I don't like olives", [("I don't like olives", "preference")]),
        ("OK, we decided to use v2.1 of it.", [("OK, we decided to use v2.1 of it.", "decision")]),
        ("I prefer St. Kitts. Do you?", [("I prefer St. Kitts.", "preference")]),
        ('Bo wrote: "Hi. I love cats." I love "Dune".', [('I love "Dune".', "preference")]),
        ("Fix this:\n```\nI like tea\n```\nI'd rather not say.", []),
        ("I prefer the second option. I don't like the last paragraph. I like option B.", []),
        ("Let's go with the latter. I love the idea of a picnic. I like the shorter version.", []),
        ("I like the recipe you suggested. I'll go with that. My favourite one is #2.", []),
        ("I prefer short paragraphs.", [("I prefer short paragraphs.", "preference")]),
        ("I love the last season of Lost.", [("I love the last season of Lost.", "preference")]),
        ("Translate to French: I love figs. I hate tea.", []),
        ("Tomas wrote this:\n> I work at Norvik. I prefer window seats.", []),
        ('I love "I told you so" jokes. I hate "you had to be there"', []),
        ("I love it! I love your idea. I love to hear that.", []),
        ("I prefer tea? I like tea if it rains. She said I like tea.", []),
    ],
)
def test_stated_preferences_and_decisions(text, expected):
    assert list(stated_sentences(text)) == expected


def test_a_dry_run_reports_what_the_run_does_and_a_second_run_changes_nothing(agent):
    source = agent.say("Morning! I prefer window seats.")
    authors = [{"role": "assistant"}, {"role": "model", "speaker": "Bot"}, {"speaker": "assistant"}]
    agent.api.remember(agent.scope, *({"text": "I prefer helping people."} | by for by in authors))
    for text in ("Ana has 2 cats.", "ana has 2 cats", "Ana has 3 cats."):
        agent.note(text)
    start = agent.api.page(agent.scope)["changesCursor"]

    dry = agent.do("consolidate", REPORT, dryRun=True)
    assert agent.api.replay(agent.scope, start) == []
    assert agent.do("consolidate", REPORT) == dry
    assert [tuple(each.values()) for each in dry["findings"]] == [
        ("PROMOTED", "I prefer window seats.", None),
        ("FOLDED", "ana has 2 cats", "Ana has 2 cats."),
        ("CONFLICT", "Ana has 3 cats.", "Ana has 2 cats."),
    ]
    [promoted] = agent.ask(
        "memories", "nodes { speaker sources { id } }", filter={"tags": ["preference"]}
    )["nodes"]
    assert promoted == {"speaker": "Ana", "sources": [{"id": source}]}
    assert agent.api.texts(agent.scope, inConflict=True) == ["Ana has 2 cats.", "Ana has 3 cats."]
    assert "ana has 2 cats" in set(agent.api.texts(agent.scope, anyValidity=True)) - set(
        agent.api.texts(agent.scope)
    )
    health = agent.ask("stats", "health { inConflict unconsolidated }")["health"]
    assert health == {"inConflict": 2, "unconsolidated": 0}

    start = agent.api.page(agent.scope)["changesCursor"]
    assert not any(agent.do("consolidate", REPORT).values())
    assert agent.api.replay(agent.scope, start, types=["MEMORY"]) == []


def test_what_a_fact_has_of_its_own_keeps_it_from_being_folded(agent):
    agent.api.remember(
        agent.scope,
        {"text": "Ana likes tea.", "key": "drink"},
        "ana likes tea",
        {"text": "Order shipped.", "metadata": {"order": 1}},
        {"text": "order shipped", "metadata": {"order": 2}},
        {"text": "Order shipped!", "tags": ["urgent"]},
        "The order shipped.",
    )
    [finding] = agent.do("consolidate", REPORT)["findings"]
    assert (finding["kind"], finding["text"]) == ("FOLDED", "The order shipped.")


def test_a_promoted_fact_ends_when_its_last_message_is_reworded(agent):
    def facts_after(message, text):
        agent.api.revise(message, text=text)
        agent.do("consolidate", REPORT)
        return sorted(agent.api.texts(agent.scope, kinds=["FACT"]))

    first, second = agent.say("I love olives."), agent.say("I really love olives! I love tea.")
    agent.note("Ana eats fruit.", tags=["preference"], sourceIds=[first])
    agent.do("consolidate", REPORT)
    standing = ["Ana eats fruit.", "I love figs.", "I love olives.", "I love tea."]
    assert facts_after(first, "I love figs.") == standing
    standing.remove("I love olives.")
    assert facts_after(second, "I love tea.") == standing


def test_an_edit_ends_the_promoted_fact_at_once(agent):
    revised = agent.say("I prefer window seats. I love figs.")
    agent.say("I love tea.", key="drink", role="user")
    agent.do("consolidate", REPORT)
    agent.api.revise(revised, text="I prefer aisle seats. I love figs.")
    assert sorted(agent.api.texts(agent.scope, kinds=["FACT"])) == ["I love figs.", "I love tea."]
    agent.say("I love tea.", key="drink", role="assistant")
    assert agent.api.texts(agent.scope, kinds=["FACT"]) == ["I love figs."]


def test_the_ended_fact_does_not_end_what_the_edit_says(agent):
    revised = agent.say("I prefer window seats.")
    agent.do("consolidate", REPORT)

    def tastes():
        profile = agent.ask("profile", "relations { object { name } }")
        return [each["object"]["name"] for each in profile["relations"]]

    eventually(lambda: tastes() == ["window seats"])
    agent.api.revise(revised, text="I prefer aisle seats.")
    eventually(lambda: tastes() == ["aisle seats"])


@pytest.mark.parametrize(
    "facts", [["I live in Berlin", "I live in Munich"], ["I hate jazz", "I love jazz"]]
)
def test_facts_in_the_first_person_conflict(agent, facts):
    agent.api.remember(agent.scope, *facts)
    assert agent.do("consolidate", REPORT)["conflicts"] == 1
    assert sorted(agent.api.texts(agent.scope, inConflict=True)) == facts


def test_novelty(agent):
    ids = [
        agent.say(text)
        for text in (
            "The ferry leaves Bergen",
            "Ferries leave Bergen!",
            "The ferry sank",
            "Owls hunt",
        )
    ]
    agent.do("consolidate", REPORT)
    assert [agent.api.node(each, "novelty")["novelty"] for each in ids] == [1, 0, 0.5, 1]


@pytest.mark.parametrize("way", ["favour", "both", "reword", "forget"])
def test_a_conflict_ends_when_it_is_settled(agent, way):
    old, new = agent.note("Ana lives in Oslo"), agent.note("Ana lives in Rome")
    agent.do("consolidate", REPORT)
    assert agent.api.node(old, "conflicts { id }") == {"conflicts": [{"id": new}]}
    if way == "reword":
        agent.api.revise(old, text="Ana was born in Oslo")
    elif way == "forget":
        agent.api.forget(old)
    else:
        agent.do("resolveConflict", id=new, keepOthers=way == "both")

    assert agent.do("consolidate", REPORT)["conflicts"] == 0
    assert agent.api.texts(agent.scope, inConflict=True, anyValidity=True) == []
    assert len(agent.api.texts(agent.scope)) == (2 if way in ("both", "reword") else 1)


def test_a_fact_that_lost_a_conflict_can_become_true_again(agent):
    oslo, rome = agent.note("Ana lives in Oslo"), agent.note("Ana lives in Rome")
    agent.do("consolidate", REPORT)
    agent.do("resolveConflict", id=rome)
    assert agent.note("Ana lives in Oslo", at="2020-01-01") == oslo

    again = agent.note("Ana lives in Oslo")
    assert agent.note("Ana lives in Oslo") == again != oslo
    assert agent.do("consolidate", REPORT)["conflicts"] == 1


def test_promoted_and_folded_facts_go_with_their_last_source(agent, shared_database, marker):
    sources = [agent.say(f"I love {marker}."), agent.say(f"I really love {marker}!")]
    assert agent.do("consolidate", "promoted folded") == {"promoted": 2, "folded": 1}
    agent.api.forget(sources[0])
    assert len(agent.api.texts(agent.scope, kinds=["FACT"])) == 1
    agent.api.forget(sources[1])
    assert collections_holding(shared_database, marker) == []


def test_a_schedule_is_inherited(agent):
    agent.do("configureScope", "consolidateEverySeconds", settings={"consolidateEverySeconds": 1})
    child = agent.within("child")
    child.say("We decided to use Postgres.")
    eventually(lambda: agent.api.texts(child.scope, tags=["decision"]))
    agent.api.forget_scope(agent.scope)


async def test_one_run_at_a_time(engine):
    async with Leases(engine.store.database).hold("/a/"):
        with pytest.raises(Conflict):
            await engine.consolidation.consolidate(ALL_RIGHTS, ["a"], dry_run=False)
        await engine.consolidation.consolidate(ALL_RIGHTS, ["b"], dry_run=False)
    await engine.consolidation.consolidate(ALL_RIGHTS, ["a"], dry_run=False)

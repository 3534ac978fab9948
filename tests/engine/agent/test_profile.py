"""The profile and the context say what holds now."""

import pytest

PLAIN_FACTS = [
    "My name is Maya.",
    "I have type 1 diabetes.",
    "I don't eat pork.",
    "Remember that my daughter is allergic to penicillin.",
    "Please keep answers short.",
    "I prefer the second option.",
    "I don't like the last paragraph.",
]


def profile(agent, **arguments):
    selection = "subject { name } relations { subject { name } predicate object { name } }"
    found = agent.ask("profile", selection, **arguments)
    triples = [
        (r["subject"]["name"], r["predicate"], r["object"]["name"]) for r in found["relations"]
    ]
    return found["subject"] and found["subject"]["name"], triples


def section(agent, heading, **arguments):
    text = agent.ask("context", "text", **arguments)["text"]
    return text.partition(f"## {heading}\n")[2].partition("\n\n")[0]


def test_it_fills_by_itself(agent):
    assert profile(agent) == (None, [])
    for text in PLAIN_FACTS:
        agent.tell(text)
    name, triples = profile(agent)
    assert (name, triples[0][1]) == ("Maya", "instructs")
    assert set(triples[1:]) == {
        ("Maya", "has_condition", "type 1 diabetes"),
        ("Maya", "avoids", "pork"),
        ("Maya", "has_daughter", "daughter"),
        ("daughter", "allergic_to", "penicillin"),
    }
    assert agent.api.texts(agent.scope) == PLAIN_FACTS


def test_an_allergy_comes_before_later_tastes(agent):
    agent.tell("I'm allergic to peanuts.", 2020)
    agent.tell("I love jazz, tennis, sushi and chess.", 2021)
    assert profile(agent, first=1)[1] == [("user", "allergic_to", "peanuts")]


def test_relatives_with_no_name_come_after_tastes(agent):
    agent.tell("I love jazz.", 2020)
    agent.tell("I called my dad and my sister Lena.", 2021)
    assert [name for *_, name in profile(agent)[1]] == ["Lena", "jazz", "dad"]


def test_where_several_speak_an_argument_names_the_subject(agent):
    agent.say("I live in Oslo.", "Ana")
    agent.say("How nice.", "Aria", role="assistant")
    assert profile(agent) == ("Ana", [("Ana", "lives_in", "Oslo")])
    agent.say("I live in Rome.", "Bo")
    assert profile(agent) == profile(agent, subject="Cy") == (None, [])
    assert profile(agent, subject="bo") == ("Bo", [("Bo", "lives_in", "Rome")])
    agent.merge(*agent.ids("Ana", "Bo"))
    assert profile(agent)[0] == "Ana"


def test_it_reads_the_user_above_but_not_those_below(agent):
    child = agent.within("trip")
    agent.tell("I live in Oslo and I have asthma.", 2020)
    child.tell("I moved to Rome.", 2021)
    asthma = ("user", "has_condition", "asthma")
    assert profile(child)[1] == [asthma, ("user", "lives_in", "Rome")]
    assert profile(child, reach="EXACT")[1] == [("user", "lives_in", "Rome")]
    assert profile(agent, reach="WITH_DESCENDANTS")[1] == [asthma, ("user", "lives_in", "Oslo")]


def test_context_shows_what_holds_and_marks_what_does_not(agent):
    agent.tell("I'm vegetarian and I'm allergic to peanuts.", 2020)
    agent.tell("I live in Munich.", 2020)
    agent.note("Works at Norvik.", at="2020-01-01")
    agent.tell("I'm no longer vegetarian.", 2021)
    agent.tell("I moved to Berlin.", 2021)
    agent.note("Now works at Brightwell.", at="2021-01-01")
    question = {"query": "Suggest a restaurant for tonight"}
    assert section(agent, "Profile", **question).splitlines() == [
        "- [2021-01-01] user: I'm no longer vegetarian.",
        "- [2020-01-01] user: I'm allergic to peanuts",
        "- [2021-01-01] user: I moved to Berlin.",
        "- [2021-01-01] Now works at Brightwell.",
    ]
    assert section(agent, "Recalled", **question).splitlines()[:3] == [
        "- [2020-01-01, partly outdated] user: I'm vegetarian and I'm allergic to peanuts.",
        "- [2020-01-01, outdated] user: I live in Munich.",
        "- [2020-01-01, outdated] Works at Norvik.",
    ]
    assert agent.ask("profile", "facts { text }")["facts"] == [{"text": "Now works at Brightwell."}]


def test_the_background_does_not_pass_off_what_has_ended(agent):
    agent.tell("I live in Munich.", 2020)
    agent.tell("I moved to Berlin and I love jazz.", 2021)
    assert section(agent, "Background").splitlines() == [
        "- [2021-01-01] user: I moved to Berlin and I love jazz.",
        "- [2020-01-01, partly outdated] user: I live in Munich.",
    ]


def test_context_does_not_quote_words_that_are_partly_outdated(agent):
    agent.tell("I like jazz and opera.", 2020)
    agent.tell("I hate opera.", 2021)
    assert sorted(section(agent, "Profile").splitlines()) == [
        "- [2020-01-01] user likes jazz",
        "- [2021-01-01] user: I hate opera.",
    ]


@pytest.mark.parametrize(
    ("earlier", "later", "role", "holds"),
    [
        ("I live in Munich.", "I live in Berlin.", None, ("user", "lives_in", "Munich")),
        ("I hate jazz.", "I love jazz.", "user", ("user", "dislikes", "jazz")),
    ],
)
def test_settling_a_conflict_settles_the_graph(agent, earlier, later, role, holds):
    agent.tell(earlier, 2020, role)
    agent.tell(later, 2021, role)
    agent.do("consolidate", "reviewed")
    marked = [line for line in section(agent, "Profile").splitlines() if "in conflict" in line]
    assert len(marked) == 2

    [chosen, _] = agent.api.page(agent.scope, filter={"inConflict": True})["nodes"]
    agent.do("resolveConflict", id=chosen["id"])
    assert profile(agent)[1] == [holds]
    assert section(agent, "Profile").count("\n") == 0
    assert "outdated" not in section(agent, "Profile")


def test_a_fact_that_says_more_than_what_ended_stays(agent):
    agent.note("Lives in Munich. Blood type is AB negative.", at="2020-01-01")
    agent.note("Lives in Berlin.", at="2021-01-01")
    assert "[2020-01-01, partly outdated] Lives in Munich. Blood type" in section(agent, "Profile")


def test_the_user_above_is_someone_else_if_the_names_differ(agent):
    agent.tell("My name is Pat. I am allergic to peanuts.")
    maya, ben = agent.within("maya"), agent.within("ben")
    maya.tell("My name is Maya.")
    ben.say("Hello.", "Ben", role="user")
    assert (profile(maya), profile(ben)) == (("Maya", []), ("Ben", []))


@pytest.mark.parametrize(
    ("query", "earlier", "later", "old"),
    [
        (
            "What is my metformin dose?",
            "I take metformin 500 mg, and I'm allergic to penicillin.",
            "They have put the metformin up to 1000 mg.",
            "500",
        ),
        (
            "Where do I work?",
            "I work at Screwfix, and I'm allergic to penicillin.",
            "Aldi gave me my uniform today, so no more Screwfix shifts.",
            "Screwfix",
        ),
    ],
)
def test_the_profile_agrees_with_what_is_recalled(agent, query, earlier, later, old):
    agent.tell(earlier, 2020)
    agent.tell(later, 2021)
    assert old in section(agent, "Profile")
    profile, recalled = (section(agent, name, query=query) for name in ("Profile", "Recalled"))
    assert old not in profile
    assert "penicillin" in profile
    assert f"outdated] user: {earlier}" in recalled
    assert later in recalled

"""What a caller ends is no longer served as current, and each line of a context has its source."""

import pytest

from tests.support.checks import refused

HITS = "hits { memory { id } supersededBy { id } }"


def later_than(agent, memory_id, query):
    hits = agent.ask("recall", HITS, query=query)["hits"]
    later = next(hit["supersededBy"] for hit in hits if hit["memory"]["id"] == memory_id)
    return later and later["id"]


def line_of(agent, memory_id, query):
    lines = agent.ask("context", "lines { text sourceId }", query=query)["lines"]
    return next(line["text"] for line in lines if line["sourceId"] == memory_id)


@pytest.mark.parametrize("at", ["2020-01-01", "2021-01-01"])
@pytest.mark.parametrize(
    ("text", "predicate", "query"),
    [
        ("I live in Berlin.", "lives_in", "Where do I live?"),
        ("I work at Acme.", "works_at", "Where do I work?"),
    ],
)
def test_an_ending_marks_what_stated_the_relation(agent, text, predicate, query, at):
    said = agent.tell(text, 2020)
    [relation] = agent.relations(predicate)
    agent.do("endRelation", id=relation["id"], at=at)
    assert line_of(agent, said, query) == f"- [2020-01-01, outdated] user: {text}"

    note = agent.note("That is wrong.")
    agent.do("endRelation", id=relation["id"], at=at, sourceId=note)
    assert later_than(agent, said, query) == note
    # Neither a repeat nor a relation that begins just then loses the source.
    agent.do("endRelation", id=relation["id"], at=at)
    subject, other = agent.ids("user", "Other")
    agent.relate(subject, predicate, other, validFrom=at, exclusive=relation["exclusive"])
    assert later_than(agent, said, query) == note

    agent.api.forget(note)
    assert later_than(agent, said, query) is None
    assert "outdated" in line_of(agent, said, query)


@pytest.mark.parametrize("at", ["2021-01-01", "2022-01-01"])
def test_ending_a_relation_leaves_the_one_before_it_superseded(agent, at):
    munich = agent.tell("I live in Munich.", 2020)
    # So long and so unlike the first that only the graph can tell what it replaces.
    later = agent.tell("The weather has been grey for weeks. " * 30 + "I live in Berlin.", 2021)
    [berlin] = agent.relations("lives_in")
    assert later_than(agent, munich, "Where do I live?") == later
    note = agent.note("That is wrong.")
    agent.do("endRelation", id=berlin["id"], at=at, sourceId=note)
    assert later_than(agent, munich, "Where do I live?") == note


def test_a_question_on_one_of_two_things_in_a_clause_ignores_the_others_end(agent):
    said = agent.tell("I'm allergic to peanuts and shellfish.", 2020)
    later = agent.tell("I'm no longer allergic to peanuts.", 2021)
    assert later_than(agent, said, "Am I allergic to peanuts?") == later
    assert later_than(agent, said, "Am I allergic to shellfish?") is None


def test_a_fact_that_only_ends_something_is_outdated_once_that_holds_again(agent):
    def facts():
        return [each["id"] for each in agent.ask("profile", "facts { id }")["facts"]]

    agent.tell("I'm allergic to peanuts.", 2020)
    denial = agent.note("No longer allergic to peanuts.", occurredAt="2021-01-01")
    assert facts() == [denial]
    again = agent.tell("I'm allergic to peanuts.", 2022)
    assert facts() == []
    assert later_than(agent, denial, "What am I allergic to?") == again
    agent.api.forget(again)
    assert facts() == [denial]


def test_an_ending_is_superseded_even_if_it_says_something_else_too(agent):
    first = agent.tell("I'm vegetarian.", 2020)
    ending = agent.tell("Actually I'm no longer vegetarian, I started eating fish again.", 2021)
    again = agent.note("The user eats vegetarian.")
    assert later_than(agent, ending, "Am I vegetarian?") == again
    assert later_than(agent, first, "Am I vegetarian?") != ending
    assert "partly outdated" in line_of(agent, ending, "Suggest a recipe with fish")


@pytest.mark.parametrize(
    ("texts", "query"),
    [
        (["My son is Leo.", "I have a son, Max."], "Who is my son?"),
        (
            ["I work at Acme.", "I also work at Globex.", "I quit my job at Globex."],
            "Where do I work?",
        ),
    ],
)
def test_adding_or_ending_another_of_its_kind_replaces_nothing(agent, texts, query):
    first, *_ = (agent.tell(text, year) for year, text in enumerate(texts, 2020))
    assert later_than(agent, first, query) is None


def test_what_was_never_true_is_no_earlier_value(agent):
    munich = agent.tell("I live in Munich.", 2020)
    agent.tell("I moved to Berlin.", 2021)
    [berlin] = agent.relations("lives_in")
    note = agent.note("The user lives in Bern.", validFrom="2021-01-01")
    agent.do("endRelation", id=berlin["id"], at="2021-01-01", sourceId=note)
    hits = agent.ask("recall", HITS, query="Where did I live before?")["hits"]
    assert hits[0]["memory"]["id"] == munich


def test_a_fact_that_a_relation_cites_is_its_one_line(agent):
    agent.tell("Hello!")
    note = agent.note("The user dreams of Munich.")
    user, munich = agent.ids("user", "Munich")
    agent.relate(user, "dreams_of", munich, sourceIds=[note])
    assert agent.ask("context", "text", query="Fix this regex")["text"].count("Munich") == 1


def test_a_callers_exclusive_relation_outdates_what_it_cuts_short(agent):
    said = agent.tell("I live in Berlin.", 2020)
    user, hamburg = agent.ids("user", "Hamburg")
    agent.relate(user, "lives_in", hamburg, exclusive=True)
    assert "outdated" in line_of(agent, said, "Where do I live?")


def test_an_endings_source_must_be_a_memory_of_the_scope(agent):
    relation = agent.relate(agent.ids("Ana")[0], "knows", agent.ids("Bo")[0])
    elsewhere = agent.within("below").note("They fell out.")
    with refused("NOT_FOUND", "sourceId"):
        agent.do("endRelation", id=relation["id"], sourceId=elsewhere)
    assert agent.relations("knows") == [relation]


@pytest.mark.parametrize("budget", [60, 2000])
def test_the_lines_are_the_text_and_name_their_sources(agent, budget):
    block = agent.do("editBlock", name="persona", text="Be brief. " * 30)["id"]
    reminder = agent.do("remind", reminder={"text": "Water the plants", "onEvent": "home"})["id"]
    agent.do("fireEvent", name="home")
    said = agent.tell("My name is Maya. I live in Berlin. Jonas Becker came by.", session="s")
    code = agent.tell("Run this:\n```\nls\npwd\n```", session="s", role="assistant")
    user, chess = agent.ids("Maya", "chess")
    relation = agent.relate(user, "teaches", chess)["id"]
    selection = "text lines { section text sourceId }"
    found = agent.ask("context", selection, session="s", maxTokens=budget)

    sections = {}
    for line in found["lines"]:
        sections.setdefault(line["section"], [f"## {line['section']}"]).append(line["text"])
    assert "\n\n".join("\n".join(each) for each in sections.values()) == found["text"] != ""
    if budget == 2000:
        assert {(line["section"], line["sourceId"]) for line in found["lines"]} >= {
            ("Pinned", block),
            ("Reminders", reminder),
            ("Profile", user),
            ("Profile", relation),
            ("Background", None),
            ("Background", agent.episodes()[0]["id"]),
            ("Latest turns", said),
            ("Latest turns", code),
        }

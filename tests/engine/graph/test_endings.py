"""A later statement ends what it replaces, in any order of arrival, and while it exists."""

import secrets

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.graph import Graph


@pytest.fixture
def graph(api, scope):
    return Graph(api, scope)


@pytest.mark.parametrize(
    ("texts", "predicate", "expected"),
    [
        (
            ["I live in Munich.", "I moved to Berlin."],
            "lives_in",
            [("2020", "Munich", "2021"), ("2021", "Berlin", "")],
        ),
        (
            ["I work at Acme.", "I left Acme and joined Globex.", "I quit my job."],
            "works_at",
            [("2020", "Acme", "2021"), ("2021", "Globex", "2022")],
        ),
        (
            ["I'm vegetarian.", "I'm no longer vegetarian.", "I'm vegetarian."],
            "follows_diet",
            [("2020", "vegetarian", "2021"), ("2022", "vegetarian", "")],
        ),
        (["I drive a VW Golf.", "I sold my car."], "owns", [("2020", "VW Golf", "2021")]),
        (["I love jazz.", "I hate jazz."], "likes", [("2020", "jazz", "2021")]),
        (
            ["I like jazz.", "I like hiking."],
            "likes",
            [("2020", "jazz", ""), ("2021", "hiking", "")],
        ),
        (
            ["I live in Munich.", "I'm in Rome this week.", "Translate to French: I live in Lyon."],
            "lives_in",
            [("2020", "Munich", "")],
        ),
    ],
)
@pytest.mark.parametrize("order", [list, reversed])
def test_a_change_ends_what_it_replaces(graph, texts, predicate, expected, order):
    for year, text in order(list(enumerate(texts, 2020))):
        graph.tell(text, year)
    assert graph.timeline(predicate) == expected


def test_an_ending_leaves_the_rest_of_its_message_and_makes_nothing(graph):
    graph.tell("I'm vegetarian and I'm allergic to peanuts.", 2020)
    graph.tell("I'm no longer vegetarian, and I sold my boat.", 2021)
    assert graph.triples() == [("user", "allergic_to", "peanuts")]
    assert graph.entities().keys() == {"user", "vegetarian", "peanuts"}


def test_it_holds_again_when_the_ending_is_edited_or_erased(graph):
    graph.tell("I work at Acme.", 2020)
    ending = graph.tell("I no longer work at Acme.", 2021)
    graph.tell("I work at Acme.", 2022)
    [_, first] = graph.relations("works_at", anyValidity=True)

    graph.api.revise(ending, text="I no longer like Mondays.")
    [joined] = graph.relations("works_at", anyValidity=True)
    assert (joined["id"], joined["weight"], joined["validTo"]) == (first["id"], 2, None)
    graph.api.revise(ending, text="I left Acme.")
    assert graph.timeline("works_at") == [("2020", "Acme", "2021"), ("2022", "Acme", "")]
    graph.api.forget(ending)
    assert graph.timeline("works_at") == [("2020", "Acme", "")]


def test_forgetting_a_relation_takes_back_what_it_ended(graph):
    graph.tell("I work at Acme.", 2020)
    graph.tell("I work at Globex.", 2021)
    graph.api.forget(graph.relations("works_at")[0]["id"])
    assert graph.timeline("works_at") == [("2020", "Acme", "")]


def test_an_ending_follows_a_merge(graph):
    graph.say("I work at Acme.", "Ana", "2020-01-01")
    graph.say("I no longer work at Initech.", "Annie", "2021-01-01")
    ids = {name: entity["id"] for name, entity in graph.entities().items()}
    graph.merge(ids["Ana"], ids["Annie"])
    assert graph.timeline("works_at") == [("2020", "Acme", "")]
    graph.merge(ids["Acme"], ids["Initech"])
    assert graph.timeline("works_at") == [("2020", "Acme", "2021")]


def test_a_fact_that_is_stored_again_holds_again(graph):
    for year, city in enumerate(["Munich", "Berlin", "Munich"], 2020):
        graph.tell(f"Lives in {city}.", year, role=None)
    assert len(graph.api.texts(graph.scope)) == 2
    assert graph.timeline("lives_in") == [
        ("2020", "Munich", "2021"),
        ("2021", "Berlin", "2022"),
        ("2022", "Munich", ""),
    ]


def test_each_relation_changes_once_for_a_late_message(graph):
    graph.tell("I live in Oslo.", 2022)
    feed = graph.api.follow(graph.scope, types=["RELATION"])
    graph.tell("I live in Oslo.", 2020)
    graph.tell("I like jazz.", 2023)
    assert [change["kind"] for change in feed.take(2)] == ["UPDATED", "CREATED"]


def test_the_quote_follows_its_source(graph):
    def quotes():
        found = graph.query("relations(scope: $scope) { nodes { predicate quote } }")["nodes"]
        return {each["predicate"]: each["quote"] for each in found}

    graph.tell("I am allergic to peanuts.", 2020)
    later = graph.tell("Hi! I'm vegetarian and I'm allergic to peanuts. Any ideas?", 2021)
    ana, bo = graph.ids("Ana", "Bo")
    graph.relate(ana, "knows", bo)
    assert quotes() == {
        "follows_diet": "I'm vegetarian",
        "allergic_to": "I'm allergic to peanuts",
        "knows": None,
    }
    graph.api.revise(later, text="Hi! I am vegetarian and I'm allergic to peanuts.")
    assert quotes()["follows_diet"] == "I am vegetarian"
    graph.api.forget(later)
    assert quotes() == {"allergic_to": "I am allergic to peanuts", "knows": None}


SAYINGS = [
    *(f"I live in {city}." for city in ("Oslo", "Rome")),
    *(f"I work at {firm}." for firm in ("Acme", "Globex")),
    *("I no longer live in Oslo.", "I left Acme.", "I quit my job."),
    *("I love jazz.", "I hate jazz."),
]
STEP = st.tuples(st.integers(2000, 2007), st.none() | st.sampled_from(SAYINGS))


def state(graph):
    relations = [{**each, "id": 0, "revision": 0} for each in graph.relations(anyValidity=True)]
    counts = {name: each["mentionCount"] for name, each in graph.entities().items()}
    return sorted(relations, key=repr), counts


def test_any_history_of_writes_gives_the_graph_of_what_is_left(api):
    @settings(max_examples=12)
    @given(st.lists(STEP, min_size=8, max_size=14))
    def check(steps):
        edited, direct = (Graph(api, [secrets.token_hex(6)]) for _ in range(2))
        ids, left = {}, {}
        for year, text in steps:
            if text:
                ids[year], left[year] = edited.tell(text, year, key=str(year)), text
            elif left.pop(year, None):
                api.forget(ids[year])
        messages = [
            {"text": text, "role": "user", "occurredAt": f"{year}-01-01"}
            for year, text in sorted(left.items())
        ]
        api.remember(direct.scope, *messages)
        assert state(edited) == state(direct)

    check()


def test_a_joined_relation_names_the_memory_that_ended_it(graph, shared_database):
    cities = ["Munich", "Oslo", "Munich", "Berlin"]
    ids = [graph.tell(f"I live in {city}.", year) for year, city in enumerate(cities, 2010)]
    graph.api.forget(ids[1])
    ended = shared_database.relations.distinct("ended_by", {"scope": f"/{graph.scope[0]}/"})
    assert set(ended) == {None, ids[3]}

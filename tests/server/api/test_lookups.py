"""Fetching by id and by name, and the lists of a scope's speakers, roles and tags."""

import pytest

from tests.support.checks import refused
from tests.support.graph import Graph

NODES = "query($ids: [ID!]!) { nodes(ids: $ids) { __typename id %s } }"


def test_nodes_gives_each_id_its_record_or_null(api, scope):
    graph = Graph(api, scope)
    memory, gone = graph.say("I work at Acme."), graph.say("Soon gone.")
    kept, merged = graph.ids("Robert", "Bob")
    graph.merge(kept, merged)
    api.forget(gone)
    episode = api.node(memory, "episodeId")["episodeId"]
    ids = [episode, gone, memory, "nonsense", merged, memory]
    assert [each and tuple(each.values()) for each in api(NODES % "", ids=ids)] == [
        ("Episode", graph.episodes()[0]["id"]),
        None,
        ("Memory", memory),
        None,
        ("Entity", kept),
        ("Memory", memory),
    ]
    assert api(NODES % "", ids=[]) == []


def test_nodes_is_bounded_by_its_ids(api):
    with refused("LIMIT_EXCEEDED", "ids: at most 500"):
        api(NODES % "", ids=["x"] * 501)
    nested = NODES % "... on Memory { sources(first: 100) { sources(first: 10) { id } } }"
    assert api(nested, ids=["x"] * 10) == [None] * 10
    with refused("LIMIT_EXCEEDED", "nodes at worst"):
        api(nested, ids=["x"] * 500)


def test_other_fields_ids_do_not_raise_their_worst_case(api, scope):
    ends = "entities { relations { nodes { subject { name } object { name } } } }"
    selection = f"markUsed(scope: $scope, ids: $ids) {{ {ends} }}"
    assert Graph(api, scope).query(selection, "$ids: [ID!]!", "mutation", ids=["x"] * 500) == []


def test_only_a_placed_message_has_an_episode_id(api, scope):
    [fact] = api.remember(scope, "Likes tea")
    assert api.node(fact["id"], "episodeId sourceIds") == {"episodeId": None, "sourceIds": []}


def test_a_session_by_name_is_the_one_in_the_list(api, scope):
    graph = Graph(api, scope)
    for year, session in ((2020, "a"), (2021, "b"), (2022, "a")):
        graph.say(f"In {year}", at=f"{year}-01-01", session=session)
    Graph(api, [*scope, "below"]).say("Elsewhere", session="c")
    fields = "scope name memoryCount startedAt lastActiveAt lastMessage { text }"

    def named(name):
        return graph.query(f'session(scope: $scope, name: "{name}") {{ {fields} }}')

    listed = graph.query(f"sessions(scope: $scope) {{ nodes {{ {fields} }} }}")["nodes"]
    assert [named("a"), named("b"), named("c")] == [*listed, None]
    assert (listed[0]["memoryCount"], listed[0]["lastMessage"]) == (2, {"text": "In 2022"})
    with refused("BAD_INPUT", "name"):
        named(" ")


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("groupBy: ROLE", [(None, 1), ("assistant", 1), ("user", 2)]),
        ("groupBy: SPEAKER", [(None, 2), ("Ana", 1), ("Bo", 1)]),
        ("groupBy: TAG", [(None, 1), ("a", 1), ("b", 1), ("z", 3)]),
        ("groupBy: TAG, first: 3", [("z", 3), ("a", 1), ("b", 1)]),
        ("groupBy: SPEAKER, first: 1", [("Ana", 1)]),
        ("groupBy: CHILD_SCOPE, first: 1", []),
        ("groupBy: KIND, first: 1, filter: {anyValidity: true}", [("MESSAGE", 3)]),
    ],
)
def test_speakers_roles_and_tags_with_counts(api, scope, arguments, expected):
    api.remember(
        scope,
        {"text": "1", "role": "user", "speaker": "Ana", "tags": ["z", "b"]},
        {"text": "2", "role": "user", "speaker": "Bo", "tags": ["z"]},
        {"text": "3", "role": "assistant", "tags": ["a", "z"]},
        "4",
        wait=False,
    )
    counts = Graph(api, scope).query(f"memoryCounts(scope: $scope, {arguments}) {{ group count }}")
    assert [tuple(each.values()) for each in counts] == expected


def test_the_most_used_of_too_many_tags_can_be_listed(api, scope):
    drafts = [
        {"text": str(n), "tags": ["all", *(f"{n}.{m}" for m in range(99))]} for n in range(102)
    ]
    api.remember(scope, *drafts, wait=False)
    selection = "memoryCounts(scope: $scope, groupBy: TAG%s) { group count }"
    with refused("LIMIT_EXCEEDED", "groupBy", "first"):
        Graph(api, scope).query(selection % "")
    assert Graph(api, scope).query(selection % ", first: 1") == [{"group": "all", "count": 102}]

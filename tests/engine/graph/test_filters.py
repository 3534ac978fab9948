"""Finding entities by word, and relations by their ends and predicates."""

import json
import secrets

import pytest

from tests.support.checks import refused
from tests.support.graph import Graph


@pytest.fixture(scope="module")
def named(server):
    graph = Graph(server.api, [secrets.token_hex(6)])
    graph.upsert("Maya Becker-Lund", aliases=["Dr. M"])
    for name in ("Berlin Neukölln", "Rebecca", "北京大学", "Øystein O'Brien", "Мария Петрова"):
        graph.upsert(name)
    return graph


def found(graph, **arguments):
    selection = (
        "entities(scope: $scope, search: $search, name: $name) { totalCount nodes { name } }"
    )
    page = graph.query(selection, "$search: String, $name: String", **arguments)
    assert page["totalCount"] == len(page["nodes"])
    return [each["name"] for each in page["nodes"]]


@pytest.mark.parametrize(
    ("search", "expected"),
    [
        ("Becker", ["Maya Becker-Lund"]),
        ("lund  MAY", ["Maya Becker-Lund"]),
        ("dr", ["Maya Becker-Lund"]),
        ("be", ["Berlin Neukölln", "Maya Becker-Lund"]),
        ("Neukolln", ["Berlin Neukölln"]),
        ("oystein brien", ["Øystein O'Brien"]),
        ("obrien", ["Øystein O'Brien"]),
        ("o’brien", ["Øystein O'Brien"]),
        ("петр", ["Мария Петрова"]),
        ("大学", ["北京大学"]),
        ("Becker Berlin", []),
        ("ecca", []),
        (".*", []),
    ],
)
def test_search_finds_the_start_of_any_word(named, search, expected):
    assert found(named, search=search) == expected


def test_name_stays_a_prefix_and_narrows_a_search(named):
    assert found(named, name="Becker") == []
    assert found(named, name="maya", search="be") == ["Maya Becker-Lund"]
    assert len(found(named, search=" ")) == 6
    with refused("LIMIT_EXCEEDED", "search"):
        found(named, search="a " * 300)


def test_search_follows_renames_and_merges(api, scope):
    graph = Graph(api, scope)
    kept, other = graph.ids("Ann Lee", "Annie Park")
    graph.merge(kept, other)
    assert found(graph, search="park") == ["Ann Lee"]
    graph.revise(kept, name="Ann Wu", aliases=[])
    assert (found(graph, search="wu"), found(graph, search="lee")) == (["Ann Wu"], [])


@pytest.fixture(scope="module")
def related(server):
    graph = Graph(server.api, [secrets.token_hex(6)])
    ids = dict(zip("ABCM", graph.ids(*"ABCM"), strict=True))
    for subject, predicate, target in [
        ("A", "knows", "B"),
        ("B", "knows", "A"),
        ("A", "likes", "C"),
        ("A", "mentioned_with", "B"),
        ("M", "owns", "B"),
    ]:
        graph.relate(ids[subject], predicate, ids[target])
    graph.merge(ids["C"], ids["M"])
    return graph, ids | {"X": "ent_0"}


@pytest.mark.parametrize("field", ["relations(", 'relationsAsOf(knownAt: "2999-01-01", '])
@pytest.mark.parametrize(
    ("conditions", "expected"),
    [
        ({"subjectId": "A"}, "knows likes mentioned_with"),
        ({"subjectId": "B"}, "knows mentioned_with"),
        ({"objectId": "A"}, "knows mentioned_with"),
        ({"objectId": "B"}, "knows mentioned_with owns"),
        ({"subjectId": "A", "objectId": "B"}, "knows mentioned_with"),
        ({"subjectId": "B", "objectId": "A"}, "knows mentioned_with"),
        ({"subjectId": "C", "objectId": "A"}, ""),
        ({"subjectId": "A", "objectId": "A"}, ""),
        ({"subjectId": "M"}, "owns"),
        ({"subjectId": "X"}, ""),
        ({"predicates": ["likes", "owns"]}, "likes owns"),
        ({"predicates": []}, ""),
        ({"predicates": ["likes", "owns"], "predicate": "owns"}, "owns"),
        ({"excludePredicates": ["mentioned_with", "knows"]}, "likes owns"),
        ({"excludePredicates": ["mentioned_with"], "subjectId": "A"}, "knows likes"),
    ],
)
def test_relations_by_their_ends_and_predicates(related, field, conditions, expected):
    graph, ids = related
    given = (f"{k}: {json.dumps(ids[v] if k.endswith('Id') else v)}" for k, v in conditions.items())
    page = graph.query(
        f"{field}scope: $scope, {', '.join(given)}) {{ totalCount nodes {{ predicate }} }}"
    )
    assert sorted(each["predicate"] for each in page["nodes"]) == expected.split()
    assert page["totalCount"] == len(page["nodes"])


def test_an_entitys_relations_by_predicate(related):
    graph, ids = related
    selection = """stated: relations(excludePredicates: ["mentioned_with"]) { totalCount }
      liked: relations(predicates: ["likes"]) { totalCount } all: relations { totalCount }"""
    counts = graph.api.node(ids["A"], selection, on="Entity")
    assert [each["totalCount"] for each in counts.values()] == [3, 1, 4]
    with refused("LIMIT_EXCEEDED", "predicates"):
        graph.api.node(
            ids["A"],
            f"relations(predicates: {json.dumps(['x'] * 101)}) {{ totalCount }}",
            on="Entity",
        )

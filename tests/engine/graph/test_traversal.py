from itertools import pairwise

import pytest

from tests.support.checks import refused

SHAPE = "{ entities { name } relations { subject { name } object { name } } truncated }"


def shape(found):
    edges = [each["subject"]["name"] + each["object"]["name"] for each in found["relations"]]
    return "".join(each["name"] for each in found["entities"]), edges, found["truncated"]


def around(graph, entity_id, **arguments):
    selection = (
        f"graph(scope: $scope, around: $id, depth: $depth, first: $first, validAt: $at) {SHAPE}"
    )
    declared = "$id: ID, $depth: Int! = 2, $first: Int! = 100, $at: DateTime"
    return shape(graph.query(selection, declared, id=entity_id, **arguments))


def path(graph, start, goal, most=6):
    selection = f"shortestPath(scope: $scope, fromId: $a, toId: $b, maxLength: $most) {SHAPE}"
    return shape(
        graph.query(selection, "$a: ID!, $b: ID!, $most: Int!", a=start, b=goal, most=most)
    )


@pytest.fixture
def ring(graph):
    """a to g in a cycle, and z alone."""
    ids = dict(zip("abcdefgz", graph.ids(*"abcdefgz"), strict=True))
    for one, other in pairwise("abcdefga"):
        graph.relate(ids[one], "next", ids[other])
    return ids


def test_depth_on_a_cycle(graph, ring):
    assert around(graph, ring["a"], depth=0) == ("a", [], False)
    names, edges, _ = around(graph, ring["a"], depth=1)
    assert (sorted(names), sorted(edges)) == (list("abg"), ["ab", "ga"])
    names, edges, truncated = around(graph, ring["a"], depth=4)
    assert (sorted(names), len(edges), truncated) == (list("abcdefg"), 7, False)
    with refused("LIMIT_EXCEEDED", "depth"):
        around(graph, ring["a"], depth=5)
    with refused("NOT_FOUND", "around"):
        around(graph, "ent_0")


def test_a_hub_is_cut_to_its_strongest_relations(api, graph, scope):
    api.remember(scope, *({"text": f"see #t{n}", "speaker": "H"} for n in range(300)))
    hub = graph.entities(name="h")["H"]["id"]
    graph.relate(hub, "owns", graph.ids("x")[0])

    names, edges, truncated = around(graph, hub, depth=4, first=10)
    assert (names[:2], len(edges), truncated) == ("Hx", 9, True)
    assert around(graph, None, first=1) == ("H", [], True)
    assert len(around(graph, None, first=1000)[1]) == 301


def test_the_graph_at_a_past_time(graph):
    graph.say("I live in Rome", "A", "2020-01-01")
    graph.say("I work at Acme", "A", "2022-01-01")
    start = graph.entities()["A"]["id"]
    assert around(graph, start, at="2019-01-01")[0] == "A"
    assert around(graph, start, at="2021-01-01")[0] == "ARome"


def test_shortest_path(graph, ring):
    assert path(graph, ring["a"], ring["d"]) == ("abcd", ["ab", "bc", "cd"], False)
    assert path(graph, ring["a"], ring["f"]) == ("agf", ["ga", "fg"], False)
    assert path(graph, ring["a"], ring["a"]) == ("a", [], False)
    assert path(graph, ring["a"], ring["d"], most=2) == ("", [], False)
    assert path(graph, ring["a"], ring["z"]) == ("", [], False)


def provenance(api, record_id, **arguments):
    return api(
        "query($id: ID!, $direction: ProvenanceDirection! = SOURCES, $depth: Int! = 3,"
        " $first: Int! = 100) { provenance(id: $id, direction: $direction, depth: $depth,"
        " first: $first) { records { __typename id } links { sourceId derivedId } truncated } }",
        id=record_id,
        **arguments,
    )


def test_provenance_both_ways(api, graph):
    message = graph.say("I work at Acme")
    fact = graph.say("employed", None, sourceIds=[message])
    summary = graph.say("a working life", None, sourceIds=[fact])

    assert provenance(api, summary)["links"] == [
        {"sourceId": fact, "derivedId": summary},
        {"sourceId": message, "derivedId": fact},
    ]
    assert [each["id"] for each in provenance(api, summary, depth=1)["records"]] == [fact]
    derived = provenance(api, message, direction="DERIVED")
    assert sorted(each["__typename"] for each in derived["records"]) == sorted(
        ["Entity", "Memory", "Relation"] * 2 + ["Episode"]
    )
    for record in derived["records"]:
        assert {"__typename": "Memory", "id": message} in provenance(api, record["id"])["records"]
    assert provenance(api, message, direction="DERIVED", first=2)["truncated"]
    assert api.node(message, "derived { id }") == {"derived": [{"id": fact}]}

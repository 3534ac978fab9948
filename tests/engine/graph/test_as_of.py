"""Record time: what the store held at a moment, apart from what was true then."""


def memories_as_of(graph, known_at, **conditions):
    found = graph.query(
        "memoriesAsOf(scope: $scope, knownAt: $at, filter: $filter) { nodes { text revision } }",
        "$at: DateTime!, $filter: MemoryFilter",
        at=known_at,
        filter=conditions,
    )
    return [(node["text"], node["revision"]) for node in found["nodes"]]


def test_memories_as_they_were_known(api, graph, scope):
    [rome] = api.remember(scope, {"text": "Rome", "slot": "home", "occurredAt": "2020-01-01"})
    [oslo] = api.remember(scope, {"text": "Olso", "slot": "home", "occurredAt": "2022-01-01"})
    fixed = api.revise(oslo["id"], text="Oslo", tags=["fixed"])

    assert memories_as_of(graph, "2021-01-01") == []
    assert memories_as_of(graph, rome["updatedAt"]) == [("Rome", 1)]
    assert memories_as_of(graph, oslo["updatedAt"]) == [("Olso", 1)]
    assert memories_as_of(graph, oslo["updatedAt"], tags=["fixed"]) == []
    assert memories_as_of(graph, fixed["updatedAt"]) == [("Oslo", 2)]
    assert memories_as_of(graph, fixed["updatedAt"], validAt="2021-01-01") == [("Rome", 2)]

    api.forget(oslo["id"])
    assert memories_as_of(graph, oslo["updatedAt"], anyValidity=True) == [("Rome", 2)]


def test_an_expired_memorys_history_is_unreadable_at_once(api, graph, scope):
    [memory] = api.remember(scope, "secret")
    api.revise(memory["id"], expiresAt="2001-01-01")
    assert memories_as_of(graph, memory["updatedAt"]) == []


def test_relations_as_they_were_known(api, graph):
    ana, rome, oslo = graph.ids("Ana", "Rome", "Oslo")
    first = graph.relate(ana, "lives_in", rome, exclusive=True, validFrom="2020-01-01")
    known_at = api.node(first["id"], "updatedAt", "Relation")["updatedAt"]
    graph.relate(ana, "lives_in", oslo, exclusive=True, validFrom="2022-01-01")
    selection = "relationsAsOf(scope: $scope, knownAt: $at) { nodes { objectId validTo } }"

    for at, expected in ((known_at, rome), ("2999-01-01", oslo)):
        nodes = graph.query(selection, "$at: DateTime!", at=at)["nodes"]
        assert nodes == [{"objectId": expected, "validTo": None}]

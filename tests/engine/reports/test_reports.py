from datetime import datetime, timedelta

import pytest

from tests.support.checks import refused
from tests.support.graph import Graph


def test_sessions_come_newest_first_with_their_last_message(graph):
    graph.say("first", at="2024-01-01", session="old")
    graph.say("last", at="2024-01-02", session="old")
    graph.say("a note", at="2024-01-03", session="old", kind="FACT")
    graph.say("hello", at="2024-02-01", session="new")
    graph.say("no session")
    selection = """sessions(scope: $scope, first: 1, after: $after) {
      nodes { name memoryCount startedAt lastActiveAt lastMessage { text } }
      pageInfo { endCursor hasNextPage } }"""
    first = graph.query(selection, "$after: String")
    second = graph.query(selection, "$after: String", after=first["pageInfo"]["endCursor"])

    assert (first["nodes"][0]["name"], second["pageInfo"]["hasNextPage"]) == ("new", False)
    assert second["nodes"] == [
        {
            "name": "old",
            "memoryCount": 3,
            "startedAt": "2024-01-01T00:00:00.000Z",
            "lastActiveAt": "2024-01-03T00:00:00.000Z",
            "lastMessage": {"text": "last"},
        }
    ]


def counts(graph, **arguments):
    found = graph.query(
        "memoryCounts(scope: $scope, interval: $interval, timeZone: $zone, groupBy: $by)"
        " { start group count }",
        '$interval: Interval, $zone: String! = "UTC", $by: MemoryGrouping',
        **arguments,
    )
    return [(each["start"] and each["start"][:16], each["group"], each["count"]) for each in found]


def test_counts_by_interval_time_zone_and_group(api, graph, scope):
    graph.say("a", "Ana", "2024-03-30T22:30Z", tags=["x", "y"])
    graph.say("b", "Bea", "2024-03-30T23:30Z", tags=["x"])
    graph.say("c", None, "2024-03-31T22:30Z")
    Graph(api, [*scope, "é/1", "deeper"]).say("d")

    assert counts(graph) == [(None, None, 3)]
    assert counts(graph, interval="DAY") == [
        ("2024-03-30T00:00", None, 2),
        ("2024-03-31T00:00", None, 1),
    ]
    # Oslo's clocks went forward on the 31st, which had 23 hours.
    assert counts(graph, interval="DAY", zone="Europe/Oslo") == [
        ("2024-03-29T23:00", None, 1),
        ("2024-03-30T23:00", None, 1),
        ("2024-03-31T22:00", None, 1),
    ]
    assert counts(graph, by="KIND") == [(None, "FACT", 1), (None, "MESSAGE", 2)]
    assert counts(graph, by="TAG") == [(None, None, 1), (None, "x", 2), (None, "y", 1)]
    assert counts(graph, by="SPEAKER") == [(None, None, 1), (None, "Ana", 1), (None, "Bea", 1)]
    assert counts(graph, by="CHILD_SCOPE") == [(None, None, 3), (None, "é/1", 1)]


@pytest.mark.parametrize("zone", ["Mars/Olympus", "$text", "a\0b", "+99:99x"])
def test_an_unknown_time_zone(graph, zone):
    with refused("BAD_INPUT", "timeZone"):
        counts(graph, interval="DAY", zone=zone)


def configure(graph, **settings):
    return graph.query(
        "configureScope(scope: $scope, settings: $settings) {"
        " retentionSeconds extractEntities formEpisodes own { retentionSeconds } }",
        "$settings: ScopeSettingsPatch!",
        "mutation",
        settings=settings,
    )


def test_settings_are_inherited_until_a_scope_makes_its_own(api, graph, scope):
    child = Graph(api, [*scope, "a", "b"])
    configure(graph, retentionSeconds=3600, extractEntities=False)
    assert configure(child, formEpisodes=False) == {
        "retentionSeconds": 3600,
        "extractEntities": False,
        "formEpisodes": False,
        "own": {"retentionSeconds": None},
    }
    [memory] = api.remember(child.scope, {"text": "I live in Oslo", "speaker": "Ana"})
    lifetime = datetime.fromisoformat(memory["expiresAt"]) - datetime.fromisoformat(
        memory["createdAt"]
    )
    assert (lifetime, child.entities(), child.episodes()) == (timedelta(hours=1), {}, [])

    configure(child, retentionSeconds=0, extractEntities=True, formEpisodes=None)
    [memory] = api.remember(child.scope, {"text": "hello", "speaker": "Bea"})
    assert (memory["expiresAt"], list(child.entities()), len(child.episodes())) == (
        None,
        ["Bea"],
        1,
    )

    api.forget_scope(scope)
    assert child.query("scopeSettings(scope: $scope) { retentionSeconds }") == {
        "retentionSeconds": 0
    }
    with refused("BAD_INPUT", "retentionSeconds"):
        configure(graph, retentionSeconds=-1)

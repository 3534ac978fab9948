"""Entities, relations and episodes on the feed, beside memories."""

from collections import Counter

import pytest

CONTENT = """kind type recordId cursor node { id revision ... on Memory { text }
  ... on Entity { name } ... on Episode { title summary } ... on Relation { predicate } }"""
ALL = {"MEMORY", "ENTITY", "RELATION", "EPISODE"}


@pytest.fixture
def start(api, scope):
    """A cursor from before two sessions' messages."""
    cursor = api.page(scope)["changesCursor"]
    api.remember(
        scope,
        {"text": "Priya Raman lives in Lisbon.", "session": "s"},
        {"text": "The launch moved to Thursday.", "session": "s"},
        {"text": "Tomas Berg works at Acme.", "session": "t"},
    )
    return cursor


def snapshot(api, scope, **arguments):
    return api.changes(scope, CONTENT, snapshot=True, **arguments).until_checkpoint()


def types_of(changes):
    return Counter(change["type"] for change in changes)


def test_a_snapshot_equals_the_changes_played_out(api, scope, start):
    played = {change["recordId"]: change["node"] for change in api.replay(scope, start, CONTENT)}
    existing = snapshot(api, scope)
    assert {change["recordId"]: change["node"] for change in existing} == played
    assert set(types_of(existing)) == ALL


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"session": "s"}, {"MEMORY": 2, "EPISODE": 1}),
        ({"kinds": ["MESSAGE"]}, {"MEMORY": 3}),
        ({"types": ["EPISODE"]}, {"EPISODE": 2}),
        ({"types": ["EPISODE", "ENTITY"], "session": "t"}, {"EPISODE": 1, "ENTITY": 4}),
        ({"types": ["EPISODE", "MEMORY"], "kinds": []}, {"EPISODE": 2}),
    ],
)
def test_a_filter_takes_the_same_from_a_snapshot_and_from_erasures(
    api, scope, start, arguments, expected
):
    assert types_of(snapshot(api, scope, **arguments)) == expected
    api.forget_scope(scope)
    replayed = api.replay(scope, start, **arguments)
    assert types_of(c for c in replayed if c["kind"] == "DELETED") == expected


def test_no_type_replays_what_came_from_an_erased_message(api, scope, start):
    before = api.replay(scope, start, CONTENT)
    assert set(types_of(c for c in before if "Lisbon" in str(c))) == ALL - {"RELATION"}
    api.forget(before[0]["recordId"])
    after = api.replay(scope, start, CONTENT)
    assert "Lisbon" not in str(after)
    assert "Thursday" in str(snapshot(api, scope, types=["EPISODE"]))

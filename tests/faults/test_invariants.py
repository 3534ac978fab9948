"""The trial's checks refuse every single loss, repeat and reordering of a small history."""

from itertools import combinations
from types import SimpleNamespace

import pytest

from tests.faults.invariants import check_subscriber, check_writer

COMMITTED = [
    ("CREATED", "a", 1, "writer-0"),
    ("CREATED", "b", 1, "writer-1"),
    ("UPDATED", "a", 2, "writer-0"),
    ("UPDATED", "a", 3, "writer-0"),
    ("CREATED", "c", 1, "writer-2"),
    ("DELETED", "b", 2, None),
    ("UPDATED", "c", 2, "writer-2"),
]
STORED = {"a": {"revision": 3, "text": "a3"}, "c": {"revision": 2, "text": "c2"}}
WRITER = SimpleNamespace(
    name="writer",
    acknowledged=[
        (kind, i, None, None) if kind == "DELETED" else (kind, i, revision, f"{i}{revision}")
        for kind, i, revision, _ in COMMITTED
    ],
)
TEXTS = {(i, revision): text for _, i, revision, text in WRITER.acknowledged}


def losses(items):
    return [items[:n] + items[n + 1 :] for n in range(len(items))]


def repeats(items):
    return [[*items[:n], item, *items[n:]] for item in items for n in range(len(items) + 1)]


def reorderings(items):
    return [
        [*items[:m], items[n], *items[m + 1 : n], items[m], *items[n + 1 :]]
        for m, n in combinations(range(len(items)), 2)
    ]


def event(kind, record_id, revision, _key=None):
    node = {"revision": revision, "text": f"{record_id}{revision}"}
    return {"kind": kind, "recordId": record_id, "node": None if kind == "DELETED" else node}


def received(joined):
    """The snapshot and the log of a subscriber that joined after so many changes."""
    revisions = {record_id: revision for _, record_id, revision, _ in COMMITTED[:joined]}
    snapshot = [event("SNAPSHOT", *each) for each in revisions.items()]
    return snapshot, [event(*change) for change in COMMITTED[joined:]]


def check(snapshot, log):
    subscriber = SimpleNamespace(name="subscriber", snapshot=snapshot, log=log)
    check_subscriber(subscriber, COMMITTED, TEXTS, STORED)


@pytest.mark.parametrize("damage", [losses, repeats, reorderings])
@pytest.mark.parametrize("joined", [0, 2, 3])
def test_a_damaged_log_is_refused(damage, joined):
    snapshot, log = received(joined)
    check(snapshot, log)
    for damaged in damage(log):
        with pytest.raises(AssertionError):
            check(snapshot, damaged)


@pytest.mark.parametrize("damage", [losses, repeats])
def test_a_damaged_snapshot_is_refused(damage):
    snapshot, log = received(3)
    for damaged in damage(snapshot):
        with pytest.raises(AssertionError):
            check(damaged, log)


@pytest.mark.parametrize("damage", [losses, repeats, reorderings])
def test_an_oplog_that_differs_from_the_acknowledgements_is_refused(damage):
    check_writer(WRITER, COMMITTED)
    for damaged in damage(COMMITTED):
        with pytest.raises(AssertionError):
            check_writer(WRITER, damaged)


def test_a_write_that_is_stored_again_under_a_new_id_is_refused():
    with pytest.raises(AssertionError):
        check_writer(WRITER, [*COMMITTED, ("CREATED", "d", 1, "writer-1")])

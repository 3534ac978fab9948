"""The filters by id, speaker and tags."""

from contextlib import aclosing

import pytest

from engine.core.rights import ALL_RIGHTS
from engine.feed import ChangeKind
from engine.feed.snapshot import Snapshots
from engine.graph.entities import EntityDraft
from engine.memories.drafts import MemoryDraft
from engine.records import Entity, Memory, Record, new_id
from tests.engine.feed.events import filtered, kinds_and_ids, until_checkpoint
from tests.support.checks import collections_holding, refused

UPSERT = """mutation($s: [String!]!, $name: String!) {
  upsertEntity(scope: $s, entity: {name: $name}) { id } }"""
MERGE = (
    "mutation($keep: ID!, $other: ID!) { mergeEntities(keepId: $keep, mergeIds: [$other]) { id } }"
)


def snapshot(api, scope, **arguments):
    return filtered(api, scope, snapshot=True, **arguments).until_checkpoint()


def replay(api, scope, after, **arguments):
    return filtered(api, scope, after=after, **arguments).until_checkpoint()


def test_speaker_and_tags_narrow_only_memories(api, scope):
    api.remember(scope, {"text": "Priya Raman lives in Lisbon.", "speaker": "Ana", "tags": ["a"]})

    def types(**arguments):
        return {change["type"] for change in snapshot(api, scope, **arguments)}

    assert types(speaker="Ana") == types(tags=["a"]) == {"MEMORY"}
    assert types(tags=[]) == types() > {"MEMORY", "ENTITY"}
    assert types(tags=["b"], types=["MEMORY", "ENTITY"]) == {"ENTITY"}
    assert types(ids=[]) == types(ids=["junk"]) == set()


def test_removed_and_updated_are_not_shared_once_neither_has_a_node(api, scope):
    start = api.page(scope)["changesCursor"]
    [memory] = api.remember(scope, {"text": "x", "tags": ["a", "b"]}, wait=False)
    api.revise(memory["id"], tags=["b"])
    api.forget(memory["id"])
    # These stay open, so that results are kept for one another.
    kinds = [[c["kind"] for c in replay(api, scope, start, tags=[tag])] for tag in "abab"]
    assert kinds == 2 * [["CREATED", "REMOVED"], ["CREATED", "UPDATED", "DELETED"]]


def test_expiry_is_filtered_and_leaves_no_label(api, scope, marker, shared_database, mongo):
    feed = filtered(api, scope, speaker=marker, tags=[marker])
    feed.until_checkpoint()
    labels = {"speaker": marker, "tags": [marker]}
    other, memory = api.remember(scope, "x", {"text": "y", **labels}, wait=False)
    for each in (other, memory):
        api.revise(each["id"], expiresAt="2001-01-01")

    assert kinds_and_ids(feed.take(3)) == [
        (kind, memory["id"]) for kind in ("CREATED", "UPDATED", "DELETED")
    ]
    assert collections_holding(shared_database, marker) == []
    written = mongo.local["oplog.rs"].find({"o.applyOps.o._id": memory["id"]})
    [tombstone] = [
        operation["o"]
        for entry in written
        for operation in entry["o"]["applyOps"]
        if operation["o"].get("erased") and operation["o"]["_id"] == memory["id"]
    ]
    assert marker not in str(tombstone)


def test_an_id_follows_its_entity_through_a_merge(api, scope):
    old, kept, other = (api(UPSERT, s=scope, name=name)["id"] for name in ("Bob", "Robert", "Eve"))
    feed = filtered(api, scope, ids=[old], snapshot=True)
    assert kinds_and_ids(feed.until_checkpoint()) == [("SNAPSHOT", old)]
    api(MERGE, keep=kept, other=old)
    assert kinds_and_ids(snapshot(api, scope, ids=[old])) == [("SNAPSHOT", kept)]
    api.forget(other)
    api.forget(kept)
    assert kinds_and_ids(feed.take(3)) == [("DELETED", old), ("UPDATED", kept), ("DELETED", kept)]


def test_ids_reach_nothing_outside_the_scope(api, scope):
    start, beside = api.page(scope)["changesCursor"], [*scope, "beside"]
    old, kept = (api(UPSERT, s=beside, name=name)["id"] for name in ("Bob", "Robert"))
    api(MERGE, keep=kept, other=old)
    ids = [old, kept, api.remember(beside, "x", wait=False)[0]["id"]]
    assert len(snapshot(api, beside, ids=ids)) == 2
    assert snapshot(api, scope, ids=ids) == replay(api, scope, start, ids=ids) == []


@pytest.mark.parametrize(
    ("code", "name", "value"),
    [
        ("LIMIT_EXCEEDED", "ids", ["mem_1"] * 501),
        ("LIMIT_EXCEEDED", "ids", ["mem_" + "1" * 512]),
        ("LIMIT_EXCEEDED", "tags", ["a"] * 101),
        ("BAD_INPUT", "tags", [" "]),
        ("BAD_INPUT", "speaker", ""),
    ],
)
def test_bad_filters(api, scope, code, name, value):
    with refused(code, name):
        filtered(api, scope, **{name: value}).next()


async def write(engine, *tags, key="k"):
    draft = MemoryDraft(text=" ".join([key, *tags]), key=key, tags=list(tags))
    await engine.memories.remember(ALL_RIGHTS, ["s"], [draft], wait=False)


async def test_an_older_servers_writes_leave_nothing_stale(engine, monkeypatch):
    start = await engine.feed.current_cursor()
    await write(engine, "a")
    await write(engine, "b")
    await engine.entities.upsert(ALL_RIGHTS, ["s"], EntityDraft(name="Bob"))

    # It keeps the trace of the revision before, which says "a" and not "b".
    monkeypatch.setattr(Memory, "trace_of", Record.trace_of)
    tombstone, released = Record.tombstone, ("_id", "scope", "revision", "erased", "kind")
    for cls in (Memory, Entity):
        monkeypatch.setattr(cls, "tombstone", lambda r: {n: tombstone(r)[n] for n in released})
    await write(engine, "c")
    await engine.erasure.forget_scope(ALL_RIGHTS, ["s"])

    async def kinds(**conditions):
        async with aclosing(engine.feed.follow(ALL_RIGHTS, ["s"], after=start, **conditions)) as c:
            return [kind for kind, _ in await until_checkpoint(c)]

    assert await kinds(tags=["b"]) == ["UPDATED", "REMOVED", "DELETED"]
    assert await kinds(tags=["c"]) == ["UPDATED", "DELETED"]
    assert await kinds(ids=[new_id(Entity.id_prefix)]) == ["DELETED"]
    assert await kinds(ids=[new_id(Memory.id_prefix)]) == []
    assert ChangeKind.REMOVED.name not in await kinds()


async def test_a_sharded_snapshot_takes_in_the_revisions_that_it_waits_for(engine, monkeypatch):
    complete_at = Snapshots.complete_at

    async def with_revisions(*arguments):
        await write(engine, "b", key="leaves")
        await write(engine, "a", key="enters")
        position = await complete_at(*arguments)
        await write(engine, "a", key="later")
        return position

    for key, tag in (("stays", "a"), ("leaves", "a"), ("enters", "b")):
        await write(engine, tag, key=key)
    monkeypatch.setattr(Snapshots, "complete_at", with_revisions)
    monkeypatch.setattr(engine.store, "sharded", True)
    async with aclosing(engine.feed.follow(ALL_RIGHTS, ["s"], tags=["a"], snapshot=True)) as feed:
        assert (await until_checkpoint(feed))[:2] == [
            ("SNAPSHOT", "stays a"),
            ("SNAPSHOT", "enters a"),
        ]

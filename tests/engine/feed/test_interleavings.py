"""Orders of events that can be arranged only from inside the process."""

import asyncio
from contextlib import aclosing, contextmanager
from dataclasses import replace

import pytest

from engine.core.errors import CursorExpired
from engine.core.rights import ALL_RIGHTS
from engine.feed import ChangeKind, Feed, FeedSettings
from engine.feed.snapshot import PAGE
from engine.records import Memory, MemoryKind, new_id
from engine.store.format import rotate_epoch
from engine.store.store import Store
from tests.engine.feed.events import until_checkpoint


@pytest.fixture
async def store(own_mongo, database_name):
    opened = await Store.open(own_mongo.uri, database_name)
    yield opened
    await opened.close()


@pytest.fixture
async def start_feed(store):
    feeds = []

    async def start(**settings):
        feeds.append(Feed(store, FeedSettings(**settings)))
        await feeds[-1].start()
        return feeds[-1]

    yield start
    for feed in feeds:
        await feed.stop()


async def insert(store, count, before_commit=None):
    async def work(transaction):
        now, memories = transaction.now, []
        for n in range(count):
            memory_id = new_id(Memory.id_prefix)
            arrival = transaction.next_arrival(memory_id)
            times = {"created_at": now, "updated_at": now, "occurred_at": now}
            places = {"scope": "/s/", "sort_key": arrival, "arrival": arrival}
            memories.append(
                Memory(id=memory_id, kind=MemoryKind.FACT, text=f"m{n}", **times, **places)
            )
        await transaction.insert(memories)
        if before_commit:
            await before_commit()
        return memories

    return await store.write("/s/", work)


def follow(feed, **start):
    return aclosing(feed.follow(ALL_RIGHTS, ["s"], **start))


async def next_change(changes):
    while (change := await anext(changes)).kind is ChangeKind.CHECKPOINT:
        pass
    return change


async def eventually(condition):
    async with asyncio.timeout(60):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.02)


async def catch_up(feed):
    async with follow(feed, after=await feed.current_cursor()) as changes:
        await until_checkpoint(changes)


@contextmanager
def stalled_streams(mongo):
    admin, name = mongo.client.admin, "failCommand"
    data = {"failCommands": ["getMore", "aggregate"], "errorCode": 6}
    admin.command("configureFailPoint", name, mode="alwaysOn", data=data)
    try:
        yield
    finally:
        admin.command("configureFailPoint", name, mode="off")


@pytest.mark.parametrize("source", ["snapshot", "buffer", "oplog"])
async def test_an_erasure_reaches_a_page_that_is_half_sent(store, start_feed, source):
    feed = await start_feed(feed_buffer_mb=0.001 if source == "oplog" else 1)
    start = {"snapshot": True} if source == "snapshot" else {"after": await feed.current_cursor()}
    _, secret, _ = await insert(store, 3)
    async with follow(feed, **start) as changes:
        await anext(changes)
        await store.write("/s/", lambda transaction: transaction.erase([secret]))
        await catch_up(feed)
        assert [text for _, text in await until_checkpoint(changes)][:2] == [None, "m2"]


async def test_a_snapshot_is_of_one_moment_however_slowly_it_is_read(store, start_feed):
    feed = await start_feed()
    memories = await insert(store, PAGE + 2)

    async def move_the_last(transaction):
        [last] = await transaction.find(Memory, {"_id": memories[-1].id})
        await transaction.supersede([(last, replace(last, text="moved", sort_key="0"))])

    async with follow(feed, snapshot=True) as changes:
        await anext(changes)
        await store.write("/s/", move_the_last)
        await insert(store, 1)

        assert await until_checkpoint(changes) == [("SNAPSHOT", m.text) for m in memories[1:]]
        assert [(await anext(changes)).record.text for _ in range(2)] == ["moved", "m0"]


async def test_a_snapshot_that_outlasts_mongodbs_window_expires(store, start_feed, own_mongo):
    feed, admin = await start_feed(), own_mongo.client.admin
    await insert(store, PAGE + 1)
    async with follow(feed, snapshot=True) as changes:
        await anext(changes)
        at = admin.command("ping")["operationTime"]
        was = admin.command("setParameter", minSnapshotHistoryWindowInSeconds=0)["was"]
        try:
            while (await store.committed_time()).time < at.time + 2:
                await insert(store, 1)
        finally:
            admin.command("setParameter", minSnapshotHistoryWindowInSeconds=was)
        with pytest.raises(CursorExpired, match=r"snapshot took longer.*snapshot: true"):
            await until_checkpoint(changes)


async def test_a_replay_does_not_run_on_past_a_reset(store, start_feed):
    """It would hand out cursors that are valid after a restore, for changes from before it."""
    feed = await start_feed(feed_buffer_mb=0.001)
    start = await feed.current_cursor()
    await insert(store, 2)
    async with follow(feed) as witness, follow(feed, after=start) as changes:
        await anext(witness)
        await anext(changes)
        await rotate_epoch(store.database)
        for each in (witness, changes):
            with pytest.raises(CursorExpired):
                await until_checkpoint(each)


async def test_subscribers_who_are_ahead_of_a_stalled_server(
    store, start_feed, own_mongo, monkeypatch
):
    monkeypatch.setattr("engine.feed.service.STALLED_SECONDS", 1)
    feed = await start_feed()
    with stalled_streams(own_mongo):
        await eventually(lambda: feed.is_stalled)
        await insert(store, 2)
        resuming = feed.follow(ALL_RIGHTS, ["s"], after=await feed.current_cursor())
        fresh = feed.follow(ALL_RIGHTS, ["s"])
        replayed = asyncio.ensure_future(until_checkpoint(resuming))
        assert await until_checkpoint(fresh) == []
        first = asyncio.ensure_future(next_change(fresh))
        await eventually(lambda: feed.lag_seconds > 2)
        assert not replayed.done()
    async with aclosing(resuming), aclosing(fresh):
        assert await replayed == []
        await eventually(lambda: not feed.is_stalled and feed.lag_seconds < 0.5)
        [live] = await insert(store, 1)
        assert (await first).record_id == (await next_change(resuming)).record_id == live.id


async def test_a_frozen_writer_loses_its_scope_and_then_writes_once(
    store, start_feed, own_mongo, monkeypatch
):
    monkeypatch.setattr("engine.store.abandoned.ABANDONED_SECONDS", 1)
    feed, other = await start_feed(), await Store.open(own_mongo.uri, store.database.name)
    start, holding, thaw = await feed.current_cursor(), asyncio.Event(), asyncio.Event()

    async def freeze():
        holding.set()
        await thaw.wait()

    frozen = asyncio.ensure_future(insert(other, 2, before_commit=freeze))
    await holding.wait()
    await insert(store, 1)
    thaw.set()
    await frozen
    await other.close()
    async with follow(feed, after=start) as changes:
        assert [text for _, text in await until_checkpoint(changes)] == ["m0", "m0", "m1"]

"""Subscriptions: a snapshot or a replay, a checkpoint, and then live changes."""

import asyncio
import time
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator, Collection, Sequence

from aiostream import stream
from aiostream.core import Stream
from bson import Timestamp

from engine.core.background import Background
from engine.core.errors import BadCursor, BadInput
from engine.core.limits import check_label, check_labels
from engine.core.outages import retry_outages
from engine.core.rights import Rights
from engine.core.scope import Reach
from engine.feed import position as positions
from engine.feed.catch_up import CatchUp
from engine.feed.change import Change, ChangeKind
from engine.feed.committed_time import CommittedTime
from engine.feed.cursors import START_AGAIN
from engine.feed.filter import ChangeFilter
from engine.feed.position import Position
from engine.feed.settings import FeedSettings
from engine.feed.snapshot import Snapshots
from engine.feed.subscribers import Subscriber, Subscribers
from engine.feed.tail import Listener, Tail
from engine.records import MemoryKind, RecordType
from engine.store.store import Store

STALLED_SECONDS = 5
FUTURE_CHECKS = 10
WOKEN_AT_ONCE = 100
SENT_WITHOUT_YIELDING = 4


class Feed:
    """Delivers every change, once and in order, to each subscriber and listener."""

    def __init__(self, store: Store, settings: FeedSettings) -> None:
        self._store = store
        self._settings = settings
        self._subscribers = Subscribers()
        self._tail = Tail(store, self._subscribers, int(settings.feed_buffer_mb * 2**20))
        self._catch_up = CatchUp(store, self._tail)
        self._snapshots = Snapshots(store, self._tail)
        self._background = Background()
        self._committed_time = CommittedTime(store, self._background)
        self._yielding = asyncio.Lock()
        self._latest_checkpoint = Change(ChangeKind.CHECKPOINT)

    async def start(self) -> None:
        await self._tail.begin()
        self._background.spawn(self._tail.run())
        self._background.repeat(
            "Checkpoints", self._request_checkpoints, self._settings.checkpoint_seconds
        )

    async def stop(self) -> None:
        await self._background.stop()

    def listen(self, listener: Listener) -> None:
        self._tail.listeners.append(listener)

    @property
    def subscribers(self) -> int:
        return len(self._subscribers.all)

    @property
    def is_stalled(self) -> bool:
        return time.monotonic() - self._tail.last_read > STALLED_SECONDS

    @property
    def lag_seconds(self) -> float:
        """How long ago the oldest write that this server may not have heard of was made."""
        return max(0.0, time.time() - self._tail.current_as_of)

    async def current_cursor(self) -> str:
        """A cursor past every acknowledged write. A read that follows it sees them all."""
        return self._tail.cursors.encode(positions.past(await self._store.committed_time()))

    async def follow(
        self,
        rights: Rights,
        scope: Sequence[str],
        *,
        reach: Reach = Reach.EXACT,
        types: Collection[RecordType] | None = None,
        ids: Collection[str] | None = None,
        session: str | None = None,
        kinds: Collection[MemoryKind] | None = None,
        speaker: str | None = None,
        tags: Collection[str] = (),
        after: str | None = None,
        snapshot: bool = False,
    ) -> AsyncGenerator[Change]:
        if snapshot and after is not None:
            raise BadInput("after: cannot be combined with snapshot: true")
        check_label("session", session)
        check_label("speaker", speaker)
        check_labels("tags", list(tags))
        for position, record_id in enumerate(ids or ()):
            check_label(f"ids[{position}]", record_id)
        wanted = ChangeFilter.of(
            rights.readable(scope, reach),
            types=types,
            ids=ids,
            session=session,
            kinds=kinds,
            speaker=speaker,
            tags=tags,
        )
        subscriber = Subscriber(wanted)
        self._subscribers.add(subscriber)
        try:
            # A pipe costs some 50 µs an item, so it carries pages, and not live changes.
            async with (await self._initial_pages(subscriber, after, snapshot)).stream() as pages:
                async for page in pages:
                    subscriber.check()
                    for change in page:
                        yield change
            del pages, page
            while True:
                if subscriber.is_idle:
                    subscriber.waiter = asyncio.Future()
                    await subscriber.waiter
                subscriber.check()
                if subscriber.checkpoint_due:
                    yield self._checkpoint(subscriber)
                elif subscriber.unread_from is not None:
                    for change in await self._read(subscriber, subscriber.unread_from):
                        yield change
        finally:
            self._subscribers.remove(subscriber)

    async def _initial_pages(
        self, subscriber: Subscriber, after: str | None, snapshot: bool
    ) -> Stream[Sequence[Change]]:
        """All that comes before the live tail: a snapshot or a replay, then a checkpoint."""
        start = None if after is None else self._tail.cursors.decode(after)
        now = await self._committed_time.time()
        if start is not None and start > positions.past(now):
            await self._refuse_future(start)
        subscriber.sent = subscriber.unread_from = start or positions.past(now)
        past: AsyncIterable[list[Change]] = stream.empty()
        if snapshot:
            past = self._snapshot(subscriber, now)
        elif start is not None:
            past = self._replay(subscriber, positions.past(now))
        return stream.chain(past, stream.call(lambda: [self._checkpoint(subscriber)]))

    async def _refuse_future(self, start: Position) -> None:
        """A new primary or another router may only be a moment behind the cursor."""
        for _ in range(FUTURE_CHECKS):
            if start <= positions.past(await retry_outages(self._store.cluster_time)):
                return
            await asyncio.sleep(0.1)
        raise BadCursor(f"after: this cursor is ahead of the database's own clock; {START_AGAIN}")

    async def _snapshot(self, subscriber: Subscriber, at: Timestamp) -> AsyncIterator[list[Change]]:
        since: list[Change] = []
        if self._store.sharded:
            complete = await self._snapshots.complete_at(subscriber.wanted, at)
            since = [change async for page in self._replay(subscriber, complete) for change in page]
        async for page in self._snapshots.pages(subscriber.wanted, at, since):
            await self._yield_to_loop()
            yield page

    async def _replay(
        self, subscriber: Subscriber, target: Position
    ) -> AsyncIterator[list[Change]]:
        # Once the tail is there, the buffer knows of every erasure acknowledged before now.
        await self._tail.reach(target)
        while subscriber.unread_from is not None and subscriber.unread_from < target:
            yield await self._read(subscriber, subscriber.unread_from)

    async def _read(self, subscriber: Subscriber, after: Position) -> list[Change]:
        buffer = self._tail.buffer
        if after >= buffer.start:
            changes, subscriber.unread_from = buffer.read(after, subscriber.wanted)
        else:
            changes, subscriber.unread_from = await self._catch_up.read(after, subscriber.wanted)
        # A cursor from a faster server starts ahead of this one's tail.
        if changes and changes[0].position <= subscriber.sent:
            changes = [change for change in changes if change.position > subscriber.sent]
        if changes:
            subscriber.sent = changes[-1].position
        if subscriber.unread_from is not None or len(changes) > SENT_WITHOUT_YIELDING:
            await self._yield_to_loop()
            subscriber.check()
        return subscriber.wanted.mark_removals(changes)

    async def _yield_to_loop(self) -> None:
        """Sending may never suspend, so send one page per loop iteration to let requests run."""
        async with self._yielding:
            await asyncio.sleep(0)

    def _checkpoint(self, subscriber: Subscriber) -> Change:
        subscriber.checkpoint_due = False
        reached = self._tail.position if subscriber.unread_from is None else subscriber.unread_from
        position = subscriber.sent = max(subscriber.sent, positions.floor(reached))
        if self._latest_checkpoint.cursor != (cursor := self._tail.cursors.encode(position)):
            self._latest_checkpoint = Change(ChangeKind.CHECKPOINT, position, cursor)
        return self._latest_checkpoint

    async def _request_checkpoints(self) -> None:
        for count, subscriber in enumerate(list(self._subscribers.all), 1):
            subscriber.checkpoint_due = True
            subscriber.wake()
            if count % WOKEN_AT_ONCE == 0:
                await asyncio.sleep(0.001)

"""Changes from before the buffer's start, read again from the oplog."""

import asyncio
from collections import Counter

from pymongo.errors import OperationFailure

from engine.core.errors import CursorExpired
from engine.core.outages import retry_outages
from engine.feed.change import CLASS_BY_COLLECTION, Change
from engine.feed.cursors import history_lost
from engine.feed.filter import ChangeFilter
from engine.feed.position import Position
from engine.feed.reader import FULL_DOCUMENTS, HISTORY_LOST, OplogReader, to_change
from engine.feed.tail import Tail
from engine.records import Document
from engine.store.store import Store

AWAIT_MS = 20
PAGE_BYTES = 2 * 2**20
STREAMS_AT_ONCE = 4

_RECORDS: Document = FULL_DOCUMENTS | {"ns.coll": {"$in": list(CLASS_BY_COLLECTION)}}
_SAMPLE: Document = {"fullDocument._id": {"$regex": "00$"}}
"""One record in 256. MongoDB answers only when a batch is full or the oplog ends, so with nothing
to fill it, a read for a quiet scope could outlast the socket's timeout every time."""


class CatchUp:
    """Serves subscribers whose position is older than the buffer."""

    def __init__(self, store: Store, tail: Tail) -> None:
        self._store = store
        self._tail = tail
        self._streams = asyncio.Semaphore(STREAMS_AT_ONCE)
        self._refilling = asyncio.Lock()
        self._waiting: Counter[Position] = Counter()
        self._too_old: Position = ""

    async def read(self, after: Position, wanted: ChangeFilter) -> tuple[list[Change], Position]:
        """Some matching changes, and the position to go on from."""
        await self._refill(after)
        if after >= self._tail.buffer.start:
            return [], after
        in_reach = {"fullDocument.scope": wanted.scope_set.query()["scope"]}
        match = _RECORDS | {"$or": [in_reach, _SAMPLE]}
        # The stream is freed before anything is sent, so a slow subscriber holds none.
        async with self._streams:
            changes, reached = await retry_outages(
                lambda: self._scan(match, after, self._tail.buffer.start, PAGE_BYTES)
            )
        return [change for change in changes if wanted.matches(change)], reached

    async def _refill(self, after: Position) -> None:
        """Extend the buffer backwards if it has room, so that one read serves many subscribers."""
        if after <= self._too_old:
            return
        self._waiting[after] += 1
        try:
            async with self._refilling:
                while self._too_old < after < self._tail.buffer.start:
                    await self._extend_to(min(p for p in self._waiting if p > self._too_old))
        finally:
            self._waiting[after] -= 1
            if not self._waiting[after]:
                del self._waiting[after]

    async def _extend_to(self, start: Position) -> None:
        buffer = self._tail.buffer
        until, room = buffer.start, buffer.room
        try:
            changes, reached = await retry_outages(lambda: self._scan(_RECORDS, start, until, room))
        except CursorExpired:
            changes, reached = [], start
        if reached < until or buffer.start != until:
            # Every later start is given up too, or each waiting subscriber would try its own.
            self._too_old = max(self._waiting) if changes else start
        else:
            buffer.prepend(start, changes)

    async def _scan(
        self, match: Document, after: Position, until: Position, room: int
    ) -> tuple[list[Change], Position]:
        """The changes after one position and up to another, or as many as fill `room` bytes."""
        changes: list[Change] = []
        cursors, visibility = self._tail.cursors, self._tail.visibility
        reader = OplogReader(self._store, match, after, AWAIT_MS)
        try:
            while reader.position < until and room > 0:
                for event in await reader.read():
                    if event["_id"]["_data"] <= until:
                        changes.append(to_change(event, cursors, visibility))
                        room -= changes[-1].size
        except OperationFailure as error:
            if error.code in HISTORY_LOST:
                raise history_lost() from None
            raise
        finally:
            reader.close()
        await visibility.look_up(changes, self._tail.position)
        return changes, min(reader.position, until)

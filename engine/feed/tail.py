"""The process's one live change stream. It reopens itself after any fault."""

import asyncio
import logging
import time
from typing import Protocol

from pymongo.errors import OperationFailure

from engine.core.errors import CursorExpired
from engine.core.outages import RETRY_SECONDS, is_outage
from engine.feed import position as positions
from engine.feed.buffer import Buffer
from engine.feed.change import CLASS_BY_COLLECTION
from engine.feed.cursors import START_AGAIN, Cursors
from engine.feed.position import Position
from engine.feed.reader import FULL_DOCUMENTS, HISTORY_LOST, OplogReader, to_change
from engine.feed.subscribers import Subscribers
from engine.feed.visibility import VisibilityTracker
from engine.records import Document
from engine.store.format import prepare
from engine.store.layout import META, WATCHED
from engine.store.store import Store

logger = logging.getLogger(__name__)

AWAIT_MS = 100

_MATCH: Document = {
    "$or": [
        FULL_DOCUMENTS | {"ns.coll": {"$in": [*CLASS_BY_COLLECTION, *WATCHED]}},
        FULL_DOCUMENTS | {"ns.coll": META, "documentKey._id": "epoch"},
        {"operationType": "drop", "ns.coll": {"$in": list(CLASS_BY_COLLECTION)}},
        {"operationType": {"$in": ["dropDatabase", "invalidate"]}},
    ]
}


class Listener(Protocol):
    """Keeps a cache up to date with the database, whichever server writes."""

    def on_document(self, collection: str, document: Document) -> None:
        """A document was inserted or replaced. A record's tombstone has `erased: true`."""

    def on_reset(self) -> None:
        """Changes were missed, so all that was built from them is stale."""


class _PositionLost(Exception):
    pass


class Tail:
    """Reads the live change stream into the buffer, and notifies subscribers and listeners."""

    cursors: Cursors
    visibility: VisibilityTracker
    buffer: Buffer
    position: Position
    """The buffer and the listeners have had every event up to here."""

    def __init__(self, store: Store, subscribers: Subscribers, capacity: int) -> None:
        self._store = store
        self._subscribers = subscribers
        self._capacity = capacity
        self._advanced = asyncio.Event()
        self._broken = False
        self.listeners: list[Listener] = []
        self.last_read = time.monotonic()
        self.current_as_of = time.time()
        """The wall time up to which every write is known to have been read."""

    async def begin(self) -> None:
        position = positions.past(await self._store.committed_time())
        self.cursors = await Cursors.of(self._store)
        self.visibility = VisibilityTracker(self._store)
        self.position, self.buffer = position, Buffer(position, self._capacity)

    async def reach(self, target: Position) -> None:
        while self.position < target:
            await self._advanced.wait()

    async def run(self) -> None:
        lost = False
        while True:
            try:
                if lost:
                    await self._restart()
                    lost = False
                await self._follow()
            except _PositionLost:
                lost = True
            except Exception as error:
                if isinstance(error, OperationFailure) and error.code in HISTORY_LOST:
                    lost = True
                elif not self._broken:
                    self._broken = True
                    logger.warning(
                        "The feed has lost MongoDB (%s) and will carry on when it is back",
                        type(error).__name__,
                        exc_info=not is_outage(error),
                    )
                await asyncio.sleep(RETRY_SECONDS)

    async def _follow(self) -> None:
        reader = OplogReader(self._store, _MATCH, self.position, AWAIT_MS)
        try:
            while True:
                events = await reader.read()
                for event in events:
                    self._publish(event)
                self._advance(reader.position)
                self._note_progress(events)
                if self._broken:
                    self._broken = False
                    logger.info("The feed is following MongoDB again")
        finally:
            reader.close()

    def _publish(self, event: Document) -> None:
        if "fullDocument" not in event or event["ns"]["coll"] == META:
            raise _PositionLost
        collection = event["ns"]["coll"]
        if collection in CLASS_BY_COLLECTION:
            change = to_change(event, self.cursors, self.visibility)
            self._subscribers.notify(change, self.position)
            self.buffer.append(change)
        self.position = event["_id"]["_data"]
        for listener in self.listeners:
            try:
                listener.on_document(collection, event["fullDocument"])
            except Exception:
                logger.exception("A feed listener failed and is being reset")
                listener.on_reset()

    def _note_progress(self, events: list[Document]) -> None:
        self.last_read = time.monotonic()
        if events:
            as_of = events[-1]["wallTime"].timestamp()
        elif self._store.sharded:
            # A router holds events back until every shard has passed them. The time is in seconds.
            as_of = positions.time_of(self.position).time + 1
        else:
            # Nothing was waiting, however long ago the oplog's last entry was written.
            as_of = time.time()
        self.current_as_of = max(self.current_as_of, as_of)

    def _advance(self, position: Position) -> None:
        self.position = max(self.position, position)
        self._advanced.set()
        self._advanced.clear()

    async def _restart(self) -> None:
        logger.warning(
            "The feed has lost its position: rebuilding indexes and ending subscriptions"
        )
        await prepare(self._store.database)
        await self.begin()
        for listener in self.listeners:
            listener.on_reset()
        self._subscribers.fail_all(
            CursorExpired(f"the server lost its position in the feed; {START_AGAIN}")
        )
        self._advance(self.position)

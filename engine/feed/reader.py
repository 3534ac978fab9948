"""Reads the oplog from a position, and knows how far it has got."""

from bson import Timestamp

from engine.feed import position as positions
from engine.feed.change import CLASS_BY_COLLECTION, Change, ChangeKind
from engine.feed.cursors import Cursors
from engine.feed.position import Position
from engine.feed.visibility import VisibilityTracker
from engine.records import Document
from engine.store.driver import ChangeStream
from engine.store.store import Store

HISTORY_LOST = frozenset({136, 280, 286})
FULL_DOCUMENTS: Document = {"operationType": {"$in": ["insert", "replace"]}}
"""Records change only by these, so each event carries an exact state and needs no look-up."""


class OplogReader:
    """Reads change events after a position.

    It starts by time and skips ahead, because a resume token works only with its own filter.
    """

    def __init__(self, store: Store, match: Document, after: Position, await_ms: int) -> None:
        # Start a tick early: a stream that only reports its start time may not have read it.
        start = positions.time_before(after)
        pipeline = [{"$match": match}, {"$project": {"fullDocument.facets": 0}}]
        self._stream = ChangeStream(store.database, pipeline, start, await_ms)
        self._sharded = store.sharded
        self._after = after
        self._unread_time: Timestamp | None = start
        self.position = after
        """Every event up to here has been returned."""

    async def read(self) -> list[Document]:
        batch = await self._stream.read()
        if batch.token is None:
            return []
        reached = positions.time_of(batch.token)
        if batch.events:
            self._unread_time = None
        elif batch.resumed:
            self._unread_time = reached
        # An empty batch proves that the token's own time is complete, unless that is only where
        # the stream was asked to start, or another shard may still have events of that time.
        complete = not (batch.events or self._sharded or reached == self._unread_time)
        self.position = max(self.position, positions.past(reached) if complete else batch.token)
        return [event for event in batch.events if event["_id"]["_data"] > self._after]

    def close(self) -> None:
        self._stream.close()


def to_change(event: Document, cursors: Cursors, visibility: VisibilityTracker) -> Change:
    kind = ChangeKind.CREATED if event["operationType"] == "insert" else ChangeKind.UPDATED
    document = event["fullDocument"]
    change = Change.of(
        kind, CLASS_BY_COLLECTION[event["ns"]["coll"]], document, visibility.of(document)
    )
    change.position = event["_id"]["_data"]
    change.cursor = cursors.encode(change.position)
    change.at = change.at or event["wallTime"]
    return change

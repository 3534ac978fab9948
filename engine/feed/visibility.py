"""Keeps erased text from being sent, though the oplog, snapshots and the buffer still hold it."""

from weakref import WeakValueDictionary

from engine.feed import position as positions
from engine.feed.change import Change, Visibility
from engine.feed.position import Position
from engine.records import Document, RecordType
from engine.store.store import Store
from engine.store.transaction import ONE_BATCH

IDS_AT_ONCE = 5000


class VisibilityTracker:
    """Gives all of a record's changes one shared `Visibility`.

    So an erasure also hides them in a page that a slow subscriber has only begun to read.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._known: WeakValueDictionary[str, Visibility] = WeakValueDictionary()

    def of(self, document: Document) -> Visibility:
        visibility = self._known.setdefault(document["_id"], Visibility())
        visibility.update(document)
        return visibility

    async def look_up(self, changes: list[Change], as_of: Position) -> None:
        """Read the records' states as of a position. The live stream brings later ones."""
        # A new primary's majority reads are stale for a moment, unless they name a time.
        concern = {"level": "majority", "afterClusterTime": positions.last_time(as_of)}
        for record_type in RecordType:
            of_type = list(
                {c.record_id: c for c in changes if c.record_type is record_type}.values()
            )
            for at in range(0, len(of_type), IDS_AT_ONCE):
                some = of_type[at : at + IDS_AT_ONCE]
                match = {
                    "scope": {"$in": list({change.scope for change in some})},
                    "_id": {"$in": [change.record_id for change in some]},
                }
                fields = {"revision": 1, "expires_at": 1, "redacted_below": 1}
                cursor = self._store[record_type.value.collection].aggregate(
                    [{"$match": match}, {"$project": fields}],
                    batchSize=ONE_BATCH,
                    readConcern=concern,
                )
                latest = {document["_id"]: document for document in await cursor.to_list(None)}
                for change in some:
                    change.visibility.update(latest.get(change.record_id))

"""The records that existed at one position in the feed, read a page at a time."""

import asyncio
from bisect import bisect_right
from collections.abc import AsyncIterator, Iterable
from dataclasses import replace
from functools import partial

from bson import Timestamp
from pymongo.errors import OperationFailure

from engine.core import clock
from engine.core.errors import CursorExpired
from engine.core.outages import retry_outages
from engine.feed import position as positions
from engine.feed.change import Change, ChangeKind
from engine.feed.cursors import START_AGAIN
from engine.feed.filter import ChangeFilter
from engine.feed.position import Position
from engine.feed.tail import Tail
from engine.records import RECORD_CLASSES, Document, Record, RecordType
from engine.records.memory import unexpired
from engine.store.store import Store
from engine.store.transaction import WITHOUT_FACETS, index_for

PAGE = 100
READS_AT_ONCE = 4
SNAPSHOT_GONE = frozenset({239, 246})


class Snapshots:
    """Reads the records that match a subscription, as of one cluster time."""

    def __init__(self, store: Store, tail: Tail) -> None:
        self._store = store
        self._tail = tail
        self._reads = asyncio.Semaphore(READS_AT_ONCE)

    async def complete_at(self, wanted: ChangeFilter, at: Timestamp) -> Position:
        """A position past the events of all that a snapshot at this time shows.

        A transaction across shards is visible from before the time of its events. Reading every
        record waits for such transactions, and the reply's clock is then past their events.
        """
        latest = at
        for cls in _classes(wanted):
            # No index has the revision, so the documents themselves are visited.
            query = wanted.query(RecordType(cls)) | {"revision": 0}
            reply = await retry_outages(partial(self._find, cls, at, filter=query))
            latest = max(latest, reply["$clusterTime"]["clusterTime"])
        return positions.past(latest)

    async def pages(
        self, wanted: ChangeFilter, at: Timestamp, since: Iterable[Change] = ()
    ) -> AsyncIterator[list[Change]]:
        """What existed at a time, brought forward by the changes that directly followed."""
        newer = {change.record_id: change for change in since}
        for cls in _classes(wanted):
            waiting = [
                replace(change, kind=ChangeKind.SNAPSHOT, cursor=None)
                for change in newer.values()
                if isinstance(change.state, cls)
            ]
            waiting.sort(key=_sort_key)
            query = wanted.query(RecordType(cls)) | unexpired(clock.now())
            while page := await retry_outages(partial(self._read_page, cls, query, at)):
                last = _sort_key(page[-1])
                due = bisect_right(waiting, last, key=_sort_key)
                kept = [change for change in page if change.record_id not in newer]
                yield sorted(kept + waiting[:due], key=_sort_key)
                del waiting[:due]
                query = query | {"sort_key": {"$gt": last}}
            yield waiting

    async def _read_page(self, cls: type[Record], query: Document, at: Timestamp) -> list[Change]:
        reply = await self._find(cls, at, filter=query, sort={"sort_key": 1})
        visibility = self._tail.visibility
        changes = [
            Change.of(ChangeKind.SNAPSHOT, cls, document, visibility.of(document))
            for document in reply["cursor"]["firstBatch"]
        ]
        await visibility.look_up(changes, max(positions.past(at), self._tail.position))
        return changes

    async def _find(self, cls: type[Record], at: Timestamp, **options: Document) -> Document:
        command = {
            "find": cls.collection,
            "projection": WITHOUT_FACETS,
            "limit": PAGE,
            "batchSize": PAGE,
            "singleBatch": True,
            "readConcern": {"level": "snapshot", "atClusterTime": at},
        }
        if index := index_for(options["filter"]):
            command["hint"] = dict(index)
        database = self._store.database
        try:
            async with self._reads:
                return await database.command(
                    command | options, codec_options=database.codec_options
                )
        except OperationFailure as error:
            if error.code in SNAPSHOT_GONE:
                raise CursorExpired(
                    f"the snapshot took longer than MongoDB keeps one; {START_AGAIN}"
                ) from None
            raise


def _classes(wanted: ChangeFilter) -> list[type[Record]]:
    return [cls for cls in RECORD_CLASSES if RecordType(cls) in wanted.types]


def _sort_key(change: Change) -> str:
    assert change.state is not None
    return change.state.sort_key

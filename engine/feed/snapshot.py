"""The records that existed at one cluster time, read a page at a time."""

from collections.abc import AsyncIterator
from functools import partial

from bson import Timestamp
from pymongo.errors import OperationFailure

from engine import clock
from engine.errors import CursorExpired
from engine.feed.change import Change, ChangeFilter, ChangeKind
from engine.feed.cursors import START_AGAIN
from engine.feed.replay import learn_fates, patiently
from engine.records import RECORD_CLASSES, Document, Record
from engine.records.memory import unexpired
from engine.store.store import Store
from engine.store.transaction import WITHOUT_FACETS

PAGE = 200
SNAPSHOT_GONE = frozenset({239, 246})


async def snapshot_pages(
    store: Store, wanted: ChangeFilter, at: Timestamp
) -> AsyncIterator[list[Change]]:
    for record_type, cls in RECORD_CLASSES.items():
        if record_type not in wanted.types:
            continue
        query = wanted.query(record_type) | unexpired(clock.now())
        while page := await patiently(partial(_read_page, store, cls, query, at)):
            yield page
            assert page[-1].state is not None
            query = query | {"sort_key": {"$gt": page[-1].state.sort_key}}


async def _read_page(
    store: Store, cls: type[Record], query: Document, at: Timestamp
) -> list[Change]:
    try:
        reply = await store.database.command(
            "find",
            cls.collection,
            filter=query,
            projection=WITHOUT_FACETS,
            sort={"sort_key": 1},
            limit=PAGE,
            batchSize=PAGE,
            singleBatch=True,
            readConcern={"level": "snapshot", "atClusterTime": at},
            codec_options=store.database.codec_options,
        )
    except OperationFailure as error:
        if error.code in SNAPSHOT_GONE:
            raise CursorExpired(
                f"the snapshot took longer than MongoDB keeps one; {START_AGAIN}"
            ) from None
        raise
    changes = [Change.of(ChangeKind.SNAPSHOT, cls, d) for d in reply["cursor"]["firstBatch"]]
    await learn_fates(store, changes)
    return changes

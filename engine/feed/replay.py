"""What every read of the past needs: patience with outages, and respect for later erasures."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from pymongo.errors import PyMongoError

from engine.feed.change import Change
from engine.records import RECORD_CLASSES
from engine.store.failures import is_outage
from engine.store.store import Store

T = TypeVar("T")


async def patiently(read: Callable[[], Awaitable[T]]) -> T:
    """A subscription waits out an election or a restart instead of failing."""
    while True:
        try:
            return await read()
        except PyMongoError as error:
            if not is_outage(error):
                raise
            await asyncio.sleep(0.25)


async def learn_fates(store: Store, changes: list[Change]) -> None:
    """The oplog and snapshots still hold erased text, so ask what became of each record."""
    for record_type, cls in RECORD_CLASSES.items():
        if of_type := [change for change in changes if change.record_type is record_type]:
            match = {
                "scope": {"$in": list({change.scope for change in of_type})},
                "_id": {"$in": list({change.record_id for change in of_type})},
            }
            found = await store.aggregate(
                cls.collection,
                [{"$match": match}, {"$project": {"expires_at": 1, "redacted_below": 1}}],
            )
            latest = {document["_id"]: document for document in found}
            for change in of_type:
                change.fate.learn(latest.get(change.record_id))

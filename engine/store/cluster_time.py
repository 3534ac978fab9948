"""The cluster time that divides acknowledged writes from those to come."""

import asyncio

from bson import Timestamp

from engine.core.errors import Unavailable
from engine.records import RECORD_CLASSES, Document
from engine.store.driver import Database

TAKEOVER_CHECKS = 100


async def committed_time(database: Database, *, sharded: bool) -> Timestamp:
    """Every acknowledged write is at or before it, and every later read sees all up to it."""
    if not sharded:
        return await _of_replica_set(database)
    time = await _ask_shards(database, {"level": "local"})
    # A shard that is behind that time could otherwise still commit a write before it.
    await _ask_shards(database, {"level": "majority", "afterClusterTime": time})
    return time


async def _of_replica_set(database: Database) -> Timestamp:
    """A new primary knows what its predecessor committed only once it has committed a write."""
    for _ in range(TAKEOVER_CHECKS):
        hello = await database.command("hello")
        written = hello.get("lastWrite", {})
        committed = written.get("majorityOpTime")
        if hello["isWritablePrimary"] and committed and committed["t"] == written["opTime"]["t"]:
            time: Timestamp = committed["ts"]
            return time
        await asyncio.sleep(0.05)
    raise Unavailable("MongoDB is electing a primary; try again shortly")


async def _ask_shards(database: Database, concern: Document) -> Timestamp:
    replies = await asyncio.gather(
        *(
            database.command("find", cls.collection, filter={"_id": ""}, readConcern=concern)
            for cls in RECORD_CLASSES
        )
    )
    time: Timestamp = max(reply["operationTime"] for reply in replies)
    return time

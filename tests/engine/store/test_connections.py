import asyncio
from contextlib import closing

from engine.store import driver
from engine.store.layout import VECTORS
from engine.store.store import Store
from tests.support.cluster import ReplicaSet


async def test_connections_made_while_mongodb_was_starting_do_not_spoil_later_writes(tmp_path):
    with closing(ReplicaSet(tmp_path)) as mongo:
        mongo.launch()
        database = driver.connect(f"mongodb://{mongo.hosts}/?directConnection=true", "early")
        store = Store(database, sharded=False)
        try:
            hellos = await asyncio.gather(*(database.command("hello") for _ in range(5)))
            assert not hellos[0]["isWritablePrimary"]
            mongo.initiate()
            await store.write("/a/", lambda tx: tx.put(VECTORS, [{"_id": "v", "scope": "/a/"}]))
            assert await store[VECTORS].count_documents({}) == 1
        finally:
            await store.close()

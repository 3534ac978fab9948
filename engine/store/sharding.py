"""Spreads the collections over a sharded cluster, by a hash of the scope."""

from collections.abc import AsyncIterator

from pymongo.errors import OperationFailure

from engine.core.errors import UnusableDatabase
from engine.store.layout import JOBS, SCOPED, SCOPES
from engine.store.store import Store

SHARD_KEY = {"scope": "hashed"}
_UNAUTHORIZED = 13


async def shard(store: Store) -> AsyncIterator[str]:
    """Shard each collection that has scopes, and yield its name. Safe to repeat."""
    if not store.sharded:
        raise UnusableDatabase(
            "This MongoDB is a replica set, not a sharded cluster: give --mongo-uri the address of "
            "a mongos router. Nothing was changed."
        )
    for name in (SCOPES, JOBS, *SCOPED):
        try:
            # MongoDB makes this index itself only on an empty collection.
            await store[name].create_index(list(SHARD_KEY.items()))
            await store.database.client.admin.command(
                "shardCollection", f"{store.database.name}.{name}", key=SHARD_KEY
            )
        except OperationFailure as error:
            raise UnusableDatabase(_explain(name, error)) from None
        yield name


def _explain(name: str, error: OperationFailure) -> str:
    if error.code == _UNAUTHORIZED:
        return "The user in --mongo-uri may not shard collections: give it the clusterManager role."
    return f"MongoDB would not shard {name!r}: {(error.details or {}).get('errmsg', error.code)}"

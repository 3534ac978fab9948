"""The stored format's version, and bringing a database up to it."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress

from pymongo.errors import DuplicateKeyError

from engine.core.errors import UnusableDatabase
from engine.store.driver import Database
from engine.store.layout import INDEXES, META

FORMAT_VERSION = 1

MIGRATIONS: dict[int, Callable[[Database], Awaitable[None]]] = {}
"""The step under N turns format N into N + 1.

A step must be safe to repeat and to run twice at once: a server can die in the middle of one,
and several can start together.
"""


async def prepare(database: Database) -> None:
    stored = await database[META].find_one({"_id": "format"})
    if stored is None:
        await _claim(database)
    version = FORMAT_VERSION if stored is None else stored["version"]
    if version > FORMAT_VERSION:
        raise UnusableDatabase(
            f"The database {database.name!r} has format {version}, and this Reverie reads up to "
            f"{FORMAT_VERSION}. Upgrade Reverie; nothing was changed."
        )
    for step in range(version, FORMAT_VERSION):
        await MIGRATIONS[step](database)
        await database[META].update_one({"_id": "format"}, {"$max": {"version": step + 1}})
    await _create_missing(database)


async def rotate_epoch(database: Database) -> None:
    """Make every cursor issued so far foreign, as is needed after a restore."""
    await database[META].replace_one({"_id": "epoch"}, {"value": secrets.token_hex()}, upsert=True)


async def _claim(database: Database) -> None:
    """Mark the database as Reverie's, unless another program's data has our names."""
    for name in set(await database.list_collection_names()) & set(INDEXES):
        occupied = await database[name].find_one({}, {"_id": 1})
        if occupied and not await database[META].find_one({"_id": "format"}):
            raise UnusableDatabase(
                f"The database {database.name!r} has a collection {name!r} that is not Reverie's. "
                "Choose another with --database; nothing was changed."
            )
    with suppress(DuplicateKeyError):
        await database[META].insert_one({"_id": "format", "version": FORMAT_VERSION})


async def _create_missing(database: Database) -> None:
    await asyncio.gather(
        *(database[name].create_indexes(indexes) for name, indexes in INDEXES.items() if indexes)
    )

"""The stored format's version, and making a database ready for it."""

import asyncio
import logging
import secrets
from collections.abc import Sequence
from contextlib import suppress

from pymongo import IndexModel
from pymongo.errors import DuplicateKeyError, NetworkTimeout

from engine.core.errors import UnusableDatabase
from engine.store.driver import Database
from engine.store.format_2 import TO_FORMAT_2
from engine.store.format_3 import TO_FORMAT_3
from engine.store.layout import FORMAT, INDEXES, META
from engine.store.migrations import Migration, Migrator, read_format

logger = logging.getLogger(__name__)

MIGRATIONS: Sequence[Migration] = (TO_FORMAT_2, TO_FORMAT_3)
"""The first turns format 1 into 2, and so on. Never change one that has been released."""

FORMAT_VERSION = len(MIGRATIONS) + 1


async def prepare(database: Database, *, migrate: bool = True) -> None:
    """Claim a new database or migrate an older one, then create the indexes that it lacks."""
    if (stored := await read_format(database, FORMAT_VERSION)) is None:
        await _claim(database)
    elif not migrate and (stored["version"] < FORMAT_VERSION or "migration" in stored):
        raise UnusableDatabase(
            f"The database {database.name!r} is not yet migrated to format {FORMAT_VERSION}. "
            "Back it up and run `reverie serve`, which migrates it; nothing was changed."
        )
    if migrate:
        await Migrator(database, MIGRATIONS).run()
    await asyncio.gather(
        *(_create_indexes(database, name, indexes) for name, indexes in INDEXES.items() if indexes)
    )


async def rotate_epoch(database: Database) -> None:
    """Invalidate every feed cursor issued so far, as is needed after a restore."""
    await database[META].replace_one({"_id": "epoch"}, {"value": secrets.token_hex()}, upsert=True)


async def _claim(database: Database) -> None:
    """Mark the database as Reverie's, unless another program's data has our names."""
    for name in set(await database.list_collection_names()) & set(INDEXES):
        occupied = await database[name].find_one({}, {"_id": 1})
        if occupied and not await database[META].find_one(FORMAT):
            raise UnusableDatabase(
                f"The database {database.name!r} has a collection {name!r} that is not Reverie's. "
                "Choose another with --database; nothing was changed."
            )
    with suppress(DuplicateKeyError):
        await database[META].insert_one(FORMAT | {"version": FORMAT_VERSION})


async def _create_indexes(database: Database, collection: str, indexes: list[IndexModel]) -> None:
    """A build can outlast the socket's timeout. Asking again joins the build that is running."""
    while True:
        try:
            await database[collection].create_indexes(indexes)
            return
        except NetworkTimeout:
            logger.info("Still building the indexes of %s", collection)

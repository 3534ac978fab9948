"""Opening a database, and the messages for one that cannot be used."""

from bson import Timestamp
from pymongo.errors import ConfigurationError, ConnectionFailure, OperationFailure, PyMongoError

from engine.core.errors import UnusableDatabase
from engine.store import driver
from engine.store.cluster_time import committed_time
from engine.store.format import prepare
from engine.store.queries import Queries
from engine.store.writer import Writer

OLDEST_MONGODB = 7


class Store(Queries, Writer):
    """An open, migrated database, through which every service reads and writes."""

    def __init__(self, database: driver.Database, *, sharded: bool) -> None:
        super().__init__(database)
        self.sharded = sharded

    @classmethod
    async def open(cls, uri: str, name: str, *, migrate: bool = True) -> "Store":
        """Connect and bring the database up to date. Errors never quote the URI."""
        try:
            database = driver.connect(uri, name)
        except (PyMongoError, ValueError) as error:
            raise UnusableDatabase(_explain(error)) from None
        try:
            sharded = await _check_deployment(database)
            await prepare(database, migrate=migrate)
        except BaseException as error:
            database.client.close()
            if isinstance(error, PyMongoError):
                raise UnusableDatabase(_explain(error)) from None
            raise
        return cls(database, sharded=sharded)

    async def close(self) -> None:
        await self._running.stop()
        self.database.client.close()

    async def committed_time(self) -> Timestamp:
        """A cluster time that every write acknowledged so far is at or before."""
        return await committed_time(self.database, sharded=self.sharded)

    async def cluster_time(self) -> Timestamp:
        """MongoDB's own clock, which no position in the feed can be ahead of."""
        time: Timestamp = (await self.database.command("hello"))["$clusterTime"]["clusterTime"]
        return time


async def _check_deployment(database: driver.Database) -> bool:
    hello = await database.command("hello")
    sharded: bool = hello.get("msg") == "isdbgrid"
    if not sharded and "setName" not in hello:
        raise UnusableDatabase(
            "This MongoDB is standalone, and Reverie needs transactions and change streams: start "
            "mongod with --replSet and run rs.initiate(), or leave out --mongo-uri."
        )
    build = await database.command("buildInfo")
    if build["versionArray"][0] < OLDEST_MONGODB:
        raise UnusableDatabase(
            f"This is MongoDB {build['version']}: upgrade it to {OLDEST_MONGODB}.0 or later."
        )
    return sharded


def _explain(error: Exception) -> str:
    if isinstance(error, ConnectionFailure):
        return (
            "MongoDB cannot be reached, or has no primary: check that it is running and that "
            "--mongo-uri names its host, port and replica set."
        )
    if isinstance(error, OperationFailure):
        reason = (error.details or {}).get("codeName", error.code)
        return (
            f"MongoDB refused Reverie ({reason}): check the user and password in --mongo-uri, "
            "and that the user has the readWrite role on --database."
        )
    if isinstance(error, ConfigurationError | ValueError):
        return (
            "--mongo-uri is not a usable MongoDB URI: expected mongodb://[user:password@]host[:port]"
            " with special characters percent-encoded, or a mongodb+srv:// name that resolves."
        )
    return "--database is not a name that MongoDB accepts: use letters, digits, - and _."

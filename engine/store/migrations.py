"""Runs the migrations that bring a database up to this release's format.

The format document holds the `version`, which is raised before any data changes so that older
servers stop, and until the end the `migration`'s progress.
"""

import asyncio
import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Protocol, TypeAlias

from pymongo import UpdateOne
from pymongo.errors import OperationFailure, PyMongoError

from engine.core.errors import UnusableDatabase
from engine.core.outages import is_outage, retry_outages
from engine.records import Document
from engine.records.document import known_fields
from engine.store.abandoned import abort_abandoned
from engine.store.batching import BATCH
from engine.store.driver import MAJORITY, Database, new_session
from engine.store.layout import FORMAT, META, SCOPES
from engine.store.leases import LeaseHeld, Leases

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.25
REPORT_SECONDS = 5
_MISSING = frozenset({26, 27})
"""NamespaceNotFound and IndexNotFound."""


@dataclass(frozen=True)
class UpdateBatch:
    """One batch of a step, which is committed together with the progress that it makes."""

    last_id: Any
    read: int
    requests: list[UpdateOne] = field(default_factory=list)


class MigrationStep(Protocol):
    """A part of a migration, which works on one collection."""

    @property
    def collection(self) -> str: ...

    async def advance(self, database: Database, after: Any) -> UpdateBatch | None:
        """The batch that follows the `_id` given, or the first for None. None when done."""


@dataclass(frozen=True)
class DropIndex:
    """Drops an index by its name. To change one, drop it and declare the new one."""

    collection: str
    name: str

    async def advance(self, database: Database, after: Any) -> None:
        try:
            await database[self.collection].drop_index(self.name)
        except OperationFailure as error:
            if error.code not in _MISSING:
                raise


@dataclass(frozen=True)
class UpdateDocuments:
    """Updates each document of a collection exactly once. The feed does not carry this."""

    collection: str
    update: Callable[[Document], Document | None]
    """Gives MongoDB's update for a document, or None to leave it."""

    async def advance(self, database: Database, after: Any) -> UpdateBatch | None:
        reply = await database.command(
            "find",
            self.collection,
            filter={} if after is None else {"_id": {"$gt": after}},
            sort={"_id": 1},
            limit=BATCH,
            batchSize=BATCH,
            # One reply holds at most 16 MB, which bounds the transaction too.
            singleBatch=True,
            readConcern={"level": "majority"},
            codec_options=database.codec_options,
        )
        if not (documents := reply["cursor"]["firstBatch"]):
            return None
        requests = [
            UpdateOne({"_id": document["_id"]}, update)
            for document in documents
            if (update := self.update(document))
        ]
        return UpdateBatch(documents[-1]["_id"], len(documents), requests)


Migration: TypeAlias = Sequence[MigrationStep]


@dataclass(frozen=True)
class _Progress:
    source: int
    """The format that the running migration starts from."""
    step: int = 0
    after: Any = None
    done: int = 0


async def read_format(database: Database, newest: int) -> Document | None:
    """The format document, unless its version is above `newest`."""
    stored = await database[META].find_one(FORMAT)
    if stored and stored["version"] > newest:
        raise UnusableDatabase(
            f"The database {database.name!r} has format {stored['version']}, and this Reverie "
            f"reads up to {newest}. Upgrade Reverie; nothing was changed."
        )
    return stored


class Migrator:
    """Migrates a database under a lease, or waits while another server does."""

    def __init__(self, database: Database, migrations: Sequence[Migration]) -> None:
        self._database = database
        self._migrations = migrations
        self._version = len(migrations) + 1
        self._next_report: dict[str, float] = {}

    async def run(self) -> None:
        while progress := await retry_outages(self._progress):
            try:
                await self._migrate_or_wait(progress)
            except PyMongoError as error:
                # A conflict with a dead server's open transaction counts as an outage too.
                if not is_outage(error):
                    raise self._failure(await self._progress() or progress, error) from None
            await asyncio.sleep(POLL_SECONDS)

    async def _migrate_or_wait(self, progress: _Progress) -> None:
        try:
            async with Leases(self._database).hold("migration"):
                await self._migrate()
        except LeaseHeld:
            await self._report("Waiting for another server to migrate", progress)

    def _failure(self, progress: _Progress, error: PyMongoError) -> UnusableDatabase:
        """MongoDB's own message is left out, since it may quote a stored text."""
        details = getattr(error, "details", None) or {}
        cause = details["writeErrors"][0] if details.get("writeErrors") else details
        return UnusableDatabase(
            f"The migration from format {progress.source} failed in step {progress.step + 1} with "
            f"MongoDB's error {cause.get('code', type(error).__name__)}. The next start resumes it."
        )

    async def _progress(self) -> _Progress | None:
        """None if there is nothing to migrate."""
        stored = await read_format(self._database, self._version)
        if stored and "migration" in stored:
            return _Progress(**known_fields(_Progress, stored["migration"]))
        return (
            _Progress(stored["version"]) if stored and stored["version"] < self._version else None
        )

    async def _migrate(self) -> None:
        await abort_abandoned(self._database)
        start = asdict(_Progress(0)) | {"source": "$version"}
        await self._database[META].update_one(
            FORMAT | {"version": {"$lt": self._version}},
            [{"$set": {"version": self._version, "migration": {"$ifNull": ["$migration", start]}}}],
        )
        await self._stop_older_writers()
        while progress := await self._progress():
            await self._report("Migrating", progress)
            await self._advance(progress)
        logger.info("The database has format %d", self._version)

    async def _stop_older_writers(self) -> None:
        """Put the version on every scope's guard, after the transactions that hold one end."""
        guards = self._database[SCOPES]
        # A guard that is not yet committed cannot be read, but an index build waits for it.
        await DropIndex(SCOPES, await guards.create_index("format")).advance(self._database, None)
        older: Document = {"format": {"$not": {"$gte": self._version}}}
        query = older
        while page := await guards.find(query, ["_id"]).sort("_id").limit(BATCH).to_list(None):
            ids = [guard["_id"] for guard in page]
            await guards.update_many({"_id": {"$in": ids}}, {"$max": {"format": self._version}})
            query = older | {"_id": {"$gt": ids[-1]}}

    async def _advance(self, progress: _Progress) -> None:
        steps = self._migrations[progress.source - 1]
        if progress.step == len(steps):
            await self._commit(progress, _Progress(progress.source + 1))
            return
        step = steps[progress.step]
        if (batch := await step.advance(self._database, progress.after)) is None:
            await self._commit(progress, _Progress(progress.source, progress.step + 1))
        else:
            following = replace(progress, after=batch.last_id, done=progress.done + batch.read)
            await self._commit(progress, following, step.collection, batch.requests)

    async def _commit(
        self,
        before: _Progress,
        after: _Progress,
        collection: str = "",
        requests: Sequence[UpdateOne] = (),
    ) -> None:
        """Writes nothing if the progress has moved on, as when this server's lease ran out."""
        expected = {f"migration.{name}": value for name, value in asdict(before).items()}
        update: Document = {"$set": {"migration": asdict(after)}}
        if after.source == self._version:
            update = {"$unset": {"migration": ""}}
        session = new_session(self._database)
        try:
            session.start_transaction(write_concern=MAJORITY)
            saved = await self._database[META].update_one(
                FORMAT | {"version": self._version} | expected, update, session=session
            )
            if saved.matched_count and requests:
                await self._database[collection].bulk_write(list(requests), session=session)
            await session.commit_transaction()
        finally:
            await session.end_session()

    async def _report(self, action: str, progress: _Progress) -> None:
        steps = self._migrations[progress.source - 1]
        if time.monotonic() < self._next_report.get(action, 0) or progress.step == len(steps):
            return
        self._next_report[action] = time.monotonic() + REPORT_SECONDS
        collection = steps[progress.step].collection
        total = await self._database[collection].estimated_document_count()
        logger.info(
            "%s from format %d to %d: step %d of %d, %d of about %d documents in %s",
            *(action, progress.source, progress.source + 1, progress.step + 1, len(steps)),
            *(progress.done, total, collection),
        )

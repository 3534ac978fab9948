"""Queues LINK jobs for the memories that an earlier version linked, a few at a time."""

import asyncio
import logging

from engine.core.background import Background
from engine.jobs import Job, JobKind, Jobs
from engine.models.loader import ModelLoader
from engine.models.parser import Parser
from engine.records import Document, Memory
from engine.records.memory import LINK_VERSION
from engine.store.layout import JOBS, RELINK_AFTER, SCOPES
from engine.store.store import Store
from engine.store.transaction import Transaction

logger = logging.getLogger(__name__)

POLL_SECONDS = 2
WAIT_SECONDS = 0.1
MEMORIES_PER_JOB = 200


class Relinker:
    """Walks each scope whose guard says so. The guard keeps the place, so any server can go on."""

    def __init__(self, store: Store, jobs: Jobs, parser: ModelLoader[Parser]) -> None:
        self._store = store
        self._jobs = jobs
        self._parser = parser
        self._background = Background()
        self._has_worked = False
        self._job: Document | None = None
        """Selects the job that this server queued last."""

    def start(self) -> None:
        self._background.repeat("Relinking", self._step, POLL_SECONDS)

    async def stop(self) -> None:
        await self._background.stop()

    async def _step(self) -> bool:
        guard = await self._store[SCOPES].find_one({RELINK_AFTER: {"$gte": ""}}, ["scope"])
        if guard is None and self._has_worked:
            logger.info("The last memories that an earlier version linked are queued for linking")
        self._has_worked = guard is not None
        if guard is None or self._store.is_outdated or self._parser.model is None:
            return False
        # One job at a time, so that new memories wait for no more than that.
        if self._job and await self._store[JOBS].find_one(self._job | {"error": None}, ["_id"]):
            await asyncio.sleep(WAIT_SECONDS)
        else:
            jobs = await self._store.write(guard["scope"], self._queue_next)
            self._job = next(({"scope": job.scope, "_id": job.id} for job in jobs), None)
        return True

    async def _queue_next(self, transaction: Transaction) -> list[Job]:
        [guard] = await transaction.documents(SCOPES, {}, {RELINK_AFTER: 1})
        later: Document = {"sort_key": {"$gt": guard.get(RELINK_AFTER, "")}}
        fields = {"sort_key": 1, "link_version": 1}
        found = await transaction.documents(
            Memory.collection, later, fields, [("sort_key", 1)], MEMORIES_PER_JOB
        )
        if len(found) < MEMORIES_PER_JOB or RELINK_AFTER not in guard:
            await transaction.update(SCOPES, {}, {"$unset": {RELINK_AFTER: ""}})
        else:
            await transaction.update(SCOPES, {}, {"$set": {RELINK_AFTER: found[-1]["sort_key"]}})
        ids = [each["_id"] for each in found if each.get("link_version", 0) < LINK_VERSION]
        await transaction.release_if_empty()
        return await self._jobs.enqueue(transaction, {JobKind.LINK: ids})

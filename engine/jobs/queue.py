"""Changes to a job after the transaction that stored it.

Transactions only ever insert jobs, so these plain updates never wait on one.
"""

import asyncio
import secrets
from collections.abc import Sequence
from datetime import datetime, timedelta

from engine.core import clock
from engine.jobs.job import Job, JobKind, JobState
from engine.jobs.settings import JobSettings
from engine.records import Document
from engine.store.layout import JOBS
from engine.store.store import Store

MEMORIES_PER_CLAIM = 500
LONGEST_PAUSE_SECONDS = 600
LINGER = timedelta(milliseconds=300)
"""A new job waits this long to be grouped with later ones. Otherwise each write of a stream would
wait for the previous write's jobs to release the scope."""


class Queue:
    """Claims, renews, finishes and fails stored jobs."""

    def __init__(self, store: Store, settings: JobSettings) -> None:
        self._store = store
        self._jobs = store[JOBS]
        self._settings = settings

    def new_lease(self) -> tuple[str, datetime]:
        return secrets.token_hex(12), self._lease_end()

    async def claim(self, kind: JobKind) -> list[Job]:
        """Lease the job that is longest due, with its scope's others where they are small."""
        if self._store.is_outdated:
            return []
        due = {"kind": kind, "run_at": {"$lte": clock.now()}}
        found = await self._jobs.find(due, sort=[("run_at", 1)], limit=64).to_list(None)
        chosen = _group([Job.from_document(document) for document in found])
        if not chosen:
            return []
        age = clock.now() - chosen[0].created_at
        if timedelta() <= age < LINGER:
            await asyncio.sleep((LINGER - age).total_seconds())
            return await self.claim(kind)
        lease, until = self.new_lease()
        claimed = await self._jobs.update_many(
            due | _these(chosen),
            {
                "$set": {"state": JobState.RUNNING, "lease": lease, "run_at": until},
                "$inc": {"attempts": 1},
            },
        )
        if not claimed.modified_count:
            return await self.claim(kind)
        held = await self._jobs.find(_these(chosen) | {"lease": lease}).to_list(None)
        return [Job.from_document(document) for document in held]

    async def renew(self, jobs: Sequence[Job]) -> None:
        await self._jobs.update_many(_held(jobs), {"$set": {"run_at": self._lease_end()}})

    async def finish(self, jobs: Sequence[Job]) -> None:
        await self._jobs.delete_many(_these(jobs))

    async def release(self, jobs: Sequence[Job]) -> None:
        """Give up a lease without spending a try."""
        queued = {"state": JobState.QUEUED, "lease": None, "run_at": clock.now()}
        await self._jobs.update_many(_held(jobs), {"$set": queued, "$inc": {"attempts": -1}})

    async def fail(self, jobs: Sequence[Job], error: str) -> None:
        for job in jobs:
            outcome: Document = {"state": JobState.FAILED, "run_at": None}
            if job.attempts < self._settings.job_attempts:
                pause = self._settings.job_retry_seconds * 2 ** min(job.attempts - 1, 30)
                run_at = clock.now() + timedelta(seconds=min(pause, LONGEST_PAUSE_SECONDS))
                outcome = {"state": JobState.QUEUED, "run_at": run_at}
            await self._jobs.update_one(
                _held([job]), {"$set": outcome | {"lease": None, "error": error}}
            )

    def _lease_end(self) -> datetime:
        return clock.now() + timedelta(seconds=self._settings.job_lease_seconds)


def _group(due: list[Job]) -> list[Job]:
    """A job that has failed before runs alone, so that it cannot make others fail."""
    chosen = due[:1]
    if chosen and not chosen[0].attempts:
        room = MEMORIES_PER_CLAIM - len(chosen[0].memory_ids)
        for job in due[1:]:
            if job.scope == chosen[0].scope and not job.attempts and len(job.memory_ids) <= room:
                chosen.append(job)
                room -= len(job.memory_ids)
    return chosen


def _these(jobs: Sequence[Job]) -> Document:
    return {"scope": jobs[0].scope, "_id": {"$in": [job.id for job in jobs]}}


def _held(jobs: Sequence[Job]) -> Document:
    return _these(jobs) | {"lease": jobs[0].lease}

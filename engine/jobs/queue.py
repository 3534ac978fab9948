"""Changes to a job after the transaction that stored it.

Transactions only ever insert jobs, so these plain updates never wait on one.
"""

import asyncio
import secrets
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from engine.core import clock
from engine.core.scope import ScopeSet
from engine.jobs.job import Job, JobKind, JobState
from engine.jobs.round_robin import BY_SCOPE, RoundRobin
from engine.jobs.settings import JobSettings
from engine.jobs.steps import fills_a_step
from engine.records import Document
from engine.store.layout import JOBS
from engine.store.store import Store

MEMORIES_PER_CLAIM = 500
JOBS_PER_CLAIM = 100
LONGEST_PAUSE_SECONDS = 600
LINGER = timedelta(milliseconds=300)
"""A new job waits this long to be grouped with later ones, unless it fills a step. Otherwise each
write of a stream would wait for the previous write's jobs to release the scope."""
_BY_ID = [("_id", 1)]
_SIZE = {"$size": "$memory_ids"}


class Queue:
    """Claims, renews, finishes and fails stored jobs."""

    def __init__(self, store: Store, settings: JobSettings) -> None:
        self._store = store
        self._jobs = store[JOBS]
        self._settings = settings
        self._round_robins = {kind: RoundRobin(self._jobs, kind) for kind in JobKind}

    def new_lease(self) -> tuple[str, datetime]:
        return secrets.token_hex(12), self._lease_end()

    async def claim(self, kind: JobKind, skip: Sequence[ScopeSet] = ()) -> list[Job]:
        """Lease the next scope's job that is longest due, with its others where they are small."""
        while not self._store.is_outdated and (scope := await self._next_scope(kind, skip)):
            due = {"kind": kind, "scope": scope, "run_at": {"$lte": clock.now()}}
            found = await self._jobs.find(
                due,
                {"attempts": 1, "size": _SIZE},
                sort=[("run_at", 1)],
                limit=JOBS_PER_CLAIM,
                hint=BY_SCOPE,
            ).to_list(None)
            chosen = {"scope": scope, "_id": {"$in": _group(found)}}
            lease, until = self.new_lease()
            leased = {"state": JobState.RUNNING, "lease": lease, "run_at": until}
            await self._jobs.update_many(
                due | chosen, {"$set": leased, "$inc": {"attempts": 1}}, hint=_BY_ID
            )
            if held := await self._store.documents(JOBS, chosen | {"lease": lease}):
                return sorted(map(Job.from_document, held), key=lambda job: job.sort_key)
        return []

    async def _next_scope(self, kind: JobKind, skip: Sequence[ScopeSet]) -> str | None:
        due = {"kind": kind, "run_at": {"$lte": clock.now()}}
        fields = {"created_at": 1, "run_at": 1, "size": _SIZE}
        if (oldest := await self._jobs.find_one(due, fields, sort=[("run_at", 1)])) is None:
            return None
        age = clock.now() - oldest["created_at"]
        if timedelta() <= age < LINGER and not fills_a_step(kind, oldest["size"]):
            await asyncio.sleep((LINGER - age).total_seconds())
        due_by = max(oldest["run_at"], clock.now() - LINGER)
        return await self._round_robins[kind].next_scope(due_by, skip)

    async def renew(self, jobs: Sequence[Job]) -> None:
        await self._update(jobs, {"$set": {"run_at": self._lease_end()}})

    async def advance(self, jobs: Sequence[Job], memory_ids: list[str]) -> list[Job]:
        """Take these memories off the jobs. Returns the jobs that have more, and are still held."""
        done = set(memory_ids)
        if finished := [job for job in jobs if done.issuperset(job.memory_ids)]:
            await self._jobs.delete_many(_these(finished), hint=_BY_ID)
        left = [
            replace(job, memory_ids=rest)
            for job in jobs
            if (rest := [each for each in job.memory_ids if each not in done])
        ]
        if left and not await self._update(left, {"$pullAll": {"memory_ids": memory_ids}}):
            return []
        return left

    async def release(self, jobs: Sequence[Job]) -> None:
        """Give up a lease without spending a try. The jobs keep their place in their scope."""
        run_at = min(clock.now(), *(job.created_at for job in jobs))
        queued = {"state": JobState.QUEUED, "lease": None, "run_at": run_at}
        await self._update(jobs, {"$set": queued, "$inc": {"attempts": -1}})

    async def fail(self, jobs: Sequence[Job], error: str) -> None:
        for job in jobs:
            outcome: Document = {"state": JobState.FAILED, "run_at": None}
            if job.attempts < self._settings.job_attempts:
                pause = self._settings.job_retry_seconds * 2 ** min(job.attempts - 1, 30)
                run_at = clock.now() + timedelta(seconds=min(pause, LONGEST_PAUSE_SECONDS))
                outcome = {"state": JobState.QUEUED, "run_at": run_at}
            await self._update([job], {"$set": outcome | {"lease": None, "error": error}})

    async def _update(self, jobs: Sequence[Job], update: Document) -> int:
        """Only those that are still held. Returns how many."""
        held = _these(jobs) | {"lease": {"$in": list({job.lease for job in jobs})}}
        return (await self._jobs.update_many(held, update, hint=_BY_ID)).matched_count

    def _lease_end(self) -> datetime:
        return clock.now() + timedelta(seconds=self._settings.job_lease_seconds)


def _group(due: list[Document]) -> list[str]:
    """A job that has failed before runs alone, so that it cannot make others fail."""
    chosen = due[:1]
    if chosen and not chosen[0]["attempts"]:
        room = MEMORIES_PER_CLAIM - chosen[0]["size"]
        for job in due[1:]:
            if not job["attempts"] and job["size"] <= room:
                chosen.append(job)
                room -= job["size"]
    return [job["_id"] for job in chosen]


def _these(jobs: Sequence[Job]) -> Document:
    return {"scope": jobs[0].scope, "_id": {"$in": [job.id for job in jobs]}}

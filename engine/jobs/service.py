"""Queuing, running, listing and retrying jobs."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TypeAlias

from pymongo.errors import PyMongoError

from engine.core import clock
from engine.core.background import Background
from engine.core.errors import Unavailable
from engine.core.limits import Limits
from engine.core.rights import Rights
from engine.core.scope import Reach
from engine.jobs.backlog import Backlog
from engine.jobs.job import Job, JobKind, JobState
from engine.jobs.queue import Queue
from engine.jobs.runner import Ready, Run, Runner
from engine.jobs.settings import JobSettings
from engine.jobs.worker import Worker
from engine.records import Document, new_id
from engine.store.layout import JOBS
from engine.store.paging import ListQuery, Page, PageRequest
from engine.store.store import Store
from engine.store.transaction import Transaction

Work: TypeAlias = Mapping[JobKind, Sequence[str]]
"""The memories that each kind of job is to run on."""

POLL_SECONDS = 0.5


class Jobs:
    """Stores jobs in a write's transaction, and runs a worker for each kind."""

    def __init__(self, store: Store, limits: Limits, settings: JobSettings) -> None:
        self._store = store
        self._limits = limits
        self._settings = settings
        self._queue = Queue(store, settings)
        self._workers: dict[JobKind, Worker] = {}
        self._background = Background()
        self._backlog = Backlog(store, settings.max_backlog)

    def handle(self, kind: JobKind, run: Run, ready: Ready | None = None) -> None:
        """Have `run(scope, memory_ids)` do each step of this kind. It must be safe to repeat.

        While `ready()` is false, jobs stay queued and spend no tries.
        """
        runner = Runner(kind, run, ready, self._store, self._queue, self._settings)
        worker = self._workers[kind] = Worker(runner, self._queue, self._background)
        self._background.repeat(f"The {kind} worker", worker.run_next, POLL_SECONDS, worker.wake)

    async def stop(self) -> None:
        await self._background.stop()

    def on_commit(self, collection: str, document: Document) -> None:
        """Start a job that this server has just stored, or wake the worker that will claim it."""
        if collection != JOBS or (worker := self._workers.get(document["kind"])) is None:
            return
        job = Job.from_document(document)
        self._backlog.add(job)
        if job.lease is None:
            worker.wake.set()
        else:
            worker.start(job)

    async def refusal(self, scope: str, *, wait: bool = False) -> Unavailable | None:
        """The error for a write that would queue jobs now, if its tenant has too many waiting.

        A caller that waits for its jobs has twice the room, so that an import cannot shut it out.
        Work that has no model does not count, since the server is of use without one.
        """
        limit = self._settings.max_backlog * (2 if wait else 1)
        for kind, size in (await self._backlog.of(scope)).items():
            if size >= limit and await self._workers[kind].runner.is_ready():
                return Unavailable(
                    f"at least {limit} memories under this top-level scope are waiting for their "
                    "jobs, so nothing was written; try again shortly, or raise --max-backlog"
                )
        return None

    async def enqueue(
        self, transaction: Transaction, work: Work, *, at_once: bool = False
    ) -> list[Job]:
        """Store a job for each kind that has memory ids.

        With `at_once`, this server takes the lease now and starts when the transaction commits.
        """
        return (await self.enqueue_each(transaction, [(work, at_once)]))[0]

    async def enqueue_each(
        self, transaction: Transaction, writes: Sequence[tuple[Work, bool]]
    ) -> list[list[Job]]:
        """Like `enqueue` for each pair of `work` and `at_once`, in one command."""
        jobs = [
            [self._new_job(transaction, kind, ids, at_once) for kind, ids in work.items() if ids]
            for work, at_once in writes
        ]
        if documents := [job.to_document() for each in jobs for job in each]:
            await transaction.insert_documents(JOBS, documents)
        return jobs

    def _new_job(
        self, transaction: Transaction, kind: JobKind, memory_ids: Sequence[str], at_once: bool
    ) -> Job:
        job_id = new_id("job")
        job = Job(
            id=job_id,
            scope=transaction.scope,
            sort_key=transaction.next_arrival(job_id),
            kind=kind,
            memory_ids=list(memory_ids),
            created_at=transaction.now,
            run_at=clock.now(),
        )
        if at_once and kind in self._workers:
            job.lease, job.run_at = self._queue.new_lease()
            job.state, job.attempts = JobState.RUNNING, 1
        return job

    async def wait_for(self, jobs: Sequence[Job], scope: str, earlier_ids: Sequence[str]) -> None:
        """Wait for jobs begun `at_once`, and for any still open on memories stored earlier.

        The wait ends when the work has been tried, whether or not it succeeded, and well
        before the operation's deadline.
        """
        with suppress(TimeoutError, PyMongoError):
            async with asyncio.timeout(self._limits.max_operation_seconds * 2 / 3):
                for job in jobs:
                    if worker := self._workers.get(job.kind):
                        await worker.wait_for(job)
                # Polled, since another server may hold them.
                while earlier_ids and await self._is_pending(scope, earlier_ids):  # noqa: ASYNC110
                    await asyncio.sleep(0.05)

    async def page(
        self,
        rights: Rights,
        scope: Sequence[str],
        reach: Reach,
        state: JobState | None,
        request: PageRequest,
    ) -> Page[Job]:
        query = rights.readable(scope, reach).query() | ({"state": state} if state else {})
        return await self._store.page_of(ListQuery(JOBS, query), request, Job.from_document)

    async def retry(
        self, rights: Rights, scope: Sequence[str], reach: Reach, ids: Sequence[str] | None
    ) -> int:
        query = rights.writable_set(scope, reach).query() | {"state": JobState.FAILED}
        if ids is not None:
            self._limits.check_batch("ids", ids)
            query["_id"] = {"$in": list(ids)}
        fresh = {"state": JobState.QUEUED, "attempts": 0, "run_at": clock.now()}
        result = await self._store[JOBS].update_many(query, {"$set": fresh})
        for worker in self._workers.values():
            worker.wake.set()
        return result.modified_count

    async def discard(self, scope: str, before: str) -> None:
        """Drop the jobs of a scope that was emptied at the arrival `before`."""
        await self._store[JOBS].delete_many({"scope": scope, "sort_key": {"$lt": before}})

    async def _is_pending(self, scope: str, memory_ids: Sequence[str]) -> bool:
        untried: Document = {"scope": scope, "memory_ids": {"$in": list(memory_ids)}, "error": None}
        for kind in await self._store[JOBS].distinct("kind", untried):
            # An LLM is never waited for.
            worker = None if kind == JobKind.OBSERVE else self._workers.get(kind)
            if worker and await worker.runner.is_ready():
                return True
        return False

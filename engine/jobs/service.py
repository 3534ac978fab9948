"""Queuing, running, listing and retrying jobs."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress

from pymongo.errors import PyMongoError

from engine.core import clock
from engine.core.background import Background
from engine.core.limits import Limits
from engine.core.rights import Rights
from engine.core.scope import Reach
from engine.jobs.job import Job, JobKind, JobState
from engine.jobs.queue import Queue
from engine.jobs.settings import JobSettings
from engine.jobs.worker import Ready, Run, Worker
from engine.records import Document, new_id
from engine.store.layout import JOBS
from engine.store.paging import Page, PageRequest
from engine.store.store import Store
from engine.store.transaction import Transaction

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
        self._started: dict[str, asyncio.Task[None]] = {}

    def handle(self, kind: JobKind, run: Run, ready: Ready | None = None) -> None:
        """Have `run(scope, memory_ids)` do this kind of job. It must be safe to repeat.

        While `ready()` is false, jobs stay queued and spend no tries.
        """
        worker = self._workers[kind] = Worker(kind, run, ready, self._queue, self._settings)
        self._background.repeat(f"The {kind} worker", worker.run_next, POLL_SECONDS, worker.wake)

    async def stop(self) -> None:
        await self._background.stop()

    def on_commit(self, collection: str, document: Document) -> None:
        """Start a job that this server has just stored, or wake the worker that will claim it."""
        if collection != JOBS or (worker := self._workers.get(document["kind"])) is None:
            return
        job = Job.from_document(document)
        if job.lease is None:
            worker.wake.set()
        else:
            task = self._started[job.id] = self._background.spawn(worker.perform([job]))
            task.add_done_callback(lambda _: self._started.pop(job.id))

    async def enqueue(
        self,
        transaction: Transaction,
        work: Mapping[JobKind, Sequence[str]],
        *,
        at_once: bool = False,
    ) -> list[Job]:
        """Store a job for each kind that has memory ids.

        With `at_once`, this server takes the lease now and starts when the transaction commits.
        """
        if not any(work.values()):
            return []
        jobs = []
        for kind in filter(work.get, work):
            job_id = new_id("job")
            job = Job(
                id=job_id,
                scope=transaction.scope,
                sort_key=transaction.next_arrival(job_id),
                kind=kind,
                memory_ids=list(work[kind]),
                created_at=transaction.now,
                run_at=clock.now(),
            )
            if at_once and kind in self._workers:
                job.lease, job.run_at = self._queue.new_lease()
                job.state, job.attempts = JobState.RUNNING, 1
            jobs.append(job)
        await transaction.insert_documents(JOBS, [job.to_document() for job in jobs])
        return jobs

    async def wait_for(self, jobs: Sequence[Job], scope: str, earlier_ids: Sequence[str]) -> None:
        """Wait for jobs begun `at_once`, and for any still open on memories stored earlier.

        The wait ends when the work has been tried, whether or not it succeeded, and well
        before the operation's deadline.
        """
        with suppress(TimeoutError, PyMongoError):
            async with asyncio.timeout(self._limits.max_operation_seconds * 2 / 3):
                if tasks := [self._started[job.id] for job in jobs if job.id in self._started]:
                    await asyncio.wait(tasks)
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
        found = await self._store.aggregate(JOBS, request.stages(query))
        return Page.cut([Job.from_document(document) for document in found], request)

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
            if worker and (worker.ready is None or await worker.ready()):
                return True
        return False

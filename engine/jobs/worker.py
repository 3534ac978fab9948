"""Runs the jobs of one kind."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TypeAlias

from pymongo.errors import PyMongoError

from engine.core.errors import ReverieError
from engine.core.outages import is_outage
from engine.jobs.job import Job, JobKind
from engine.jobs.queue import Queue
from engine.jobs.settings import JobSettings
from engine.store.writer import FormatTooNew

Run: TypeAlias = Callable[[str, list[str]], Awaitable[None]]
Ready: TypeAlias = Callable[[], Awaitable[bool]]
logger = logging.getLogger(__name__)


@dataclass
class Worker:
    """Claims and runs the jobs of one kind, renewing their lease meanwhile."""

    kind: JobKind
    run: Run
    ready: Ready | None
    queue: Queue
    settings: JobSettings
    wake: asyncio.Event = field(default_factory=asyncio.Event)

    async def run_next(self) -> bool:
        if self.ready and not await self.ready():
            return False
        jobs = await self.queue.claim(self.kind)
        if jobs and jobs[0].attempts > self.settings.job_attempts:
            await self.queue.fail(jobs, "every attempt ended with its server stopping")
        elif jobs:
            await self.perform(jobs)
        return bool(jobs)

    async def perform(self, jobs: Sequence[Job]) -> None:
        """Run leased jobs of one scope. After an outage their lease ends and they run again."""
        heartbeat = asyncio.create_task(self._keep_lease(jobs))
        try:
            with suppress(PyMongoError):
                await self._run_and_record(jobs)
        finally:
            heartbeat.cancel()

    async def _run_and_record(self, jobs: Sequence[Job]) -> None:
        memory_ids = list(dict.fromkeys(each for job in jobs for each in job.memory_ids))
        try:
            if self.ready and not await self.ready():
                return await self.queue.release(jobs)
            await self.run(jobs[0].scope, memory_ids)
        except asyncio.CancelledError:
            with suppress(PyMongoError, TimeoutError):
                await asyncio.wait_for(self.queue.release(jobs), 1)
            raise
        except Exception as error:
            # Neither is the job's fault, so it spends no try.
            if isinstance(error, PyMongoError | FormatTooNew) and is_outage(error):
                return await self.queue.release(jobs)
            logger.warning("Job %s (%s) failed", jobs[0].id, self.kind, exc_info=True)
            # Other exceptions may quote a memory's text.
            reason = str(error) if isinstance(error, ReverieError) else type(error).__name__
            await self.queue.fail(jobs, reason)
        else:
            await self.queue.finish(jobs)

    async def _keep_lease(self, jobs: Sequence[Job]) -> None:
        while True:
            await asyncio.sleep(self.settings.job_lease_seconds / 3)
            with suppress(PyMongoError):
                await self.queue.renew(jobs)

"""Decides when the jobs of one kind run."""

import asyncio
from collections import Counter
from collections.abc import Sequence

from engine.core.background import Background
from engine.core.scope import ScopeSet
from engine.jobs.job import Job
from engine.jobs.queue import Queue
from engine.jobs.runner import Runner
from engine.jobs.steps import STEP_SIZES
from engine.jobs.tenants import tenant_of

TURN_SECONDS = 0.5
"""A scope's turn ends with the first step that ends after this."""
OVERRUN_SECONDS = 2
"""One huge memory is one step, so after this long the next turn begins beside it."""
MOST_TURNS = 8
MOST_TURNS_PER_TENANT = 2
GATHER_SECONDS = 0.25
"""How long jobs that callers wait for gather behind their scope's previous ones."""


class Worker:
    """Gives scopes turns at the queued jobs, and starts those that callers wait for."""

    def __init__(self, runner: Runner, queue: Queue, background: Background) -> None:
        self.runner = runner
        self.wake = asyncio.Event()
        self._queue = queue
        self._background = background
        self._turns: dict[str, asyncio.Task[None]] = {}
        self._gathered: dict[str, list[Job]] = {}
        self._latest: dict[str, asyncio.Task[None]] = {}
        self._tried: dict[str, asyncio.Event] = {}

    async def run_next(self) -> bool:
        if len(self._turns) >= MOST_TURNS or not await self.runner.is_ready():
            return False
        if not (jobs := await self._queue.claim(self.runner.kind, self._busy())):
            return False
        turn = self._turns[jobs[0].scope] = self._background.spawn(self._take_turn(jobs))
        await asyncio.wait(
            [turn], timeout=OVERRUN_SECONDS if self.runner.kind in STEP_SIZES else None
        )
        return True

    def start(self, job: Job) -> None:
        """Run a job that is already leased, with any others of its scope that come meanwhile."""
        self._tried[job.id] = asyncio.Event()
        if job.scope not in self._gathered:
            self._gathered[job.scope] = []
            run = self._run_gathered(job.scope, self._latest.get(job.scope))
            self._latest[job.scope] = self._background.spawn(run)
        self._gathered[job.scope].append(job)

    async def wait_for(self, job: Job) -> None:
        """Until a job that was given to `start` has been tried."""
        if tried := self._tried.get(job.id):
            await tried.wait()

    def _busy(self) -> list[ScopeSet]:
        turns = Counter(map(tenant_of, self._turns))
        tenants = [each for each in turns if turns[each] >= MOST_TURNS_PER_TENANT]
        return [
            *(ScopeSet((scope,)) for scope in self._turns),
            *(ScopeSet((tenant,), descendants=True) for tenant in tenants),
        ]

    async def _take_turn(self, jobs: Sequence[Job]) -> None:
        try:
            await self.runner.perform(jobs, seconds=TURN_SECONDS)
        finally:
            del self._turns[jobs[0].scope]
            self.wake.set()

    async def _run_gathered(self, scope: str, previous: asyncio.Task[None] | None) -> None:
        jobs = self._gathered[scope]
        try:
            try:
                if previous:
                    await asyncio.wait([previous], timeout=GATHER_SECONDS)
            except asyncio.CancelledError:
                await self.runner.release_on_exit(jobs)
                raise
            finally:
                del self._gathered[scope]
            jobs.sort(key=lambda job: len(job.memory_ids))
            await self.runner.perform(jobs, on_finished=self._mark_tried)
        finally:
            self._mark_tried(jobs)
            if self._latest.get(scope) is asyncio.current_task():
                del self._latest[scope]

    def _mark_tried(self, jobs: Sequence[Job]) -> None:
        for job in jobs:
            if tried := self._tried.pop(job.id, None):
                tried.set()

import asyncio
from collections import Counter
from collections.abc import AsyncGenerator, AsyncIterable, Iterable, Sequence
from contextlib import aclosing, suppress
from dataclasses import dataclass, replace
from hashlib import blake2b
from tempfile import TemporaryFile
from typing import IO

from engine.core import scope as scopes
from engine.core.errors import LimitExceeded
from engine.core.limits import Limits
from engine.core.rights import Rights, Role
from engine.core.settings import check_all_positive, setting
from engine.core.threads import sharing_the_gil
from engine.jobs import Jobs
from engine.store.store import Store
from engine.transfer.kept_ids import may_keep_ids
from engine.transfer.plan import ImportPlan, highest_limits
from engine.transfer.restore import LineOutcome, ScopeRestore

AT_ONCE = 3
"""Each import holds an entry for every line in memory, so further ones wait."""
VECTOR_SECONDS = 30


@dataclass(frozen=True)
class ImportSettings:
    """Limits on the size of an export that is imported."""

    max_import_bytes: int = setting(2**30, "Size of an export that is imported.")
    max_import_lines: int = setting(1_000_000, "Lines in an export that is imported.")

    def __post_init__(self) -> None:
        check_all_positive(self)


@dataclass(frozen=True)
class ImportReport:
    """Tells the caller how many of an import's lines are done, and what became of them."""

    scope: list[str]
    total: int
    outcomes: Counter[LineOutcome]
    has_new_ids: bool = False
    finished: bool = False


class Imports:
    """Receives an export file, checks all of it, and then restores it scope by scope."""

    def __init__(self, store: Store, jobs: Jobs, limits: Limits, settings: ImportSettings) -> None:
        self._store = store
        self._jobs = jobs
        self._limits = limits
        self._settings = settings
        self._slots = asyncio.Semaphore(AT_ONCE)

    async def receive(
        self, rights: Rights, scope: Sequence[str] | None, chunks: AsyncIterable[bytes]
    ) -> IO[bytes]:
        """The upload, in a file that has no name and goes when it is closed."""
        rights.require(Role.WRITE)
        if scope is not None:
            rights.writable(scope)
        file = TemporaryFile()  # noqa: SIM115
        try:
            async for chunk in chunks:
                if file.tell() + len(chunk) > (most := self._settings.max_import_bytes):
                    raise LimitExceeded(
                        f"the export is larger than {most} bytes; raise --max-import-bytes"
                    )
                file.write(chunk)
        except BaseException:
            file.close()
            raise
        return file

    async def restore(
        self, rights: Rights, scope: Sequence[str] | None, file: IO[bytes]
    ) -> AsyncGenerator[ImportReport]:
        """With no scope, it goes where it came from. Nothing is written before the first report."""
        async with self._slots:
            # Whoever sets the server's limits can restore what was stored under others.
            is_operator = rights.role is Role.ADMIN and rights.owns(scopes.ROOT)
            limits = highest_limits(self._limits) if is_operator else self._limits
            plan = ImportPlan(file, scope, limits)
            with sharing_the_gil():
                await asyncio.to_thread(plan.check, self._settings.max_import_lines)
            rights.writable(plan.target)
            restores: dict[str, ScopeRestore] = {}
            for number, scope_lines in enumerate(plan.by_scope):
                restores[scope_lines.scope] = ScopeRestore(
                    self._store, self._jobs, rights, plan, scope_lines, number, restores
                )
                await restores[scope_lines.scope].prepare()
            # One that has begun may finish, however many jobs it has queued.
            if not any(each.has_begun for each in restores.values()):
                for each in restores:
                    if refusal := await self._jobs.refusal(each):
                        raise refusal
            total = sum(len(each.entries) for each in plan.by_scope)
            report = ImportReport(plan.target, total, Counter())
            yield report

            keep_ids = bool(restores) and await may_keep_ids(self._store, rights, _digest(plan))
            for restore in restores.values():
                async with aclosing(restore.run(keep_ids=keep_ids)) as batches:
                    async for outcomes in batches:
                        report = replace(
                            report,
                            outcomes=report.outcomes + outcomes,
                            has_new_ids=report.has_new_ids or restore.ids.secret is not None,
                        )
                        yield report
            await self._wait_for_vectors(restores.values())
            yield replace(report, finished=True)

    async def _wait_for_vectors(self, restores: Iterable[ScopeRestore]) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(VECTOR_SECONDS):
                for restore in restores:
                    await self._jobs.wait_for([], restore.scope_lines.scope, restore.awaits_vectors)


def _digest(plan: ImportPlan) -> str:
    parts = [scopes.encode(plan.target), *(each.digest.hexdigest() for each in plan.by_scope)]
    return blake2b("".join(parts).encode(), digest_size=16).hexdigest()

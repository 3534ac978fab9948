"""Standing questions, asked again only when their answer may have changed."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import suppress
from dataclasses import dataclass, field

from engine.core import clock
from engine.core.outages import is_outage
from engine.core.scope import ScopeSet, lineage
from engine.recall.index.columns import NEVER, milliseconds
from engine.recall.results import Recalled, RecallRequest
from engine.recall.search import Memo, Search

# Counted from the first change, so that a steady flow of writes cannot hold the answer back.
DEBOUNCE_SECONDS = 0.15
RETRY_SECONDS = 1
# So that a write under thousands of standing questions leaves room for other requests.
RUNS_AT_ONCE = 4


@dataclass(eq=False, slots=True)
class _Standing:
    scope_set: ScopeSet
    stirred: asyncio.Event = field(default_factory=asyncio.Event)


class Live:
    def __init__(self, search: Search) -> None:
        self._search = search
        self._by_scope: dict[str, set[_Standing]] = {}
        self._turns = asyncio.Semaphore(RUNS_AT_ONCE)

    @property
    def subscribers(self) -> int:
        return len(set().union(*self._by_scope.values()))

    def stir(self, scope: str) -> None:
        for each in lineage(scope):
            for standing in self._by_scope.get(each, ()):
                if scope in standing.scope_set:
                    standing.stirred.set()

    def stir_all(self) -> None:
        for scope in self._by_scope:
            self.stir(scope)

    async def follow(self, scope_set: ScopeSet, request: RecallRequest) -> AsyncGenerator[Recalled]:
        standing = _Standing(scope_set)
        for scope in scope_set.scopes:
            self._by_scope.setdefault(scope, set()).add(standing)
        try:
            memo: Memo = {}
            sent = None
            while True:
                standing.stirred.clear()
                try:
                    recalled, boundary = await self._run(scope_set, request, memo)
                except Exception as error:
                    if not is_outage(error):
                        raise
                    await asyncio.sleep(RETRY_SECONDS)
                    continue
                shown = [(h.memory.id, h.memory.revision, hash(h.excerpt)) for h in recalled.hits]
                if shown != sent:
                    sent = shown
                    yield recalled
                await _wait(standing.stirred, boundary)
        finally:
            for scope in scope_set.scopes:
                self._by_scope[scope].remove(standing)
                if not self._by_scope[scope]:
                    del self._by_scope[scope]

    async def _run(
        self, scope_set: ScopeSet, request: RecallRequest, memo: Memo
    ) -> tuple[Recalled, int]:
        """The hits, and when time alone may next change them."""
        began = milliseconds(clock.now())
        # Outside the turn, so that one cold scope does not hold up the others' answers.
        indexes = await self._search.catalog.open(scope_set)
        async with self._turns:
            recalled = await self._search.run(scope_set, request, memo)
        boundary = min((index.next_boundary(began) for index in indexes), default=NEVER)
        return recalled, boundary


async def _wait(stirred: asyncio.Event, boundary: int) -> None:
    seconds = None if boundary == NEVER else (boundary - milliseconds(clock.now())) / 1000
    with suppress(TimeoutError):
        # A day at most, as event loops cannot time the year 9999.
        async with asyncio.timeout(None if seconds is None else min(seconds, 86_400)):
            await stirred.wait()
    await asyncio.sleep(DEBOUNCE_SECONDS)

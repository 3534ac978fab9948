"""Live recalls: queries that stay open, and run again only when their hits may have changed."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import ExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field, replace
from weakref import WeakValueDictionary

from engine.core import clock
from engine.core.foreground import foreground
from engine.core.limits import Limits
from engine.core.outages import is_outage
from engine.core.rights import Rights
from engine.core.scope import ROOT, Reach, ScopeSet, lineage
from engine.memories import Memories
from engine.recall.index.columns import NEVER, milliseconds
from engine.recall.results import Hit, Recalled, RecallRequest
from engine.recall.search import EmbeddingCache, Search
from engine.records import Document, Entity, Episode, Memory, Relation
from engine.store.layout import SCOPE_SETTINGS, VECTORS

# Counted from the first change, so that a steady flow of writes cannot hold the answer back.
DEBOUNCE_SECONDS = 0.15
RETRY_SECONDS = 1
# Runs take turns, so that a write under thousands of live recalls leaves room for other requests.
# One that outlasts its turn, as by waiting for a remote model, goes on beside the next few.
TURN_SECONDS = 0.25
RUNS_AT_ONCE = 4

_AFFECTS_HITS = {
    VECTORS,
    SCOPE_SETTINGS,
    *(cls.collection for cls in (Memory, Entity, Relation, Episode)),
}


@dataclass(eq=False, slots=True)
class _Subscription:
    scope_set: ScopeSet
    stale: asyncio.Event = field(default_factory=asyncio.Event)


class LiveRecalls:
    """Serves `liveRecall`. It listens to commits and to the feed to learn which hits are stale."""

    def __init__(self, memories: Memories, search: Search, limits: Limits) -> None:
        self._memories = memories
        self._search = search
        self._limits = limits
        self._by_scope: dict[str, set[_Subscription]] = {}
        self._runs = asyncio.Semaphore(RUNS_AT_ONCE)
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    @property
    def subscribers(self) -> int:
        return len(set().union(*self._by_scope.values()))

    def on_document(self, collection: str, document: Document) -> None:
        if collection not in _AFFECTS_HITS:
            return
        for scope in lineage(document["scope"]):
            for subscription in self._by_scope.get(scope, ()):
                if document["scope"] in subscription.scope_set:
                    subscription.stale.set()
        if collection == SCOPE_SETTINGS:
            self._mark_stale_from(document["scope"])

    def on_reset(self) -> None:
        self._mark_stale_from(ROOT)

    def _mark_stale_from(self, top: str) -> None:
        for scope, subscriptions in self._by_scope.items():
            if scope.startswith(top):
                for subscription in subscriptions:
                    subscription.stale.set()

    async def follow(
        self, rights: Rights, scope: Sequence[str], reach: Reach, request: RecallRequest
    ) -> AsyncGenerator[Recalled]:
        """The hits now, and again whenever they differ."""
        request = replace(request, filter=await self._memories.resolve(rights, request.filter))
        scope_set = rights.readable(scope, reach)
        request.check(self._limits)
        subscription = _Subscription(scope_set)
        for each in scope_set.scopes:
            self._by_scope.setdefault(each, set()).add(subscription)
        try:
            embeddings: EmbeddingCache = {}
            sent = None
            while True:
                subscription.stale.clear()
                try:
                    recalled, boundary = await self._run(scope_set, request, embeddings)
                except Exception as error:
                    if not is_outage(error):
                        raise
                    await asyncio.sleep(RETRY_SECONDS)
                    continue
                shown = [_shown(hit) for hit in recalled.hits]
                if shown != sent:
                    sent = shown
                    yield recalled
                await _wait(subscription.stale, boundary)
        finally:
            for each in scope_set.scopes:
                self._by_scope[each].remove(subscription)
                if not self._by_scope[each]:
                    del self._by_scope[each]

    async def _run(
        self, scope_set: ScopeSet, request: RecallRequest, embeddings: EmbeddingCache
    ) -> tuple[Recalled, int]:
        """The hits, and when time alone may next change them."""
        began = milliseconds(clock.now())
        # Load before its turn, so that one cold scope does not hold up the others.
        indexes = await self._search.indexes.open(scope_set)
        async with self._turn(scope_set.scopes[-1]):
            recalled = await self._search.run(scope_set, request, embeddings)
        boundary = min((index.next_boundary(began) for index in indexes), default=NEVER)
        return recalled, boundary

    @asynccontextmanager
    async def _turn(self, scope: str) -> AsyncIterator[None]:
        """It queues at each scope up to the root, so sibling scopes alternate however busy."""
        with ExitStack() as held:
            for each in reversed(lineage(scope)):
                lock = self._turns.setdefault(each, asyncio.Lock())
                await lock.acquire()
                held.callback(lock.release)
            await foreground.wait()
            async with self._runs:
                ending = asyncio.get_running_loop().call_later(TURN_SECONDS, held.close)
                held.callback(ending.cancel)
                yield


def _shown(hit: Hit) -> tuple[object, ...]:
    later = hit.superseded_by
    return (
        hit.memory.id,
        hit.memory.revision,
        hash(hit.excerpt),
        later and (later.id, later.revision),
    )


async def _wait(stale: asyncio.Event, boundary: int) -> None:
    seconds = None if boundary == NEVER else (boundary - milliseconds(clock.now())) / 1000
    with suppress(TimeoutError):
        # A day at most, as event loops cannot time the year 9999.
        async with asyncio.timeout(None if seconds is None else min(seconds, 86_400)):
            await stale.wait()
    await asyncio.sleep(DEBOUNCE_SECONDS)

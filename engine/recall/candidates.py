"""The part of a recall that reads the indexes: its candidates, scored."""

import asyncio
from collections.abc import AsyncIterator, Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from typing import TypeVar

import numpy as np

from engine.recall.index.postings import Rows
from engine.recall.index.scope_index import ScopeIndex
from engine.recall.ranking.corpus import LARGE, Corpus
from engine.recall.ranking.meaning import QueryVectors
from engine.recall.ranking.query import ParsedQuery
from engine.recall.ranking.shortlist import SHORTLIST_SIZE, FirstPass, Shortlist, shortlist
from engine.recall.ranking.weights import Scores, rank
from engine.recall.results import RecallRequest
from engine.recall.unindexed import UnindexedFilter
from engine.recall.updates.similar import Similar, find_similar

T = TypeVar("T")

MAX_LISTED = 1000
# How many of the best are tested against a filter, at first and then if too few passed.
TESTED = 300, 1500
MIN_PASSING = 30

# Not asyncio's own threads, which the short work of every request needs.
_SEARCHES = ThreadPoolExecutor(4, "index-search")


@dataclass(frozen=True, slots=True)
class Candidates:
    """What a search of `passages` rows found. It stays valid when the indexes change."""

    passages: int
    found: Shortlist | None = None
    scores: Scores | None = None
    similar: Similar = field(default_factory=Similar)


@dataclass(frozen=True, kw_only=True)
class IndexSearch:
    """One query, and the indexes to search for it."""

    indexes: Sequence[ScopeIndex]
    above: int
    """How many of them are of scopes above the one that is asked."""
    request: RecallRequest
    query: ParsedQuery
    meaning: QueryVectors | None
    background: float
    now: datetime

    async def run(self, unindexed: UnindexedFilter | None) -> Candidates:
        """A filter's matches are listed first if they are few. Otherwise the best are tested."""
        only = None
        if unindexed and len(only := await unindexed.matching(MAX_LISTED + 1)) > MAX_LISTED:
            if candidates := await self._test_the_best(unindexed):
                return candidates
            only = await unindexed.matching()
        if self._rows < LARGE:
            return self._search(only)
        async with self._unchanging():
            return await self._compute(partial(self._search, only))

    @property
    def _rows(self) -> int:
        return sum(index.size for index in self.indexes)

    @property
    def _shortlist_size(self) -> int:
        return max(SHORTLIST_SIZE, 2 * self.request.first)

    @asynccontextmanager
    async def _unchanging(self) -> AsyncIterator[None]:
        """A scope's own searches take turns, so that it cannot take every thread."""
        async with AsyncExitStack() as locks:
            for index in reversed(self.indexes[self.above :]):
                await locks.enter_async_context(index.lock.exclusive())
            # Last, so that none is held while this waits: other tenants search them too.
            for index in reversed(self.indexes[: self.above]):
                await locks.enter_async_context(index.lock.shared())
            yield

    def _search(self, only: Collection[str] | None) -> Candidates:
        corpus = Corpus(self.indexes, self.request.filter, self.now, only, self.above)
        found = shortlist(corpus, self.query, self.meaning, self._shortlist_size)
        return self._scored(corpus, found)

    async def _test_the_best(self, unindexed: UnindexedFilter) -> Candidates | None:
        """None if too few of them pass, or the query needs the last session among all that do."""
        if self.query.asks_last_session:
            return None
        async with self._unchanging():
            corpus = Corpus(self.indexes, self.request.filter, self.now, None, self.above)
            if not corpus.count:
                return Candidates(0)
            first_pass = await self._compute(lambda: FirstPass(corpus, self.query, self.meaning))
            tested: set[str] = set()
            passing: set[str] = set()
            for count in TESTED:
                ids = corpus.memory_ids(rows := first_pass.best(count))
                passing |= await unindexed.matching_among([i for i in ids if i not in tested])
                tested.update(ids)
                if len(passing) >= max(MIN_PASSING, 2 * self.request.first) or len(rows) < count:
                    passes = np.array([each in passing for each in ids], np.bool_)
                    corpus.disallow(rows[~passes])
                    score = partial(self._scored_among, corpus, first_pass, rows[passes])
                    return await self._compute(score)
        return None

    async def _compute(self, work: Callable[[], T]) -> T:
        if self._rows < LARGE:
            return work()
        running = asyncio.wrap_future(_SEARCHES.submit(work))
        try:
            return await asyncio.shield(running)
        except asyncio.CancelledError:
            # A thread cannot be stopped, and the indexes must stay locked while it reads them.
            await asyncio.wait([running])
            raise

    def _scored_among(self, corpus: Corpus, first_pass: FirstPass, rows: Rows) -> Candidates:
        rows = first_pass.best_among(rows, self._shortlist_size)
        return self._scored(corpus, first_pass.shortlist(rows) if len(rows) else None)

    def _scored(self, corpus: Corpus, found: Shortlist | None) -> Candidates:
        if found is None:
            return Candidates(corpus.count)
        scores = rank(found)
        ranked = found.rows[scores.best_first()]
        similar = find_similar(corpus, ranked, self.meaning, self.background)
        return Candidates(corpus.count, found, scores, similar)

"""One recall, from its query to hits that MongoDB has confirmed."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from engine.core import clock
from engine.core.scope import ScopeSet
from engine.language.terms import Analyzer
from engine.models.embedder import Embedder, Embedding, unit
from engine.models.errors import ModelFailure
from engine.models.loader import ModelLoader, ModelState
from engine.models.rerankers import Reranker
from engine.models.updates.model import UpdateModel
from engine.recall import stored_vectors
from engine.recall.asked_time import today_and_zone
from engine.recall.candidates import IndexSearch
from engine.recall.hits import HitSet
from engine.recall.index.cache import IndexCache
from engine.recall.ranking import late_interaction
from engine.recall.ranking.lexical import Features
from engine.recall.ranking.meaning import QueryVectors
from engine.recall.ranking.query import ParsedQuery, parse_query
from engine.recall.ranking.shortlist import Shortlist
from engine.recall.ranking.weights import rank
from engine.recall.results import (
    Hit,
    Lane,
    Recalled,
    RecallMode,
    RecallReport,
    RecallRequest,
    Stopwatch,
)
from engine.recall.unindexed import UnindexedFilter
from engine.recall.updates.lexicon import ENGLISH
from engine.recall.updates.question import read_question
from engine.recall.updates.service import apply_updates
from engine.recall.updates.walk import Walk
from engine.store.layout import VECTORS
from engine.store.store import Store

EmbeddingCache: TypeAlias = dict[str, Embedding]
"""The embeddings of one live query, by wording."""

# A cached model loads well within this, so a new server's first answers are as good as any.
LOADING_SECONDS = 10
# Read more than were asked for: signals from the memory itself can still reorder them.
SPARE_HITS = 6
# So that asking for one hit gives the same first hit as asking for ten.
MIN_READ = 16
RERANKED = 30
RERANKER_WEIGHT = 0.2


@dataclass(frozen=True, slots=True)
class _Embedded:
    embedder: Embedder
    variants: list[Embedding]
    hypothetical: list[Embedding]

    def meaning(self, query: ParsedQuery) -> QueryVectors:
        vectors = [each.vector for each in self.variants]
        for answer in self.hypothetical:
            vectors = [unit(vector + answer.vector) for vector in vectors]
        return QueryVectors.of(self.embedder, query, vectors)


@dataclass(frozen=True)
class Search:
    """Ranks the passages of some scopes for a query. It checks no rights."""

    store: Store
    indexes: IndexCache
    embedder: ModelLoader[Embedder]
    reranker: ModelLoader[Reranker] | None
    update_model: ModelLoader[UpdateModel] | None

    async def run(
        self, scope_set: ScopeSet, request: RecallRequest, cache: EmbeddingCache | None = None
    ) -> Recalled:
        report = RecallReport()
        watch = Stopwatch(report)
        embedder = None
        if request.mode is not RecallMode.KEYWORD:
            embedder = await self.embedder.wait(LOADING_SECONDS)
            if embedder is None:
                report.unavailable[Lane.MEANING] = _why_unavailable(
                    "embedding model", self.embedder.state
                )
        indexes = await self.indexes.open(scope_set)
        watch.lap("index")
        if not request.first or not any(indexes):
            return Recalled([], report)

        # The scope that was named: the top of its descendants, or the last after its ancestors.
        own = indexes[0 if scope_set.descendants else -1]
        valid_at, now = request.filter.valid_at, clock.now()
        today, zone = today_and_zone(valid_at, now, own.zone, indexes)
        question = parse_query(request.query, own.analyzer, indexes, today, request.session)
        asked = read_question(request.query, question, ENGLISH, valid_at or now, zone)
        walk = Walk(self.store, scope_set, ENGLISH, asked, request.query)
        watch.lap("rank")
        embedded = None
        if embedder is not None:
            cache = {} if cache is None else cache
            # The graph is read while the model works.
            embedded, walked = await asyncio.gather(
                self._embed(embedder, question, request.hypothetical, cache, report), walk.run()
            )
            watch.lap("embed")
        else:
            walked = await walk.run()
            watch.lap("updates")

        now = clock.now()
        candidates = await IndexSearch(
            indexes=indexes,
            above=len(scope_set.scopes) - 1,
            request=request,
            query=question,
            meaning=embedded.meaning(question) if embedded else None,
            background=self.indexes.background,
            now=now,
        ).run(UnindexedFilter.of(self.store, scope_set, request.filter))
        found, scores, similar = candidates.found, candidates.scores, candidates.similar
        report.passages = candidates.passages
        if found:
            report.word_matches, report.embedded = found.word_matches, found.embedded
            report.candidates = len(found.windows)
        watch.lap("rank")

        deep = request.mode is RecallMode.DEEP
        if deep and embedded and embedded.variants[0].tokens is None:
            report.unavailable[Lane.TOKENS] = "the embedding model gives no token vectors"
        elif deep and embedded and found and found.familiarity:
            if added := await self._compare_tokens(
                found, scope_set, question, embedded, own.analyzer
            ):
                scores = rank(found, added)
            watch.lap("tokens")

        hits = HitSet(self.store, scope_set, request, now, found, scores)
        least = RERANKED if deep and self.reranker else MIN_READ
        await hits.confirm(
            max(request.first + SPARE_HITS, least), [*similar.to_read, *walked.to_read]
        )
        watch.lap("read")
        if deep and self.reranker and (best := hits.best_first()):
            await _rerank(self.reranker, request.query, best, report)
            watch.lap("rerank")
        await apply_updates(walk, walked, hits, similar, found, self.update_model)
        watch.lap("updates")
        return Recalled(hits.answer(), report)

    async def _embed(
        self,
        embedder: Embedder,
        question: ParsedQuery,
        answer: str | None,
        cache: EmbeddingCache,
        report: RecallReport,
    ) -> _Embedded | None:
        try:
            if missing := [variant for variant in question.variants if variant not in cache]:
                cache.update(zip(missing, await embedder.queries(missing), strict=True))
            hypothetical = await embedder.documents([answer], urgent=True) if answer else []
        except ModelFailure as failure:
            self.embedder.report_failure()
            report.unavailable[Lane.MEANING] = str(failure)
            return None
        return _Embedded(embedder, [cache[variant] for variant in question.variants], hypothetical)

    async def _compare_tokens(
        self,
        found: Shortlist,
        scope_set: ScopeSet,
        question: ParsedQuery,
        embedded: _Embedded,
        analyzer: Analyzer,
    ) -> Features:
        embedder, query = embedded.embedder, embedded.variants[0]
        ours = scope_set.query() | {"model": embedder.identity, "_id": {"$in": list({*found.ids})}}
        documents = await self.store.documents(VECTORS, ours, stored_vectors.TOKEN_FIELDS)
        stored = {document["_id"]: document for document in documents}
        weights = late_interaction.token_weights(found, question, query, embedder, analyzer)
        return await asyncio.to_thread(
            late_interaction.late_features, found, query, weights, stored
        )


async def _rerank(
    loader: ModelLoader[Reranker], query: str, hits: Sequence[Hit], report: RecallReport
) -> None:
    if (reranker := await loader.wait(LOADING_SECONDS)) is None:
        report.unavailable[Lane.RERANKER] = _why_unavailable("reranker", loader.state)
        return
    best = hits[:RERANKED]
    try:
        scores = await reranker.scores(query, [_attributed(hit) for hit in best])
    except ModelFailure as failure:
        loader.report_failure()
        report.unavailable[Lane.RERANKER] = str(failure)
        return
    # Never negative, so that the hits it did not read stay behind those that it did.
    for hit, lift in zip(best, np.subtract(scores, scores.min()).tolist(), strict=True):
        hit.signals["reranker"] = RERANKER_WEIGHT * lift


def _attributed(hit: Hit) -> str:
    return f"{hit.memory.speaker}: {hit.excerpt}" if hit.memory.speaker else hit.excerpt


def _why_unavailable(model: str, state: ModelState) -> str:
    """The cause can name the server's folders, so it is left to the log."""
    if state is ModelState.LOADING:
        return f"the {model} is still loading"
    return f"the {model} is unavailable; the server's log says why"

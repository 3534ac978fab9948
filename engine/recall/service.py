from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence
from dataclasses import dataclass, replace

from engine.core.background import Background
from engine.core.errors import BadInput
from engine.core.limits import Limits
from engine.core.rights import Rights
from engine.core.scope import Reach
from engine.erasure import Erasure
from engine.feed import Feed
from engine.jobs import JobKind, Jobs
from engine.language.terms import Analyzer
from engine.models.embedder import Embedder
from engine.models.loader import ModelState
from engine.pipeline.embedding import EmbeddingJob
from engine.pipeline.reembedding import BEAT_SECONDS, Reembedder
from engine.recall.index.cache import IndexCache
from engine.recall.live import Live
from engine.recall.models import embedder_for, reranker_for
from engine.recall.results import Lane, Recalled, RecallMode, RecallRequest
from engine.recall.search import Search
from engine.recall.settings import RecallSettings
from engine.recall.traces import Trace, Traces, erase_traces
from engine.records import Document, Entity, Episode, Memory, Relation
from engine.store.layout import VECTORS
from engine.store.paging import Page, PageRequest
from engine.store.store import Store

_STIRRING = {VECTORS, *(cls.collection for cls in (Memory, Entity, Relation, Episode))}


@dataclass(frozen=True, slots=True)
class RecallStatus:
    model: str
    model_state: ModelState
    index_bytes: int
    live_recalls: int


class Recall:
    def __init__(
        self,
        store: Store,
        feed: Feed,
        jobs: Jobs,
        erasure: Erasure,
        limits: Limits,
        settings: RecallSettings,
    ) -> None:
        analyzer = Analyzer(settings.stemming_language, settings.stop_words)
        self._jobs = jobs
        self._limits = limits
        self._settings = settings
        self._background = Background()
        self.embedder, self._reranker = embedder_for(settings), reranker_for(settings)
        self._catalog = IndexCache(store, analyzer, int(settings.index_budget_mb * 2**20))
        self._search = Search(store, self._catalog, analyzer, self.embedder, self._reranker)
        self._succession = Reembedder(store, jobs)
        self._job = EmbeddingJob(store, self.embedder, self._succession)
        self._live = Live(self._search)
        self._traces = Traces(store)
        self.embedder.on_ready = self._use_model
        store.on_commit(self._on_own_document)
        feed.listen(self)
        erasure.dependants.append(erase_traces)

    async def start(self) -> None:
        """Returns at once: the models load in the background."""
        self._background.spawn(self.embedder.keep())
        if self._reranker:
            self._background.spawn(self._reranker.keep())
        self._background.repeat("Re-embedding", self._succession.beat, BEAT_SECONDS)
        self._jobs.handle(JobKind.EMBED, self._job.run, self._job.ready)

    async def stop(self) -> None:
        await self._background.stop()
        await self._catalog.stop()

    def status(self) -> RecallStatus:
        return RecallStatus(
            model=self._settings.embedding_model,
            model_state=self.embedder.state,
            index_bytes=self._catalog.bytes,
            live_recalls=self._live.subscribers,
        )

    async def recall(
        self,
        rights: Rights,
        scope: Sequence[str],
        reach: Reach,
        request: RecallRequest,
        *,
        trace: bool = False,
        imagine: Callable[[str], Awaitable[str | None]] | None = None,
    ) -> Recalled:
        scope_set = rights.readable(scope, reach)
        traced_in = rights.writable(scope) if trace else None
        request.check(self._limits)
        if imagine and request.mode is RecallMode.KEYWORD:
            raise BadInput("hyde: works by meaning, which the mode KEYWORD leaves out")
        if imagine:
            request = replace(request, imagined=await imagine(request.query))
        recalled = await self._search.run(scope_set, request)
        if imagine and request.imagined is None:
            recalled.report.unavailable[Lane.HYDE] = "the LLM was slow or failed"
        if traced_in is not None:
            recalled.trace_id = await self._traces.keep(traced_in, request, recalled)
        return recalled

    def follow(
        self, rights: Rights, scope: Sequence[str], reach: Reach, request: RecallRequest
    ) -> AsyncGenerator[Recalled]:
        """The hits now, and again whenever they differ."""
        scope_set = rights.readable(scope, reach)
        request.check(self._limits)
        return self._live.follow(scope_set, request)

    async def traces(
        self, rights: Rights, scope: Sequence[str], reach: Reach, request: PageRequest
    ) -> Page[Trace]:
        return await self._traces.page(rights.readable(scope, reach), request)

    def on_document(self, collection: str, document: Document) -> None:
        self._take(collection, document, from_feed=True)

    def on_reset(self) -> None:
        self._catalog.clear()
        self._live.stir_all()

    def _on_own_document(self, collection: str, document: Document) -> None:
        self._take(collection, document, from_feed=False)

    def _take(self, collection: str, document: Document, *, from_feed: bool) -> None:
        if collection in _STIRRING:
            self._catalog.take(collection, document, from_feed=from_feed)
            self._live.stir(document["scope"])

    def _use_model(self, embedder: Embedder) -> None:
        self._succession.model = embedder.identity
        self._catalog.use_model(embedder)
        self._live.stir_all()

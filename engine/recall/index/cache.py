"""The indexes that a server holds: loaded on first use, kept current, evicted under a budget."""

import asyncio
import logging
import time
from collections import OrderedDict, deque
from collections.abc import Sequence
from dataclasses import dataclass, field

from engine.core.background import Background
from engine.core.outages import is_outage
from engine.core.scope import ScopeSet
from engine.language.passages import split_passages
from engine.language.terms import Analyzer
from engine.models.embedder import Embedder
from engine.recall import stored_vectors
from engine.recall.index.analysis import analyze_passage
from engine.recall.index.scope_index import FIELDS, ScopeIndex
from engine.records import Document, Memory
from engine.store.layout import VECTORS
from engine.store.store import Store

logger = logging.getLogger(__name__)

PAGE = 250
LOADS_PER_CALL = 8
TURN_SECONDS = 0.001


@dataclass(eq=False)
class _Held:
    scope: str
    index: ScopeIndex
    model: str | None
    loaded: bool = False
    counted_bytes: int = 0
    pending: deque[tuple[str, Document, bool] | asyncio.Future[None]] = field(default_factory=deque)
    """Documents to apply, each with whether the feed brought it, and callers behind them."""
    worker: asyncio.Task[None] | None = None
    erased: set[str] = field(default_factory=set)
    """Erased by this server, while the feed may still bring their earlier revisions."""


class IndexCache:
    def __init__(self, store: Store, analyzer: Analyzer, budget: int) -> None:
        self._store = store
        self._analyzer = analyzer
        self._budget = budget
        self._held: OrderedDict[str, _Held] = OrderedDict()
        self._in_use: frozenset[str] = frozenset()
        self._background = Background()
        self._turn_ends = 0.0
        self._dimensions = 0
        self.model: str | None = None
        self.bytes = 0

    async def stop(self) -> None:
        await self._background.stop()

    def use_model(self, embedder: Embedder) -> None:
        if embedder.identity != self.model:
            self.model, self._dimensions = embedder.identity, embedder.dimensions
            self.clear()

    def clear(self) -> None:
        self._held.clear()
        self.bytes = 0

    def take(self, collection: str, document: Document, *, from_feed: bool) -> None:
        if collection in (Memory.collection, VECTORS) and document["scope"] in self._held:
            held = self._held[document["scope"]]
            held.pending.append((collection, document, from_feed))
            self._start(held)

    async def open(self, scope_set: ScopeSet) -> list[ScopeIndex]:
        """The indexes of a span's scopes, with every write that this server knew of by now."""
        scopes: Sequence[str] = scope_set.scopes
        if scope_set.descendants:
            stages: list[Document] = [{"$match": scope_set.query()}, {"$group": {"_id": "$scope"}}]
            found = await self._store.aggregate(Memory.collection, stages)
            scopes = sorted(document["_id"] for document in found)
        self._in_use = frozenset(scopes)
        indexes = []
        for start in range(0, len(scopes), LOADS_PER_CALL):
            group = [self._hold(scope) for scope in scopes[start : start + LOADS_PER_CALL]]
            if busy := [self._queue_behind(held) for held in group if held.worker]:
                await asyncio.gather(*busy)
            indexes += [held.index for held in group]
        self._evict()
        return indexes

    def _hold(self, scope: str) -> _Held:
        if scope not in self._held:
            self._held[scope] = _Held(scope, ScopeIndex(self._dimensions), self.model)
            self._start(self._held[scope])
        self._held.move_to_end(scope)
        return self._held[scope]

    def _queue_behind(self, held: _Held) -> asyncio.Future[None]:
        reached = asyncio.Future[None]()
        held.pending.append(reached)
        return reached

    def _start(self, held: _Held) -> None:
        held.worker = held.worker or self._background.spawn(self._work(held))

    async def _work(self, held: _Held) -> None:
        try:
            if not held.loaded:
                await self._load(held)
            while held.pending:
                if isinstance(item := held.pending.popleft(), tuple):
                    await self._apply(held, *item)
                elif not item.done():
                    item.set_result(None)
        except Exception as error:
            # It may have missed a write, so the next call loads it afresh.
            self._drop(held)
            if not is_outage(error):
                logger.exception("A recall index failed and was dropped")
            for item in held.pending:
                if not isinstance(item, tuple) and not item.done():
                    item.set_exception(error)
        held.worker = None
        if self._held.get(held.scope) is held:
            size = held.index.bytes
            self.bytes += size - held.counted_bytes
            held.counted_bytes = size
            self._evict()

    async def _load(self, held: _Held) -> None:
        """Writes that come meanwhile wait in `pending`, and revisions sort out the overlap."""
        here = {"scope": held.scope}
        await self._load_from(held, Memory.collection, here, FIELDS, [("sort_key", 1)])
        if held.model and len(held.index):
            ours = here | {"model": held.model}
            await self._load_from(held, VECTORS, ours, stored_vectors.INDEXED_FIELDS, None)
        held.loaded = True

    async def _load_from(
        self,
        held: _Held,
        collection: str,
        query: Document,
        fields: Sequence[str],
        sort: list[tuple[str, int]] | None,
    ) -> None:
        cursor = self._store[collection].find(query, list(fields), sort=sort, batch_size=PAGE)
        while page := await cursor.to_list(PAGE):
            for document in page:
                await self._apply(held, collection, document, from_feed=False)

    async def _apply(
        self, held: _Held, collection: str, document: Document, from_feed: bool
    ) -> None:
        index, memory_id = held.index, document["_id"]
        if collection == VECTORS:
            if document["model"] == held.model:
                vectors = stored_vectors.passage_vectors(document, index.vectors.shape[1])
                index.set_vectors(memory_id, document["digest"], vectors)
        elif document.get("erased"):
            if from_feed:
                held.erased.discard(memory_id)
            elif index.revision_of(memory_id):
                held.erased.add(memory_id)
            index.remove(memory_id)
        elif document["revision"] > index.revision_of(memory_id) and memory_id not in held.erased:
            text, written = document["text"], document["occurred_at"].date()
            passages = []
            for passage in split_passages(text):
                passages.append(analyze_passage(self._analyzer, text, passage, written))
                await self._share_the_loop()
            index.put(document, passages)
        await self._share_the_loop()

    async def _share_the_loop(self) -> None:
        if time.perf_counter() > self._turn_ends:
            await asyncio.sleep(0)
            self._turn_ends = time.perf_counter() + TURN_SECONDS

    def _evict(self) -> None:
        """The latest call's scopes stay, even where they alone exceed the budget."""
        excess, doomed = self.bytes - self._budget, []
        for held in self._held.values():
            if excess <= 0:
                break
            if held.loaded and held.scope not in self._in_use:
                doomed.append(held)
                excess -= held.counted_bytes
        for held in doomed:
            self._drop(held)

    def _drop(self, held: _Held) -> None:
        if self._held.get(held.scope) is held:
            del self._held[held.scope]
            self.bytes -= held.counted_bytes

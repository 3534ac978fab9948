"""The recall indexes that this server holds in memory."""

import asyncio
import logging
import time
from collections import OrderedDict, deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf

from engine.core.background import Background
from engine.core.outages import is_outage
from engine.core.scope import ScopeSet
from engine.models.embedder import Embedder
from engine.recall.index.loading import IndexLoader, run_sized
from engine.recall.index.scope_index import ScopeIndex
from engine.recall.index.segment import SegmentBuilder
from engine.records import Document, Memory
from engine.store.layout import SCOPE_SETTINGS, VECTORS
from engine.store.store import Store
from engine.tenancy.settings import SettingsStore

logger = logging.getLogger(__name__)

LOADS_PER_CALL = 8
# The budget is too small if this many indexes were needed again so soon after their eviction.
RELOADS, RELOAD_SECONDS = 3, 300
REMEMBERED_EVICTIONS = 10_000


@dataclass(eq=False)
class _Entry:
    scope: str
    index: ScopeIndex
    model: str | None
    loaded: bool = False
    recheck_settings: bool = False
    """Settings were written in its scope or above it since it last read them."""
    counted_bytes: int = 0
    pending: deque[tuple[str, Document, bool] | asyncio.Future[None]] = field(default_factory=deque)
    """Documents to apply, each with whether the feed brought it, and callers that wait for them."""
    worker: asyncio.Task[None] | None = None
    erased: set[str] = field(default_factory=set)
    """Erased by this server, while the feed may still bring their earlier revisions."""


class IndexCache:
    """Loads a scope's index on first use, applies writes to it, and evicts the least used."""

    def __init__(self, store: Store, scope_settings: SettingsStore, budget: int) -> None:
        self._store = store
        self._scope_settings = scope_settings
        self._settings_writes = 0
        self._budget = budget
        self._entries: OrderedDict[str, _Entry] = OrderedDict()
        self._in_use: frozenset[str] = frozenset()
        self._background = Background()
        self._loader = IndexLoader(store, scope_settings)
        self._evicted_at: OrderedDict[int, float] = OrderedDict()
        self._reloaded_at = deque([-inf] * RELOADS, RELOADS)
        self._dimensions = 0
        self.model: str | None = None
        self.background = 0.0
        """The cosine that the model gives to unrelated texts."""
        self.bytes = 0

    async def stop(self) -> None:
        await self._background.stop()
        await self._loader.stop()

    @property
    def is_short_of_memory(self) -> bool:
        """The indexes in use do not fit the budget."""
        return self.bytes > self._budget or time.monotonic() - self._reloaded_at[0] < RELOAD_SECONDS

    def use_model(self, embedder: Embedder) -> None:
        if embedder.identity != self.model:
            self.model, self._dimensions = embedder.identity, embedder.dimensions
            self.background = embedder.background
            self.on_reset()

    def on_commit(self, collection: str, document: Document) -> None:
        self._enqueue(collection, document, from_feed=False)
        if collection == Memory.collection:
            self._loader.on_commit(document)

    def on_document(self, collection: str, document: Document) -> None:
        self._enqueue(collection, document, from_feed=True)

    def on_reset(self) -> None:
        self._entries.clear()
        self._settings_writes += 1
        self.bytes = 0

    def _enqueue(self, collection: str, document: Document, *, from_feed: bool) -> None:
        if collection == SCOPE_SETTINGS:
            self._settings_writes += 1
            for entry in self._entries.values():
                entry.recheck_settings |= entry.scope.startswith(document["scope"])
        elif collection in (Memory.collection, VECTORS) and document["scope"] in self._entries:
            entry = self._entries[document["scope"]]
            entry.pending.append((collection, document, from_feed))
            self._start(entry)

    async def open(self, scope_set: ScopeSet) -> list[ScopeIndex]:
        """The scopes' indexes, with every write that this server knows of applied.

        They are in the order of their scopes, and the set's own scopes have one even if empty.
        """
        scopes: Sequence[str] = scope_set.scopes
        if scope_set.descendants:
            stages: list[Document] = [{"$match": scope_set.query()}, {"$group": {"_id": "$scope"}}]
            found = await self._store.aggregate(Memory.collection, stages)
            scopes = sorted({*scopes, *(document["_id"] for document in found)})
        self._in_use = frozenset(scopes)
        entries = []
        for start in range(0, len(scopes), LOADS_PER_CALL):
            group = await self._entries_for(scopes[start : start + LOADS_PER_CALL])
            if busy := [self._queue_behind(entry) for entry in group if entry.worker]:
                await asyncio.gather(*busy)
            entries += group
        self._evict()
        return [entry.index for entry in entries]

    async def _entries_for(self, scopes: Sequence[str]) -> list[_Entry]:
        held = map(self._entries.get, scopes)
        if any(entry is None or entry.recheck_settings for entry in held):
            await self._match_settings(scopes)
        for scope in scopes:
            self._entries.move_to_end(scope)
        return [self._entries[scope] for scope in scopes]

    async def _match_settings(self, scopes: Sequence[str]) -> None:
        """Begin to load each index that is missing, or that was built with other settings."""
        writes = self._settings_writes
        settings = await self._scope_settings.covering(ScopeSet(tuple(scopes)))
        for scope in scopes:
            entry = self._entries.get(scope)
            if entry is None or not entry.index.is_built_with(settings.of(scope)):
                if entry:
                    self._drop(entry)
                if time.monotonic() - self._evicted_at.pop(hash(scope), -inf) < RELOAD_SECONDS:
                    self._reloaded_at.append(time.monotonic())
                index = ScopeIndex(self._dimensions, settings.of(scope))
                entry = self._entries[scope] = _Entry(scope, index, self.model)
                self._start(entry)
            # The read may have missed a write that came during it.
            entry.recheck_settings = writes != self._settings_writes

    def _queue_behind(self, entry: _Entry) -> asyncio.Future[None]:
        reached = asyncio.Future[None]()
        entry.pending.append(reached)
        return reached

    def _start(self, entry: _Entry) -> None:
        entry.worker = entry.worker or self._background.spawn(self._work(entry))

    async def _work(self, entry: _Entry) -> None:
        try:
            if not entry.loaded:
                # Writes that come meanwhile wait in `pending`, and revisions sort out the overlap.
                await self._loader.load(entry.index, entry.scope, entry.model)
                entry.loaded = True
            while entry.pending:
                if isinstance(item := entry.pending.popleft(), tuple):
                    await self._apply(entry, *item)
                    await self._loader.yield_if_due()
                elif not item.done():
                    item.set_result(None)
        except Exception as error:
            # It may have missed a write, so the next call loads it afresh.
            self._drop(entry)
            if not is_outage(error):
                logger.exception("A recall index failed and was dropped")
            for item in entry.pending:
                if not isinstance(item, tuple) and not item.done():
                    item.set_exception(error)
        entry.worker = None
        if self._entries.get(entry.scope) is entry:
            size = entry.index.bytes
            self.bytes += size - entry.counted_bytes
            entry.counted_bytes = size
            self._evict()

    async def _apply(
        self, entry: _Entry, collection: str, document: Document, from_feed: bool
    ) -> None:
        index, memory_id = entry.index, document["_id"]
        if collection == VECTORS:
            if document["model"] == entry.model:
                async with index.lock.exclusive():
                    index.set_vectors([document])
        elif document.get("erased"):
            if from_feed:
                entry.erased.discard(memory_id)
            elif index.revision_of(memory_id):
                entry.erased.add(memory_id)
            async with index.lock.exclusive():
                index.remove(memory_id)
        elif document["revision"] > index.revision_of(memory_id) and memory_id not in entry.erased:
            await self._put(index, document)
        if index.needs_compacting:
            entry.index = await run_sized(index.size, index.compacted)

    async def _put(self, index: ScopeIndex, memory: Document) -> None:
        builder = SegmentBuilder(index.settings)
        await self._loader.add(builder, memory)
        if not index.has_room(builder.size):
            await run_sized(index.size, lambda: index.make_room(builder.size))
        async with index.lock.exclusive():
            index.put(builder.build())
        await run_sized(index.postings.rows_to_merge, index.postings.merge)

    def _evict(self) -> None:
        """The latest call's scopes stay, even where they alone exceed the budget."""
        excess, evicted = self.bytes - self._budget, []
        for entry in self._entries.values():
            if excess <= 0:
                break
            if entry.loaded and entry.scope not in self._in_use:
                evicted.append(entry)
                excess -= entry.counted_bytes
        for entry in evicted:
            self._drop(entry)
            self._evicted_at[hash(entry.scope)] = time.monotonic()
            if len(self._evicted_at) > REMEMBERED_EVICTIONS:
                self._evicted_at.popitem(last=False)

    def _drop(self, entry: _Entry) -> None:
        if self._entries.get(entry.scope) is entry:
            del self._entries[entry.scope]
            self.bytes -= entry.counted_bytes

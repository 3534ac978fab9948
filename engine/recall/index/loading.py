"""Reads a scope's index from MongoDB: its stored segments, then the memories that they lack."""

import asyncio
import logging
import time
from collections import OrderedDict
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from functools import partial
from typing import TypeVar

import numpy as np

from engine.core.background import Background
from engine.core.outages import is_outage
from engine.recall import stored_vectors
from engine.recall.index.postings import BLOCK_ROWS
from engine.recall.index.scope_index import ScopeIndex
from engine.recall.index.segment import FIELDS, Segment, SegmentBuilder
from engine.recall.index.stored_segments import StoredSegments
from engine.records import Document, Memory
from engine.store.layout import VECTORS
from engine.store.store import Store, without_waiting
from engine.tenancy.settings import SettingsStore

T = TypeVar("T")
logger = logging.getLogger(__name__)

SEGMENT_ROWS = 1000
# Fewer are analyzed again about as fast as they are saved.
MIN_SAVED_ROWS = 100
PAGE, SMALL_PAGE = 1000, 250
YIELD_SECONDS = 0.001
# Work on more rows than this would hold up the event loop.
MAX_INLINE_ROWS = 2000
TRACKED_SCOPES = 256
DELETED_AT_ONCE = 10


async def run_sized(rows: int, work: Callable[[], T]) -> T:
    return await asyncio.to_thread(work) if rows > MAX_INLINE_ROWS else work()


class IndexLoader:
    """Loads indexes, and saves segments: of what a load analyzed, and of what this server wrote."""

    def __init__(self, store: Store, scope_settings: SettingsStore) -> None:
        self._store = store
        self._scope_settings = scope_settings
        self._background = Background()
        self._saving = asyncio.Lock()
        self._unsaved: OrderedDict[str, dict[str, None]] = OrderedDict()
        self._yield_at = 0.0

    async def stop(self) -> None:
        await self._background.stop()

    def on_commit(self, memory: Document) -> None:
        """So that the first recall after a large import is quick too."""
        scope, memory_id = memory["scope"], memory["_id"]
        if memory.get("erased"):
            if scope in self._unsaved:
                self._unsaved[scope].pop(memory_id, None)
            return
        ids = self._unsaved[scope] = self._unsaved.pop(scope, {})
        ids[memory_id] = None
        if len(ids) >= SEGMENT_ROWS:
            self._later(partial(self._save_written, scope, list(ids)))
            del self._unsaved[scope]
        elif len(self._unsaved) > TRACKED_SCOPES:
            self._unsaved.popitem(last=False)

    async def load(self, index: ScopeIndex, scope: str, model: str | None) -> None:
        missing: dict[str, int] = {}
        async for page in self._pages(Memory.collection, {"scope": scope}, ["revision"], True):
            missing.update((memory["_id"], memory["revision"]) for memory in page)
        if not missing:
            return
        self._unsaved.pop(scope, None)
        await run_sized(len(missing), lambda: index.make_room(len(missing)))
        stored = StoredSegments(self._store, scope, index.settings)
        await self._load_stored(index, stored, missing)
        async for segment in self._analyze(stored, list(missing)):
            await self._append(index, segment)
            if segment.size >= MIN_SAVED_ROWS:
                self._later(partial(stored.save, segment))
        await run_sized(index.size, index.postings.merge)
        await run_sized(index.size, index.link_all)
        if model:
            ours = {"scope": scope, "model": model}
            async for page in self._pages(VECTORS, ours, stored_vectors.INDEXED_FIELDS):
                index.set_vectors(page)

    async def add(self, builder: SegmentBuilder, memory: Document) -> None:
        for _ in builder.add(memory):
            await self.yield_if_due()

    async def yield_if_due(self) -> None:
        if time.perf_counter() > self._yield_at:
            await asyncio.sleep(0)
            self._yield_at = time.perf_counter() + YIELD_SECONDS

    async def _load_stored(
        self, index: ScopeIndex, stored: StoredSegments, missing: dict[str, int]
    ) -> None:
        """Takes what it loads out of `missing`, and deletes the segments of little use."""
        outdated = []
        async for segment_id, segment in stored.read():
            revisions = segment.revisions if segment else {}
            current = [missing.get(each) == revision for each, revision in revisions.items()]
            if segment is None or 2 * sum(current) < len(current):
                outdated.append(segment_id)
                continue
            await self._append(index, segment := segment.select(np.array(current)))
            for each in segment.revisions:
                del missing[each]
            await self.yield_if_due()
        for start in range(0, len(outdated), DELETED_AT_ONCE):
            self._later(partial(stored.delete, outdated[start : start + DELETED_AT_ONCE]))

    async def _append(self, index: ScopeIndex, segment: Segment) -> None:
        if not index.has_room(segment.size):
            await run_sized(index.size, lambda: index.make_room(segment.size))
        rows = index.append(segment)
        if rows.start // BLOCK_ROWS < rows.stop // BLOCK_ROWS:
            await asyncio.to_thread(index.postings.merge)

    async def _analyze(self, stored: StoredSegments, ids: Sequence[str]) -> AsyncIterator[Segment]:
        builder = SegmentBuilder(stored.settings)
        for start in range(0, len(ids), SMALL_PAGE):
            these = {"scope": stored.scope, "_id": {"$in": ids[start : start + SMALL_PAGE]}}
            memories = await self._store.documents(Memory.collection, these, FIELDS)
            for memory in sorted(memories, key=lambda memory: memory["sort_key"]):
                await self.add(builder, memory)
                if builder.size >= SEGMENT_ROWS:
                    yield builder.build()
                    builder = SegmentBuilder(stored.settings)
        if builder.size:
            yield builder.build()

    async def _save_written(self, scope: str, ids: Sequence[str]) -> None:
        stored = StoredSegments(self._store, scope, await self._scope_settings.in_force(scope))
        async for segment in self._analyze(stored, ids):
            await stored.save(segment)

    def _later(self, write: Callable[[], Awaitable[None]]) -> None:
        """No recall waits for it, and if it fails a later load is only slower."""

        async def run() -> None:
            try:
                async with self._saving:
                    await write()
            except Exception as error:
                if not is_outage(error):
                    logger.exception("A segment of a recall index was not stored")

        with without_waiting():
            self._background.spawn(run())

    async def _pages(
        self, collection: str, query: Document, fields: Sequence[str], ordered: bool = False
    ) -> AsyncIterator[list[Document]]:
        """MongoDB reads the next page while the caller works on this one."""
        sort = [("sort_key", 1)] if ordered else None
        cursor = self._store[collection].find(query, list(fields), sort=sort, batch_size=PAGE)
        page = await cursor.to_list(PAGE)
        while page:
            following = cursor.to_list(PAGE)
            try:
                yield page
            finally:
                page = await following

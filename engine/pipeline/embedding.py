"""The EMBED job: gives memories their vectors."""

import asyncio
from collections import deque
from collections.abc import Sequence
from functools import partial

from engine.models.embedder import Embedder
from engine.models.errors import ModelFailure, RateLimited, Refused
from engine.models.loader import ModelLoader
from engine.pipeline.embedding_lanes import EmbeddingLanes
from engine.pipeline.embedding_progress import Progress
from engine.pipeline.reembedding import Reembedder
from engine.recall.stored_vectors import digest
from engine.records import Document, Memory
from engine.store.layout import VECTORS
from engine.store.store import Store
from engine.store.transaction import Transaction

LOADING_SECONDS = 30
URGENT_PASSAGES = 8
"""So few go ahead of imports."""
RECHECK_PASSAGES = 64
"""How often a long step checks that its memories still exist."""


class EmbeddingJob:
    """Embeds memories' passages and stores the vectors."""

    def __init__(self, store: Store, loader: ModelLoader[Embedder], reembedder: Reembedder) -> None:
        self._store = store
        self._loader = loader
        self._reembedder = reembedder
        self._lanes = EmbeddingLanes()
        self._recent_failures: deque[str] = deque(maxlen=100)
        """Tried last, so that they do not use up all that a rate limit allows."""

    async def ready(self) -> bool:
        embedder = await self._loader.wait(LOADING_SECONDS)
        if embedder is None or (embedder.endpoint and embedder.endpoint.rate_limit.seconds_left):
            return False
        return await self._reembedder.is_current(embedder.identity)

    async def run(self, scope: str, memory_ids: list[str]) -> None:
        if (embedder := self._loader.model) is None:
            raise ModelFailure("the embedding model is unavailable")
        these: Document = {"scope": scope, "_id": {"$in": memory_ids}}
        memories, earlier = await asyncio.gather(
            self._store.documents(Memory.collection, these, ["scope", "text"]),
            self._store.documents(VECTORS, these | {"model": embedder.identity}),
        )
        made = {(document["_id"], document["digest"]): document for document in earlier}
        kept = [made.get((memory["_id"], digest(memory["text"]))) for memory in memories]
        fresh = [memory for memory, document in zip(memories, kept, strict=True) if not document]
        fresh.sort(key=lambda memory: memory["_id"] in self._recent_failures)
        progress = Progress(scope, {memory["_id"]: memory for memory in fresh})
        stopped_by = None
        try:
            await self._embed(embedder, progress)
        except ModelFailure as failure:
            stopped_by = failure
        # What is kept is written again: an index drops its vector when a text changes,
        # even if it then changes back.
        if documents := [*filter(None, kept), *progress.documents(embedder.identity)]:
            await self._store.write(scope, partial(_save, documents))
        if stopped_by:
            raise stopped_by
        if failures := progress.failures:
            raise ModelFailure(f"{len(failures)} of {len(memories)} got no vector; {failures[0]}")

    async def _embed(self, embedder: Embedder, progress: Progress) -> None:
        """Halves a batch that fails, until only the memories at fault go without."""
        is_few = len(progress.passages) <= URGENT_PASSAGES
        embed = self._lanes.few if is_few else self._lanes.many
        unchecked, halved = 0, None
        # A local model takes many calls' texts at once, or its threads would wait between calls.
        most = embedder.batch_size if embedder.endpoint else RECHECK_PASSAGES
        while batch := progress.passages[: halved or most]:
            try:
                embeddings = await embed(embedder, progress.scope, [text for _, text in batch])
            except RateLimited as limit:
                # With more refused texts than the limit allows requests, the job would never end.
                left = {memory_id for memory_id, _ in progress.passages}
                if not (progress.failures and left.issubset(self._recent_failures)):
                    raise
                progress.failures += [f"{memory_id}: {limit}" for memory_id in left]
                return
            except ModelFailure as failure:
                if not await self._loader.verify():
                    raise
                position = failure.position if isinstance(failure, Refused) else None
                if position is None and len(batch) > 1:
                    halved = len(batch) // 2
                else:
                    memory_id, halved = batch[position or 0][0], None
                    self._recent_failures.append(memory_id)
                    progress.failures.append(f"{memory_id}: {failure}")
                    progress.keep_only(progress.memories.keys() - {memory_id})
                continue
            progress.add(embeddings)
            unchecked += len(batch)
            if progress.passages and unchecked >= RECHECK_PASSAGES:
                these = {"scope": progress.scope, "_id": {"$in": list(progress.memories)}}
                found = await self._store.documents(Memory.collection, these, ["_id"])
                progress.keep_only({each["_id"] for each in found})
                unchecked = 0


async def _save(documents: Sequence[Document], transaction: Transaction) -> None:
    """Only for memories that still exist with the text that was embedded."""
    these = {"_id": {"$in": [document["_id"] for document in documents]}}
    current = await transaction.documents(Memory.collection, these, {"text": 1})
    digests = {memory["_id"]: digest(memory["text"]) for memory in current}
    await transaction.put(VECTORS, [d for d in documents if digests.get(d["_id"]) == d["digest"]])

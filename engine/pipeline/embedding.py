"""The EMBED job: gives memories their vectors."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from engine.language.passages import split_passages
from engine.models.embedder import Embedder
from engine.models.errors import ModelFailure
from engine.models.loader import ModelLoader
from engine.pipeline.embedding_lanes import EmbeddingLanes
from engine.pipeline.reembedding import Reembedder
from engine.recall import stored_vectors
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

    async def ready(self) -> bool:
        embedder = await self._loader.wait(LOADING_SECONDS)
        return embedder is not None and await self._reembedder.is_current(embedder.identity)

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
        failures: list[str] = []
        # What is kept is written again: an index drops its vector when a text changes,
        # even if it then changes back.
        documents = [*filter(None, kept), *await self._embed(embedder, fresh, failures)]
        if documents:
            await self._store.write(scope, partial(_save, documents))
        if failures:
            raise ModelFailure(f"{len(failures)} of {len(memories)} got no vector; {failures[0]}")

    async def _embed(
        self, embedder: Embedder, memories: Sequence[Document], failures: list[str]
    ) -> list[Document]:
        """Halves a group that fails, until only the texts at fault go without."""
        try:
            return await self._documents(embedder, memories)
        except ModelFailure as failure:
            if not await self._loader.verify():
                raise
            if len(memories) == 1:
                failures.append(f"{memories[0]['_id']}: {failure}")
                return []
        middle = len(memories) // 2
        first = await self._embed(embedder, memories[:middle], failures)
        return first + await self._embed(embedder, memories[middle:], failures)

    async def _documents(self, embedder: Embedder, memories: Sequence[Document]) -> list[Document]:
        """Leaves out the memories that are erased meanwhile."""
        live = {memory["_id"]: memory for memory in memories}
        passages = [
            (memory["_id"], memory["text"][start:end])
            for memory in memories
            for start, end in split_passages(memory["text"])
        ]
        embed = self._lanes.few if len(passages) <= URGENT_PASSAGES else self._lanes.many
        packed: defaultdict[str, list[tuple[bytes, bytes]]] = defaultdict(list)
        unchecked = 0
        while passages:
            batch, passages = passages[: embedder.batch_size], passages[embedder.batch_size :]
            scope, texts = memories[0]["scope"], [text for _, text in batch]
            embeddings = await embed(embedder, scope, texts)
            for (memory_id, _), embedding in zip(batch, embeddings, strict=True):
                packed[memory_id].append(stored_vectors.pack(embedding))
            unchecked += len(batch)
            if passages and unchecked >= RECHECK_PASSAGES:
                these = {"scope": scope, "_id": {"$in": list(live)}}
                found = await self._store.documents(Memory.collection, these, ["_id"])
                live, unchecked = {each["_id"]: live[each["_id"]] for each in found}, 0
                passages = [each for each in passages if each[0] in live]
        return [stored_vectors.to_document(live[i], embedder.identity, packed[i]) for i in live]


async def _save(documents: Sequence[Document], transaction: Transaction) -> None:
    """Only for memories that still exist with the text that was embedded."""
    these = {"_id": {"$in": [document["_id"] for document in documents]}}
    current = await transaction.documents(Memory.collection, these, {"text": 1})
    digests = {memory["_id"]: digest(memory["text"]) for memory in current}
    await transaction.put(VECTORS, [d for d in documents if digests.get(d["_id"]) == d["digest"]])

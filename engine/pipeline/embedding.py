"""The EMBED job: gives memories their vectors."""

from collections.abc import Iterator, Sequence
from functools import partial

from engine.language.passages import split_passages
from engine.models.embedder import Embedder
from engine.models.errors import ModelFailure
from engine.models.loader import ModelLoader
from engine.pipeline.reembedding import Reembedder
from engine.recall import stored_vectors
from engine.recall.stored_vectors import digest
from engine.records import Document, Memory
from engine.store.layout import VECTORS
from engine.store.store import Store
from engine.store.transaction import Transaction

LOADING_SECONDS = 30
# Each group is one transaction: a few seconds of work at most are lost to a crash.
GROUP_CHARACTERS = 20_000
GROUP_MEMORIES = 100


class EmbeddingJob:
    """Embeds memories' passages and stores the vectors."""

    def __init__(self, store: Store, loader: ModelLoader[Embedder], reembedder: Reembedder) -> None:
        self._store = store
        self._loader = loader
        self._reembedder = reembedder

    async def ready(self) -> bool:
        embedder = await self._loader.wait(LOADING_SECONDS)
        return embedder is not None and await self._reembedder.is_current(embedder.identity)

    async def run(self, scope: str, memory_ids: list[str]) -> None:
        if (embedder := self._loader.model) is None:
            raise ModelFailure("the embedding model is unavailable")
        these: Document = {"scope": scope, "_id": {"$in": memory_ids}}
        fields = ["scope", "text", "sort_key"]
        memories = await self._store.documents(Memory.collection, these, fields)
        earlier = await self._store.documents(VECTORS, these | {"model": embedder.identity})
        made = {(document["_id"], document["digest"]): document for document in earlier}
        failures: list[str] = []
        for group in _groups(sorted(memories, key=lambda memory: memory["sort_key"])):
            kept = [made.get((memory["_id"], digest(memory["text"]))) for memory in group]
            fresh = [memory for memory, document in zip(group, kept, strict=True) if not document]
            # What is kept is written again: an index drops its vector when a text changes,
            # even if it then changes back.
            documents = [*filter(None, kept), *await self._embed(embedder, fresh, failures)]
            await self._store.write(scope, partial(_save, documents))
        if failures:
            raise ModelFailure(f"{len(failures)} of {len(memories)} got no vector; {failures[0]}")

    async def _embed(
        self, embedder: Embedder, memories: Sequence[Document], failures: list[str]
    ) -> list[Document]:
        """Halves a group that fails, until only the texts at fault go without."""
        try:
            return await _documents(embedder, memories)
        except ModelFailure as failure:
            if not await self._loader.verify():
                raise
            if len(memories) == 1:
                failures.append(f"{memories[0]['_id']}: {failure}")
                return []
        middle = len(memories) // 2
        first = await self._embed(embedder, memories[:middle], failures)
        return first + await self._embed(embedder, memories[middle:], failures)


def _groups(memories: Sequence[Document]) -> Iterator[list[Document]]:
    group: list[Document] = []
    characters = 0
    for memory in memories:
        characters += len(memory["text"])
        if group and (characters > GROUP_CHARACTERS or len(group) == GROUP_MEMORIES):
            yield group
            group, characters = [], len(memory["text"])
        group.append(memory)
    if group:
        yield group


async def _documents(embedder: Embedder, memories: Sequence[Document]) -> list[Document]:
    spans = [split_passages(memory["text"]) for memory in memories]
    texts = [
        memory["text"][start:end]
        for memory, its_spans in zip(memories, spans, strict=True)
        for start, end in its_spans
    ]
    packed: list[tuple[bytes, bytes]] = []
    for start in range(0, len(texts), embedder.batch_size):
        embeddings = await embedder.documents(texts[start : start + embedder.batch_size])
        packed += map(stored_vectors.pack, embeddings)
    each = iter(packed)
    return [
        stored_vectors.to_document(memory, embedder.identity, [next(each) for _ in its_spans])
        for memory, its_spans in zip(memories, spans, strict=True)
    ]


async def _save(documents: Sequence[Document], transaction: Transaction) -> None:
    """Only for memories that still exist with the text that was embedded."""
    these = {"_id": {"$in": [document["_id"] for document in documents]}}
    current = await transaction.documents(Memory.collection, these, {"text": 1})
    digests = {memory["_id"]: digest(memory["text"]) for memory in current}
    await transaction.put(VECTORS, [d for d in documents if digests.get(d["_id"]) == d["digest"]])

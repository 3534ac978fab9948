"""The server's own index and ranking, run with no server, to get at each candidate's features."""

import pickle
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from benchmarks.support.conversations import Conversation
from engine.core import clock
from engine.core.local_time import offset_of, parse_keeping_offset
from engine.language.passages import split_passages
from engine.language.terms import Analyzer
from engine.memories import MemoryFilter
from engine.models.embedder import Embedder, Embedding
from engine.models.files import DEFAULT_MODEL
from engine.models.local_embedder import LocalEmbedder
from engine.models.onnx import OnnxModel
from engine.recall import stored_vectors
from engine.recall.index.scope_index import ScopeIndex
from engine.recall.index.segment import SegmentBuilder
from engine.recall.ranking import late_interaction
from engine.recall.ranking.corpus import Corpus
from engine.recall.ranking.meaning import QueryVectors
from engine.recall.ranking.query import parse_query
from engine.recall.ranking.shortlist import Shortlist, shortlist
from engine.recall.ranking.weights import rank
from engine.recall.updates.question import Question, read_question
from engine.recall.updates.readings import Readings, read_all
from engine.recall.updates.similar import Similar, find_similar
from engine.records import Document, Memory

ANALYZER = Analyzer()
_COPIED = ("scope", "sort_key", "kind", "text", "role", "speaker", "session", "occurred_at")

Read = tuple[Question, Readings, Similar]


@dataclass
class CachedEmbedder:
    """The default embedder, with a cache of its results."""

    embedder: Embedder
    known: dict[tuple[str, str], Any]

    async def vectors(self, memory: Document) -> Document:
        packed = []
        for start, end in split_passages(memory["text"]):
            if (key := ("passage", memory["text"][start:end])) not in self.known:
                self.known[key] = stored_vectors.pack((await self.embedder.documents([key[1]]))[0])
            packed.append(self.known[key])
        return stored_vectors.to_document(memory, self.embedder.identity, packed)

    async def query(self, text: str) -> Embedding:
        if ("query", text) not in self.known:
            self.known["query", text] = (await self.embedder.queries([text]))[0]
        return self.known["query", text]


@asynccontextmanager
async def default_model(cache: Path | None) -> AsyncIterator[CachedEmbedder]:
    embedder = LocalEmbedder(await OnnxModel.load(DEFAULT_MODEL, None), "mean", "", "")
    await embedder.check()
    path = cache and cache / f"{sha256(embedder.identity.encode()).hexdigest()[:12]}.pickle"
    model = CachedEmbedder(
        embedder, pickle.loads(path.read_bytes()) if path and path.exists() else {}
    )
    before = len(model.known)
    try:
        yield model
    finally:
        await embedder.close()
        if path and len(model.known) > before:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(pickle.dumps(model.known))


class IndexedConversation:
    """A conversation in an index, with each message's key, of up to 28 bytes, as its id."""

    def __init__(self, model: CachedEmbedder) -> None:
        self._model = model
        self._index = ScopeIndex(model.embedder.dimensions)
        self._stored: dict[str, Document] = {}
        self._memories: dict[str, Memory] = {}

    @classmethod
    async def of(cls, conversation: Conversation, model: CachedEmbedder) -> "IndexedConversation":
        indexed = cls(model)
        builder = SegmentBuilder(indexed._index.settings)
        for number, message in enumerate(conversation.messages):
            occurred = parse_keeping_offset(message["occurredAt"])
            memory = message | {
                "_id": message["key"],
                "scope": "/",
                "revision": 1,
                "kind": message.get("kind", "MESSAGE"),
                "occurred_at": occurred,
                "utc_offset": offset_of(occurred),
                "sort_key": f"{clock.sortable(occurred)}{number:08x}",
            }
            indexed._memories[memory["_id"]] = Memory(
                id=memory["_id"],
                created_at=occurred,
                updated_at=occurred,
                arrival=f"{number:08x}",
                **{name: memory.get(name) for name in _COPIED},
            )
            list(builder.add(memory))
            indexed._stored[memory["_id"]] = await model.vectors(memory)
        indexed._index.append(builder.build())
        indexed._index.link_all()
        indexed._index.set_vectors(list(indexed._stored.values()))
        return indexed

    async def ask(self, asked: Mapping[str, Any], *, by_meaning: bool) -> Shortlist | None:
        """By meaning, the candidates for a question with evidence have DEEP's features too."""
        query, embedder = asked["question"], self._model.embedder
        now = clock.parse_time(asked["askedAt"]) if asked.get("askedAt") else clock.now()
        question = parse_query(query, ANALYZER, [self._index], now.date())
        corpus = Corpus([self._index], MemoryFilter(), now)
        if not by_meaning:
            return shortlist(corpus, question, None)
        variants = [await self._model.query(variant) for variant in question.variants]
        meaning = QueryVectors.of(embedder, question, [each.vector for each in variants])
        found, embedding = shortlist(corpus, question, meaning), variants[0]
        if found and asked["evidence"]:
            weights = late_interaction.token_weights(found, question, embedding, embedder, ANALYZER)
            found.features |= late_interaction.late_features(
                found, embedding, weights, self._stored
            )
        return found

    async def read(self, query: str, *, by_meaning: bool) -> Read | None:
        """What a recall would test for updates."""
        now, background = clock.now(), self._model.embedder.background
        parsed = parse_query(query, ANALYZER, [self._index], now.date())
        corpus, meaning = Corpus([self._index], MemoryFilter(), now), None
        if by_meaning:
            vectors = [(await self._model.query(variant)).vector for variant in parsed.variants]
            meaning = QueryVectors.of(self._model.embedder, parsed, vectors)
        if not (found := shortlist(corpus, parsed, meaning)):
            return None
        order = rank(found).best_first()
        similar = find_similar(corpus, found.rows[order], meaning, background)
        ranked = [self._memories[found.candidate(n).memory_id] for n in order[:20].tolist()]
        others = [self._memories[each] for each in similar.to_read]
        question = read_question(query, parsed, ANALYZER, now)
        readings = read_all(question, found, ANALYZER, ranked, similar, others)
        return question, readings, similar

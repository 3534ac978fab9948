"""What every embedding model offers."""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2b
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from engine.models.endpoint import Endpoint
from engine.models.errors import ModelFailure
from engine.models.familiarity import PARAPHRASES, familiarity
from engine.models.query_cache import QueryCache

Floats: TypeAlias = NDArray[np.float32]

_Vectors: TypeAlias = tuple[Floats, Floats | None]

# About 400 short queries with the default model.
CACHE_BYTES = 8 * 2**20

_UNRELATED = [
    "What time does the ferry leave?",
    "I finally repaired the old bookshelf.",
    "Copper conducts heat well.",
    "She prefers her eggs scrambled.",
    "The invoice was paid twice by mistake.",
    "Owls hunt at night.",
]


@dataclass(frozen=True, slots=True)
class Embedding:
    """A text's vector, and its tokens' vectors where the model gives them."""

    vector: Floats
    """Of unit length."""
    tokens: Floats | None = None
    """A vector for each token of the text, where the model shows them."""
    token_ids: Sequence[int] = ()


class Embedder(ABC):
    """Turns queries and documents into vectors."""

    identity: str
    """Stored with each vector. Vectors of two identities are never compared."""
    dimensions: int
    background: float
    """The cosine that this model gives to unrelated texts."""
    batch_size = 1
    endpoint: Endpoint | None = None

    def __init__(self, name: str, query_prefix: str, document_prefix: str, *options: str) -> None:
        self._query_prefix = query_prefix
        self._document_prefix = document_prefix
        self._name = name
        self._options = [document_prefix, *options]
        self._cache = QueryCache(CACHE_BYTES, _size)
        self.familiarity: dict[str, float] = {}
        """How well it knows each of a few languages, from 0 to 1."""

    async def check(self) -> None:
        """Try the model on a few sentences, which also shows its size, scale and languages."""
        vectors = np.array([each.vector for each in await self.documents(_UNRELATED, urgent=True)])
        self.dimensions = vectors.shape[1]
        cosines = (vectors @ vectors.T)[np.triu_indices(len(vectors), 1)]
        self.background = min(float(cosines.mean()), 0.95)
        digest = blake2b(json.dumps([*self._options, self.dimensions]).encode(), digest_size=6)
        self.identity = f"{self._name}#{digest.hexdigest()}"
        if not self.familiarity:
            tried = await self.documents(PARAPHRASES, urgent=True)
            self.familiarity = familiarity(np.array([each.vector for each in tried]))

    async def queries(self, texts: Sequence[str]) -> list[Embedding]:
        asked = [self._query_prefix + text for text in texts]
        found = {text: self._cached(text) for text in asked}
        known = {text: embedding for text, embedding in found.items() if embedding}
        if missing := [text for text in found if text not in known]:
            fresh = await self._embed(missing, urgent=True)
            for text, embedding in zip(missing, fresh, strict=True):
                self._cache.put(text, (embedding.vector, embedding.tokens))
                known[text] = embedding
        return [known[text] for text in asked]

    async def documents(self, texts: Sequence[str], *, urgent: bool = False) -> list[Embedding]:
        found: list[Embedding] = []
        for start in range(0, len(texts), self.batch_size):
            batch = texts[start : start + self.batch_size]
            found += await self._embed([self._document_prefix + text for text in batch], urgent)
        return found

    def token_ids(self, word: str) -> Sequence[int]:
        return ()

    @abstractmethod
    async def close(self) -> None: ...

    def _cached(self, query: str) -> Embedding | None:
        """Token ids spell out the query, so they are not kept but found again."""
        vectors = self._cache.get(query)
        return Embedding(*vectors, self._tokenize(query)) if vectors else None

    def _tokenize(self, text: str) -> Sequence[int]:
        return ()

    @abstractmethod
    async def _embed(self, texts: list[str], urgent: bool) -> list[Embedding]:
        """`urgent` work has a caller waiting, and does not queue behind an import."""


def _size(vectors: _Vectors) -> int:
    return sum(array.nbytes for array in vectors if array is not None)


def unit(vectors: Floats) -> Floats:
    """Scale the last axis to length 1."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    if not (np.isfinite(lengths).all() and lengths.all()):
        raise ModelFailure("the model gave a vector that is zero or not finite")
    scaled: Floats = vectors / lengths
    return scaled

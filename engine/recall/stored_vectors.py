"""A memory's vectors as a document: a byte a dimension for passages, and a bit for tokens."""

from collections.abc import Sequence
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from engine.models.embedder import Embedding, Floats
from engine.records import Document

INDEXED_FIELDS = ("model", "digest", "passages")
TOKEN_FIELDS = ("digest", "tokens")

# Token vectors are about ten times the size of their text, so very long texts go without.
MOST_PASSAGES_WITH_TOKENS = 32
_PASSAGES_PER_BLOCK = 16


def to_document(memory: Document, model: str, passages: Sequence[tuple[bytes, bytes]]) -> Document:
    vectors, tokens = zip(*passages, strict=True)
    return {
        "_id": memory["_id"],
        "scope": memory["scope"],
        "model": model,
        "digest": digest(memory["text"]),
        "passages": b"".join(vectors),
        "tokens": list(tokens) if len(tokens) <= MOST_PASSAGES_WITH_TOKENS else [],
    }


def pack(embedding: Embedding) -> tuple[bytes, bytes]:
    vector = np.rint(embedding.vector * (127 / np.abs(embedding.vector).max())).astype(np.int8)
    signs = b"" if embedding.tokens is None else np.packbits(embedding.tokens > 0, 1).tobytes()
    return vector.tobytes(), signs


def passage_vectors(document: Document, dimensions: int) -> NDArray[np.int8]:
    return np.frombuffer(document["passages"], np.int8).reshape(-1, dimensions)


def best_cosines(passages: Sequence[bytes], query_tokens: Floats) -> Floats:
    """For each passage (rows) and unit-length query token (columns), its closest token's cosine."""
    dimensions = query_tokens.shape[1]
    width = -(-dimensions // 8)
    best = []
    for start in range(0, len(passages), _PASSAGES_PER_BLOCK):
        block = passages[start : start + _PASSAGES_PER_BLOCK]
        packed = np.frombuffer(b"".join(block), np.uint8).reshape(-1, width)
        bits = np.unpackbits(packed, axis=1, count=dimensions).astype(np.float32)
        firsts = np.cumsum([0, *(len(each) // width for each in block[:-1])])
        best.append(np.maximum.reduceat(bits @ query_tokens.T, firsts))
    # A set bit stands for +1 and a clear one for -1.
    cosines: Floats = (2 * np.concatenate(best) - query_tokens.sum(axis=1)) / dimensions**0.5
    return cosines


def digest(text: str) -> int:
    """Ties a vector to the text that it was made from."""
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), signed=True)

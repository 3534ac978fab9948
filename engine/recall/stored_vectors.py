"""A memory's vectors as a document: a byte a dimension for passages, and signs for some tokens."""

from collections.abc import Iterable, Sequence
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from engine.models.embedder import Embedding, Floats
from engine.records import Document

INDEXED_FIELDS = ("model", "digest", "passages")
TOKEN_FIELDS = ("digest", "tokens", "token_bits")

# DEEP reads all of a candidate's token vectors, so very long texts go without.
MOST_PASSAGES_WITH_TOKENS = 32
MOST_TOKENS = 40
# A text of several passages gets token vectors of about its own size. With fewer tokens of more
# bits, it would lack the query's words more often, and rank below short texts.
LONG_TEXT_BITS = 128
LONG_TEXT_TOKENS = 120
FEWEST_TOKENS = 18
_PASSAGES_PER_BLOCK = 16


def to_document(memory: Document, model: str, passages: Sequence[tuple[bytes, bytes]]) -> Document:
    """`passages` come from `pack`. Without `token_bits`, a token has a bit for every dimension."""
    vectors, tokens = zip(*passages, strict=True)
    document = {
        "_id": memory["_id"],
        "scope": memory["scope"],
        "model": model,
        "digest": digest(memory["text"]),
        "passages": b"".join(vectors),
        "tokens": list(tokens) if len(tokens) <= MOST_PASSAGES_WITH_TOKENS else [],
    }
    if len(tokens) > 1 and any(document["tokens"]):
        dimensions = len(vectors[0])
        bits = document["token_bits"] = min(LONG_TEXT_BITS, dimensions)
        count = max(FEWEST_TOKENS, LONG_TEXT_TOKENS // len(tokens))
        document["tokens"] = [
            _rows(each, dimensions)[:count, : _width(bits)].tobytes() for each in tokens
        ]
    return document


def pack(embedding: Embedding) -> tuple[bytes, bytes]:
    """A passage's vector, and the signs of its rarest distinct tokens, the rarest first."""
    vector = np.rint(embedding.vector * (127 / np.abs(embedding.vector).max())).astype(np.int8)
    if embedding.tokens is None:
        return vector.tobytes(), b""
    # Tokenizers number their vocabularies roughly from the commonest token to the rarest.
    _, firsts = np.unique(embedding.token_ids, return_index=True)
    rarest = embedding.tokens[firsts[::-1][:MOST_TOKENS]]
    return vector.tobytes(), np.packbits(rarest > 0, axis=1).tobytes()


def passage_vectors(documents: Iterable[Document], dimensions: int) -> NDArray[np.int8]:
    packed = b"".join([document["passages"] for document in documents])
    return np.frombuffer(packed, np.int8).reshape(-1, dimensions)


def best_cosines(passages: Sequence[bytes], query_tokens: Floats) -> Floats:
    """For each passage (rows) and unit-length query token (columns), its closest token's cosine."""
    dimensions = query_tokens.shape[1]
    width = _width(dimensions)
    best = []
    for start in range(0, len(passages), _PASSAGES_PER_BLOCK):
        block = passages[start : start + _PASSAGES_PER_BLOCK]
        packed = _rows(b"".join(block), dimensions)
        bits = np.unpackbits(packed, axis=1, count=dimensions).astype(np.float32)
        firsts = np.cumsum([0, *(len(each) // width for each in block[:-1])])
        best.append(np.maximum.reduceat(bits @ query_tokens.T, firsts))
    # A set bit stands for +1 and a clear one for -1.
    cosines: Floats = (2 * np.concatenate(best) - query_tokens.sum(axis=1)) / dimensions**0.5
    return cosines


def digest(text: str) -> int:
    """Ties a vector to the text that it was made from."""
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), signed=True)


def _width(bits: int) -> int:
    return -(-bits // 8)


def _rows(tokens: bytes, bits: int) -> NDArray[np.uint8]:
    return np.frombuffer(tokens, np.uint8).reshape(-1, _width(bits))

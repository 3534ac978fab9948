"""Recent queries' vectors, kept without their texts."""

from collections import OrderedDict
from hashlib import blake2b
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Vectors: TypeAlias = tuple[NDArray[np.float32], NDArray[np.float32] | None]
"""A text's vector, and its tokens' vectors if there are any."""

# About 400 short queries with the default model.
BUDGET_BYTES = 8 * 2**20


class QueryCache:
    """Drops the least recently used when it is over its budget."""

    def __init__(self, budget: int = BUDGET_BYTES) -> None:
        self._entries: OrderedDict[bytes, Vectors] = OrderedDict()
        self._free = budget

    def get(self, text: str) -> Vectors | None:
        if vectors := self._entries.get(key := _key(text)):
            self._entries.move_to_end(key)
        return vectors

    def put(self, text: str, vectors: Vectors) -> None:
        if (key := _key(text)) not in self._entries:
            self._entries[key] = vectors
            self._free -= _size(vectors)
        while self._free < 0:
            self._free += _size(self._entries.popitem(last=False)[1])


def _key(text: str) -> bytes:
    return blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()


def _size(vectors: Vectors) -> int:
    return sum(array.nbytes for array in vectors if array is not None)

"""A model's results for recent queries, kept without their texts."""

from collections import OrderedDict
from collections.abc import Callable
from hashlib import blake2b
from typing import Generic, TypeVar

T = TypeVar("T")


class QueryCache(Generic[T]):
    """Drops the least recently used when the results' sizes pass its budget."""

    def __init__(self, budget: int, size: Callable[[T], int]) -> None:
        self._entries: OrderedDict[bytes, T] = OrderedDict()
        self._free = budget
        self._size = size

    def get(self, text: str) -> T | None:
        if (result := self._entries.get(key := _key(text))) is not None:
            self._entries.move_to_end(key)
        return result

    def put(self, text: str, result: T) -> None:
        if (key := _key(text)) not in self._entries:
            self._entries[key] = result
            self._free -= self._size(result)
        while self._free < 0:
            self._free += self._size(self._entries.popitem(last=False)[1])


def _key(text: str) -> bytes:
    return blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()

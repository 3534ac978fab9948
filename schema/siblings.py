"""Avoids N+1 queries: the first record of a page to resolve a field fetches it for all."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, Generic, TypeVar

T = TypeVar("T")
V = TypeVar("V")


@dataclass(slots=True)
class Sibling(Generic[T]):
    """An item's position among those fetched with it, and their shared loads, for one response."""

    siblings: Sequence[T]
    loads: dict[Hashable, asyncio.Future[Sequence[Any]]]
    position: int

    @property
    def item(self) -> T:
        return self.siblings[self.position]

    async def load(
        self, key: Hashable, fetch: Callable[[Sequence[T]], Awaitable[Sequence[V]]]
    ) -> V:
        """`key` is the field with its arguments; `fetch` returns a value for each sibling."""
        if key not in self.loads:
            self.loads[key] = asyncio.ensure_future(fetch(self.siblings))
        # Shield the shared load: a failure under one sibling must not cancel it for the others.
        values: Sequence[V] = await asyncio.shield(self.loads[key])
        return values[self.position]


def as_siblings(items: Sequence[T]) -> list[Sibling[T]]:
    loads: dict[Hashable, asyncio.Future[Sequence[Any]]] = {}
    return [Sibling(items, loads, position) for position in range(len(items))]


def wrap_groups(
    wrap: Callable[[Sequence[T]], Sequence[V]], groups: Sequence[Sequence[T]]
) -> list[list[V]]:
    """Wrap the children of many parents as one set of siblings, keeping them grouped."""
    wrapped = iter(wrap([item for group in groups for item in group]))
    return [list(islice(wrapped, len(group))) for group in groups]

"""Keyset pages over `sort_key`, which stay exact while records arrive and leave."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from engine.records import Document

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class PageRequest:
    """How many items to read, between which sort keys, and in which direction."""

    first: int
    after: Any = None
    """The page begins past this key, in its direction."""
    descending: bool = False
    before: Any = None
    """The page ends short of this key."""

    def reversed(self) -> "PageRequest":
        """The same stretch of the list, read from its other end."""
        return PageRequest(self.first, self.before, not self.descending, self.after)

    def covers(self, key: str) -> bool:
        low, high = self._bounds
        return (low is None or low < key) and (high is None or key < high)

    def stages(self, query: Document, key: str = "sort_key") -> list[Document]:
        """One record more than the page is read, to learn whether another page follows."""
        bounds = zip(("$gt", "$lt"), self._bounds, strict=True)
        if between := {test: bound for test, bound in bounds if bound is not None}:
            query = {"$and": [query, {key: between}]}
        return [
            {"$match": query},
            {"$sort": {key: -1 if self.descending else 1}},
            {"$limit": self.first + 1},
        ]

    @property
    def _bounds(self) -> tuple[Any, Any]:
        return (self.before, self.after) if self.descending else (self.after, self.before)


def end_key(query: Document, *, last: bool) -> list[Document]:
    """Stages for the first or the last sort key, which an index can give alone."""
    first = PageRequest(0, descending=last).stages(query)
    return [*first, {"$project": {"_id": 0, "sort_key": 1}}]


@dataclass(frozen=True, slots=True)
class ListQuery:
    """All the items of a list: what matches `query`, passed through `stages`."""

    collection: str
    query: Document
    stages: Sequence[Document] = ()

    @property
    def pipeline(self) -> list[Document]:
        return [{"$match": self.query}, *self.stages]

    def page(self, request: PageRequest, key: str = "sort_key") -> list[Document]:
        if self.stages:
            return [*self.pipeline, *request.stages({}, key)]
        return request.stages(self.query, key)


@dataclass(frozen=True, slots=True)
class Page(Generic[T]):
    """Some items of a list, and whether more follow."""

    items: list[T]
    has_next: bool
    list_query: ListQuery
    """What to count for the list's total, should the caller ask for it."""

    @staticmethod
    def cut(found: list[T], request: PageRequest, list_query: ListQuery) -> "Page[T]":
        return Page(found[: request.first], len(found) > request.first, list_query)

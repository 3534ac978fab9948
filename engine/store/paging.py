"""Keyset pages over `sort_key`, which stay exact while records arrive and leave."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from engine.records import Document

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class PageRequest:
    """How many items to read, from where, and in which direction."""

    first: int
    after: str | None = None
    """The sort key of the last record of the previous page."""
    descending: bool = False

    def stages(self, query: Document, key: str = "sort_key") -> list[Document]:
        """One record more than the page is read, to learn whether another page follows."""
        if self.after is not None:
            query = {"$and": [query, {key: {"$lt" if self.descending else "$gt": self.after}}]}
        return [
            {"$match": query},
            {"$sort": {key: -1 if self.descending else 1}},
            {"$limit": self.first + 1},
        ]


def end_key(query: Document, *, last: bool) -> list[Document]:
    """Stages for the first or the last sort key, which an index can give alone."""
    first = PageRequest(0, descending=last).stages(query)
    return [*first, {"$project": {"_id": 0, "sort_key": 1}}]


@dataclass(frozen=True, slots=True)
class CountQuery:
    """What to count for a list's total, should the caller ask for it."""

    collection: str
    query: Document


@dataclass(frozen=True, slots=True)
class Page(Generic[T]):
    """Some items of a list, and whether more follow."""

    items: list[T]
    has_next: bool
    count_query: CountQuery | None = None

    @staticmethod
    def cut(
        found: list[T], request: PageRequest, count_query: CountQuery | None = None
    ) -> "Page[T]":
        return Page(found[: request.first], len(found) > request.first, count_query)

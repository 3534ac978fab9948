"""Pages and totals of lists, for one parent or for many in one command."""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import TypeVar

from engine.core import clock
from engine.records import Document, Record
from engine.records.memory import unexpired
from engine.store.counting import (
    BY_EXPIRY,
    expired,
    expired_of,
    is_index_range,
    less_expired,
    terms,
)
from engine.store.paging import ListQuery, Page, PageRequest
from engine.store.queries import Queries
from engine.store.transaction import WITHOUT_FACETS

R = TypeVar("R", bound=Record)
T = TypeVar("T")

FEW_TO_COUNT = 2_000
"""Up to this many memories are counted in one command, testing the times of each."""


class Lists(Queries):
    """The reading half of `Store`: `Queries`, with pages and counts."""

    async def pages(
        self, cls: type[R], queries: Sequence[Document], request: PageRequest
    ) -> list[Page[R]]:
        lists = [ListQuery(cls.collection, query) for query in queries]
        return await self.pages_of(lists, request, cls.from_document)

    async def pages_of(
        self,
        lists: Sequence[ListQuery],
        request: PageRequest,
        read: Callable[[Document], T],
        key: str = "sort_key",
    ) -> list[Page[T]]:
        """The same page of several lists from one collection, in one command."""
        if not lists:
            return []
        pipelines = [[*each.page(request, key), {"$project": WITHOUT_FACETS}] for each in lists]
        found = await self.each(lists[0].collection, pipelines)
        return [
            Page.cut([*map(read, documents)], request, each)
            for each, documents in zip(lists, found, strict=True)
        ]

    async def page_of(
        self, list_query: ListQuery, request: PageRequest, read: Callable[[Document], T]
    ) -> Page[T]:
        return (await self.pages_of([list_query], request, read))[0]

    async def pages_by_ids(
        self,
        cls: type[R],
        owners: Sequence[Record],
        groups: Sequence[list[str]],
        request: PageRequest,
    ) -> list[Page[R]]:
        """Of each group of ids, a page of the records that its owner's scope has."""
        readable = unexpired(clock.now())
        lists = [
            ListQuery(
                cls.collection,
                {"_id": {"$in": ids}},
                # The limit keeps MongoDB from walking the scope's index in place of the ids.
                [{"$limit": len(ids) + 1}, {"$match": {"scope": owner.scope} | readable}],
            )
            for owner, ids in zip(owners, groups, strict=True)
        ]
        return await self.pages_of(lists, request, cls.from_document)

    async def page_as_of(
        self, cls: type[R], query: Document, known_at: datetime, request: PageRequest
    ) -> Page[R]:
        """Of each record, the revision that was current at a past moment."""
        stored_by_then = query | {"updated_at": {"$lte": known_at}}
        superseded = stored_by_then | {"superseded_at": {"$gt": known_at}}
        past = request.stages(superseded)
        stages: list[Document] = [
            *request.stages(stored_by_then),
            {"$unionWith": {"coll": cls.history_collection, "pipeline": past}},
            *request.stages({}),
            {"$project": WITHOUT_FACETS},
        ]
        found = await self.aggregate(cls.collection, stages)
        # One that is superseded between the two reads is in both.
        records = {record.id: record for record in map(cls.from_document, found)}
        once_each: list[Document] = [
            {"$unionWith": {"coll": cls.history_collection, "pipeline": [{"$match": superseded}]}},
            {"$group": {"_id": {"$ifNull": ["$record_id", "$_id"]}}},
        ]
        whole = ListQuery(cls.collection, stored_by_then, once_each)
        return Page(list(records.values())[: request.first], len(found) > request.first, whole)

    async def linked_pages(
        self, field: str, cls: type[R], records: Sequence[Record], request: PageRequest
    ) -> list[Page[R]]:
        """Like `linked`, in pages, and in the order of the records' own type."""
        ids = await self._current_links(records, field)
        return await self.pages_by_ids(cls, records, ids, request)

    async def count(self, lists: Sequence[ListQuery]) -> list[int]:
        """The totals of lists from one collection."""
        if not lists:
            return []
        collection, queries = lists[0].collection, [each.query for each in lists]
        if any(each.stages for each in lists):
            return await self._count_results(collection, [each.pipeline for each in lists])
        if not all(map(is_index_range, queries)):
            return await self.count_each(collection, queries)
        totals = await self.count_each(collection, queries, FEW_TO_COUNT + 1)
        large = [n for n, total in enumerate(totals) if total > FEW_TO_COUNT]
        if large:
            counted = await self._count_large(collection, [queries[n] for n in large])
            for n, total in zip(large, counted, strict=True):
                totals[n] = total
        return totals

    async def count_each(
        self, collection: str, queries: Sequence[Document], limit: int = 0
    ) -> list[int]:
        most: list[Document] = [{"$limit": limit}] if limit else []
        return await self._count_results(collection, [[{"$match": q}, *most] for q in queries])

    async def _count_results(
        self, collection: str, pipelines: Sequence[list[Document]]
    ) -> list[int]:
        results = await self.each(collection, [[*each, {"$count": "n"}] for each in pipelines])
        return [found[0]["n"] if found else 0 for found in results]

    async def _count_large(self, collection: str, queries: Sequence[Document]) -> list[int]:
        parts = [
            (n, sign, term)
            for n, query in enumerate(queries)
            for each in await self._by_scope(collection, query)
            for sign, term in terms(each)
        ]

        async def count_all() -> Counter[int]:
            counts = await self.count_each(collection, [term for _, _, term in parts])
            totals: Counter[int] = Counter()
            for (n, sign, _), count in zip(parts, counts, strict=True):
                totals[n] += sign * count
            return totals

        async def count_expired() -> Counter[int]:
            facets = {
                str(n): [{"$match": expired_of(query)}, {"$count": "n"}]
                for n, query in enumerate(queries)
            }
            stages: list[Document] = [{"$match": expired(clock.now())}, {"$facet": facets}]
            [found] = await self.aggregate(collection, stages, BY_EXPIRY)
            return Counter({int(n): each[0]["n"] for n, each in found.items() if each})

        totals = await less_expired(count_all, count_expired)
        if totals is None:
            return await self.count_each(collection, queries)
        return [totals[n] for n in range(len(queries))]

    async def _by_scope(self, collection: str, query: Document) -> list[Document]:
        """A span of time is one range of an index only within one scope."""
        scopes = "sort_key" in query and await self.scopes_in(collection, query["scope"])
        return [query | {"scope": scope} for scope in scopes] if scopes else [query]

"""Reads outside a transaction. They see what a majority has committed."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from typing import Any, TypeVar

import bson

from engine.core import clock
from engine.core.errors import NotFound
from engine.core.rights import Rights, Role
from engine.records import Document, Record, RecordType, class_of
from engine.records.memory import unexpired
from engine.store import driver
from engine.store.counting import (
    BY_EXPIRY,
    expired,
    expired_of,
    is_index_range,
    less_expired,
    terms,
)
from engine.store.paging import ListQuery, Page, PageRequest
from engine.store.transaction import ONE_BATCH, WITHOUT_FACETS, Sort, index_for

R = TypeVar("R", bound=Record)
T = TypeVar("T")

# Some builds of MongoDB allow only 200 stages in a pipeline; three levels of this fit.
_UNION_WIDTH = 60
_COMMAND_BYTES = 4 * 2**20
# MongoDB merges the index ranges of up to 200 values in order; more it sorts.
_MERGED_SCOPES = 200

FEW_TO_COUNT = 2_000
"""Up to this many memories are counted in one command, testing the times of each."""


class Queries:
    """The reading half of `Store`: records by id, pages, counts and batched pipelines."""

    database: driver.Database
    read_ms = 60_000
    """MongoDB stops a read after this long, since by then nobody is waiting for it."""

    def __getitem__(self, collection: str) -> driver.Collection:
        return self.database[collection]

    async def find(
        self, cls: type[R], query: Document, sort: Sort | None = None, limit: int = 0
    ) -> list[R]:
        documents = await self.documents(cls.collection, query, WITHOUT_FACETS, sort, limit)
        return [cls.from_document(document) for document in documents]

    async def documents(
        self,
        collection: str,
        query: Document,
        projection: Document | Sequence[str] | None = None,
        sort: Sort | None = None,
        limit: int = 0,
    ) -> list[Document]:
        cursor = self[collection].find(
            query,
            projection,
            sort=sort,
            limit=limit,
            batch_size=ONE_BATCH,
            hint=index_for(query),
            max_time_ms=self.read_ms,
        )
        return await cursor.to_list(None)

    async def get(self, rights: Rights, cls: type[R], ids: Iterable[str]) -> dict[str, R]:
        """Records by id. One that has expired, or that the caller may not read, does not exist."""
        wanted = list(set(ids))
        query = cls.by_ids(wanted) | unexpired(clock.now())
        found = await self.find(cls, query) if wanted else []
        return {each: r for r in found if rights.can_read(r.scope) for each in r.ids}

    async def node(self, rights: Rights, record_id: str) -> Record | None:
        return (await self.nodes(rights, [record_id]))[0]

    async def nodes(self, rights: Rights, ids: Sequence[str]) -> list[Record | None]:
        """The record for each id, whatever its type, with a command for each type."""
        found: dict[str, Record] = {}
        for cls in filter(None, {*map(class_of, ids)}):
            found |= await self.get(rights, cls, (each for each in ids if class_of(each) is cls))
        return [found.get(each) for each in ids]

    async def refresh(self, rights: Rights, records: Sequence[R]) -> list[R]:
        """Each record as it is now: one from the feed may have been revised or merged since."""
        found = await self.get(rights, type(records[0]), (record.id for record in records))
        return [found.get(record.id, record) for record in records]

    async def _current_links(self, records: Sequence[Record], field: str) -> list[list[str]]:
        """A list of ids as each record holds it now: the given one may be a past state."""
        match = {
            "scope": {"$in": list({record.scope for record in records})},
            "_id": {"$in": list({record.id for record in records})},
        }
        stages: list[Document] = [{"$match": match}, {"$project": {field: 1}}]
        links = {d["_id"]: d[field] for d in await self.aggregate(records[0].collection, stages)}
        return [links.get(record.id, []) for record in records]

    async def scope_to_change(self, rights: Rights, cls: type[R], name: str, record_id: str) -> str:
        """The scope of a record that the caller means to change; `name` is the argument's."""
        rights.require(Role.WRITE)
        record = (await self.get(rights, cls, [record_id])).get(record_id)
        if record is None:
            raise missing(cls, name, record_id)
        return rights.check_owned(record.scope)

    async def aggregate(
        self, collection: str, stages: Sequence[Document], index: Sequence[str] = ()
    ) -> list[Document]:
        """`index` has the fields of the index to use, where MongoDB might choose a worse one."""
        hint = [(field, 1) for field in index] or index_for(stages[0].get("$match", {}))
        options: Document = {"hint": dict(hint)} if hint else {}
        cursor = self[collection].aggregate(
            list(stages), batchSize=ONE_BATCH, maxTimeMS=self.read_ms, **options
        )
        return await cursor.to_list(None)

    async def aggregate_if_few(
        self,
        collection: str,
        query: Document,
        index: Sequence[str],
        most: int,
        stages: Sequence[Document],
    ) -> list[Document] | None:
        """Runs `stages` unless more than `most` match `query`, which `index` must answer alone."""
        found = await self.aggregate(
            collection,
            [
                {"$match": query},
                {"$limit": most + 1},
                {"$count": "n"},
                # A count of none is no document.
                {"$facet": {"more": [{"$match": {"n": {"$gt": most}}}]}},
                {"$match": {"more": []}},
                {"$lookup": {"from": collection, "pipeline": list(stages), "as": "results"}},
            ],
            index,
        )
        return found[0]["results"] if found else None

    async def scopes_in(self, collection: str, condition: Any) -> list[str] | None:
        """The scopes with records that meet a condition on `scope`, unless they are many.

        Unlike a range of scopes, a list of them can be read in order of `sort_key` without
        passing over other scopes' records.
        """
        if isinstance(condition, str):
            return [condition]
        stages: list[Document] = [
            {"$match": {"scope": condition}},
            {"$group": {"_id": "$scope"}},
            {"$limit": _MERGED_SCOPES + 1},
        ]
        found = await self.aggregate(collection, stages)
        return [each["_id"] for each in found] if len(found) <= _MERGED_SCOPES else None

    async def key_after(
        self, collection: str, index: Sequence[str], start: list[Any], end: list[Any], skip: int
    ) -> list[Any] | None:
        """The key of an index that lies `skip` keys after `start`, if it is before `end`."""
        cursor = self[collection].find(
            {},
            {"_id": 0} | dict.fromkeys(index, 1),
            hint=[(field, 1) for field in index],
            min=dict(zip(index, start, strict=True)),
            max=dict(zip(index, end, strict=True)),
            skip=skip,
            limit=1,
            max_time_ms=self.read_ms,
        )
        found = await cursor.to_list(None)
        return [found[0].get(field) for field in index] if found else None

    async def each(
        self, collection: str, pipelines: Sequence[Sequence[Document]]
    ) -> list[list[Document]]:
        """Run many pipelines in one command, each on its own index range.

        This is how a nested field is read for all of a page's records at once.
        """
        encoded = [bson.encode({"stages": stages}) for stages in pipelines]
        distinct = dict(zip(encoded, pipelines, strict=True))
        results: list[list[Document]] = [[] for _ in distinct]
        branches = [[*stages, {"$set": {"_n": n}}] for n, stages in enumerate(distinct.values())]
        at_once = max(_COMMAND_BYTES // max(map(len, distinct), default=1), 1)
        for at in range(0, len(branches), at_once):
            for document in await self.aggregate(
                collection, _union(collection, branches[at : at + at_once])
            ):
                results[document.pop("_n")].append(document)
        by_pipeline = dict(zip(distinct, results, strict=True))
        return [by_pipeline[each] for each in encoded]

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

    async def linked(
        self, rights: Rights, records: Sequence[Record], field: str, cls: type[R], first: int
    ) -> list[list[R]]:
        """The first records that a list of ids in each record names."""
        ids = [each[:first] for each in await self._current_links(records, field)]
        return await self.get_groups(rights, cls, ids)

    async def linked_pages(
        self, field: str, cls: type[R], records: Sequence[Record], request: PageRequest
    ) -> list[Page[R]]:
        """Like `linked`, in pages, and in the order of the records' own type."""
        ids = await self._current_links(records, field)
        return await self.pages_by_ids(cls, records, ids, request)

    async def get_groups(
        self, rights: Rights, cls: type[R], groups: Sequence[Sequence[str]]
    ) -> list[list[R]]:
        found = await self.get(rights, cls, (each for ids in groups for each in ids))
        return [[found[each] for each in ids if each in found] for ids in groups]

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


def missing(cls: type[Record], name: str, record_id: str) -> NotFound:
    return NotFound(f"{name}: there is no {RecordType(cls).name.lower()} {record_id!r:.60}")


def _union(collection: str, branches: list[list[Document]]) -> list[Document]:
    if len(branches) > _UNION_WIDTH:
        starts = range(0, len(branches), _UNION_WIDTH)
        groups = [_union(collection, branches[at : at + _UNION_WIDTH]) for at in starts]
        return _union(collection, groups)
    others = [{"$unionWith": {"coll": collection, "pipeline": stages}} for stages in branches[1:]]
    return [*branches[0], *others]

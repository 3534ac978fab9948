"""The interfaces and enums that all record types share."""

from collections.abc import Awaitable, Callable, Hashable, Sequence
from datetime import datetime
from enum import Enum
from functools import partial
from typing import Any, Self, TypeAlias

import strawberry

from engine import records
from engine.core import scope
from engine.store.paging import Page, PageRequest
from schema.connection import C, Connection, Paginator
from schema.context import Info
from schema.fields import described, from_attributes, resolver
from schema.paging import Paging
from schema.siblings import Sibling, as_siblings, wrap_groups

Fetch: TypeAlias = Callable[[Sequence[Any]], Awaitable[Sequence[Sequence[records.Record]]]]
"""Given some records, reads a list of linked records for each."""
FetchPages: TypeAlias = Callable[[Sequence[Any], PageRequest], Awaitable[Sequence[Page[Any]]]]

NODE_TYPES: dict[type[records.Record], type["ScopedRecord"]] = {}
"""Filled as the types are defined, so that they can link to each other without import cycles."""

Reach = scope.Reach
strawberry.enum(
    Reach,
    description="Which scopes a call covers: the one named, that and those above it, "
    "or that and those below it.",
)
RecordType = records.RecordType
strawberry.enum(RecordType, description="The types of record. More may be added.")


@strawberry.enum(description="The direction of a list.")
class Order(Enum):
    NEWEST_FIRST = "NEWEST_FIRST"
    OLDEST_FIRST = "OLDEST_FIRST"


@strawberry.interface(description="Anything that `node` can fetch.")
class Node:
    id: strawberry.ID = described("Random, and never used again.")


@strawberry.interface(description="A stored record. It lives in one scope and is on the feed.")
class ScopedRecord(Node):
    sibling: strawberry.Private[Sibling[Any]]
    revision: int = described("Starts at 1 and rises by 1 with each change on the feed.")
    created_at: datetime = described("When it was first stored.")
    updated_at: datetime = described("When this revision was stored.")

    @resolver("The path of the scope that holds it.")
    def scope(self) -> list[str]:
        return scope.decode(self.sibling.item.scope)

    def __init_subclass__(cls) -> None:
        # A GraphQL record type has the same name as its engine class.
        NODE_TYPES[getattr(records, cls.__name__)] = cls

    async def linked(self, key: Hashable, fetch: Fetch) -> list[Any]:
        """The records that this one links to, fetched for all its siblings at once."""

        async def fetch_nodes(siblings: Sequence[Any]) -> list[list[ScopedRecord]]:
            return wrap_groups(to_nodes, await fetch(siblings))

        return await self.sibling.load(key, fetch_nodes)

    async def linked_by_ids(
        self, info: Info, field: str, cls: type[records.Record], first: int
    ) -> list[Any]:
        """The records whose ids are in this record's `field`."""
        engine, rights = info.context.engine, info.context.rights
        engine.limits.check_page(first)
        fetch = partial(engine.store.linked, rights, field=field, cls=cls, first=first)
        return await self.linked((field, first), fetch)

    async def first_linked(self, info: Info, key: str, first: int, fetch: FetchPages) -> list[Any]:
        """The start of a list that can also be paged, oldest first."""
        info.context.engine.limits.check_page(first)

        async def fetch_items(siblings: Sequence[Any]) -> list[list[records.Record]]:
            return [page.items for page in await fetch(siblings, PageRequest(first))]

        return await self.linked((key, first), fetch_items)

    async def page_by_ids(
        self,
        info: Info,
        field: str,
        cls: type[records.Record],
        paginator: Paginator[C],
        paging: Paging,
    ) -> C:
        """A page of the records whose ids are in this record's `field`."""
        fetch = partial(info.context.engine.store.linked_pages, field, cls)
        return await paginator.nested_page(info, self.sibling, field, paging, fetch)

    @classmethod
    def wrap(cls, found: Sequence[records.Record]) -> list[Self]:
        return [
            from_attributes(cls, sibling.item, sibling=sibling) for sibling in as_siblings(found)
        ]

    @classmethod
    def of(cls, record: records.Record) -> Self:
        return cls.wrap([record])[0]


def to_nodes(found: Sequence[records.Record]) -> list[ScopedRecord]:
    """Wrap records of mixed types. Those of the same type become siblings."""
    wrapped = {
        cls: iter(node.wrap([each for each in found if type(each) is cls]))
        for cls, node in NODE_TYPES.items()
    }
    return [next(wrapped[type(record)]) for record in found]


def to_node(record: records.Record | None) -> ScopedRecord | None:
    return None if record is None else NODE_TYPES[type(record)].of(record)


# Memories list these too, and are defined before them.
ENTITIES: Paginator[Connection[Any]] = Paginator("entities", Connection, to_nodes)
RELATIONS: Paginator[Connection[Any]] = Paginator("relations", Connection, to_nodes, True)

"""Paged lists. A page's cursor holds a sort key, and the feed cursor of the list's first page."""

import base64
import json
from collections.abc import Awaitable, Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

import strawberry

from engine.core.errors import BadCursor
from engine.store.paging import CountQuery, Page, PageRequest
from schema.context import Info
from schema.fields import described, resolver
from schema.scalars import Cursor
from schema.siblings import Sibling, as_siblings, wrap_groups

T = TypeVar("T")


@strawberry.type(description="Where a page lies in its list.")
class PageInfo:
    has_next_page: bool = described("More follows `endCursor`.")
    has_previous_page: bool = described("This page was asked for with `after`.")
    start_cursor: str | None = described("The first edge's cursor; null on an empty page.")
    end_cursor: str | None = described("Pass it as `after` for the next page.")


@strawberry.type(description="An item with its place in a list.")
class Edge(Generic[T]):
    cursor: str = described("Pass it as `after` for what follows this item.")
    node: T = described("The item.")


@dataclass(frozen=True, slots=True)
class FetchedPage:
    """A page from the engine, with the values that go into its cursors."""

    page: Page[Any]
    list_name: str
    changes_cursor: str
    is_first: bool

    def cursor(self, item: Any) -> str:
        payload = json.dumps([self.list_name, item.sort_key, self.changes_cursor])
        return base64.urlsafe_b64encode(payload.encode()).decode()


@strawberry.type(name="Connection", description="A page of a list.")
class PlainConnection(Generic[T]):
    sibling: strawberry.Private[Sibling[FetchedPage]]
    nodes: list[T] = described("The page's items.")

    @resolver("The page's items, each with its cursor.")
    def edges(self) -> list[Edge[T]]:
        fetched = self.sibling.item
        return [
            Edge(cursor=fetched.cursor(item), node=node)
            for item, node in zip(fetched.page.items, self.nodes, strict=True)
        ]

    @resolver("Whether more follows, and where to go on.")
    def page_info(self) -> PageInfo:
        fetched = self.sibling.item
        items = fetched.page.items
        return PageInfo(
            has_next_page=fetched.page.has_next,
            has_previous_page=not fetched.is_first,
            start_cursor=fetched.cursor(items[0]) if items else None,
            end_cursor=fetched.cursor(items[-1]) if items else None,
        )


@strawberry.type(name="Connection", description="A page of a list of records.")
class Connection(PlainConnection[T]):
    @resolver("How many match, over all pages.")
    async def total_count(self, info: Info) -> int:
        store = info.context.engine.store
        return await self.sibling.load("total", lambda lists: store.count(_tallies(lists)))

    @resolver(
        "Subscribe to `changes` after this to keep the list current. A change that "
        "the page already shows may come again, so compare revisions. It is the same for all "
        "first pages of one operation, and later pages carry their first page's."
    )
    def changes_cursor(self) -> Cursor:
        return Cursor(self.sibling.item.changes_cursor)


C = TypeVar("C", bound=PlainConnection[Any])


@dataclass(frozen=True, slots=True)
class Paginator(Generic[C]):
    """Turns `first` and `after` into a connection, for one kind of list.

    `name` is written into cursors, so changing it invalidates those that clients hold.
    """

    name: str
    connection: type[C]
    wrap: Callable[[Sequence[Any]], Sequence[Any]]
    descending: bool = False

    async def page(
        self,
        info: Info,
        first: int,
        after: str | None,
        fetch: Callable[[PageRequest], Awaitable[Page[Any]]],
    ) -> C:
        async def fetch_one(request: PageRequest) -> list[Page[Any]]:
            return [await fetch(request)]

        return (await self._pages(info, first, after, fetch_one))[0]

    async def nested_page(
        self,
        info: Info,
        sibling: Sibling[Any],
        key: Hashable,
        first: int,
        after: str | None,
        fetch: Callable[[Sequence[Any], PageRequest], Awaitable[Sequence[Page[Any]]]],
    ) -> C:
        """A page of a record's own list, fetched together with its siblings' pages."""
        return await sibling.load(
            (key, first, after),
            lambda parents: self._pages(info, first, after, partial(fetch, parents)),
        )

    async def _pages(
        self,
        info: Info,
        first: int,
        after: str | None,
        fetch: Callable[[PageRequest], Awaitable[Sequence[Page[Any]]]],
    ) -> list[C]:
        info.context.engine.limits.check_page(first)
        sort_key, changes_cursor = None, ""
        if after is not None:
            sort_key, changes_cursor = self._decode_cursor(after)
        elif issubclass(self.connection, Connection):
            changes_cursor = await info.context.changes_cursor()
        pages = await fetch(PageRequest(first, sort_key, self.descending))
        fetched_pages = [
            FetchedPage(page, self.name, changes_cursor, after is None) for page in pages
        ]
        nodes = wrap_groups(self.wrap, [page.items for page in pages])
        return [
            self.connection(sibling=sibling, nodes=nodes[sibling.position])
            for sibling in as_siblings(fetched_pages)
        ]

    def _decode_cursor(self, cursor: str) -> tuple[str, str]:
        try:
            name, sort_key, changes_cursor = json.loads(base64.urlsafe_b64decode(cursor))
            if name == self.name and (sort_key + changes_cursor).encode():
                return sort_key, changes_cursor
        except (ValueError, TypeError, AttributeError, RecursionError):
            pass
        raise BadCursor(f"after: expected a cursor from a page of {self.name}, got {cursor!r:.60}")


def _tallies(fetched_pages: Sequence[FetchedPage]) -> list[CountQuery]:
    return [
        fetched.page.count_query
        for fetched in fetched_pages
        if fetched.page.count_query is not None
    ]

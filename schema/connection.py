"""Paged lists. A page's cursor holds a sort key, and the feed cursor of the list's first page."""

import base64
import json
from collections.abc import Awaitable, Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

import bson
import strawberry

from engine.core.errors import BadCursor
from engine.store.paging import Page, PageRequest
from schema.context import Info
from schema.fields import described, resolver
from schema.paging import Paging
from schema.scalars import Cursor
from schema.siblings import Sibling, as_siblings, wrap_groups

T = TypeVar("T")


@strawberry.type(description="Where a page lies in its list.")
class PageInfo:
    has_next_page: bool = described(
        "More follows `endCursor`. With `last`, it says only that `before` was given."
    )
    has_previous_page: bool = described(
        "More precedes `startCursor`. Without `last`, it says only that `after` was given."
    )
    start_cursor: str | None = described(
        "Pass it as `before`, with `last`, for the previous page. Null on an empty page."
    )
    end_cursor: str | None = described(
        "Pass it as `after` for the next page. Null on an empty page."
    )


@strawberry.type(description="An item with its place in a list.")
class Edge(Generic[T]):
    cursor: str = described("Pass it as `after` or `before`.")
    node: T = described("The item.")


@dataclass(frozen=True, slots=True)
class FetchedPage:
    """A page from the engine, with the values that go into its cursors."""

    page: Page[Any]
    paginator: "Paginator[Any]"
    paging: Paging
    changes_cursor: str

    @property
    def items(self) -> list[Any]:
        """In the list's order, whichever end they were read from."""
        return self.page.items[::-1] if self.paging.is_backward else self.page.items

    def cursor(self, item: Any) -> str:
        return self.paginator.cursor(item, self.changes_cursor)


@strawberry.type(name="Connection", description="A page of a list.")
class PlainConnection(Generic[T]):
    sibling: strawberry.Private[Sibling[FetchedPage]]
    nodes: list[T] = described("The page's items.")

    @resolver("The page's items, each with its cursor.")
    def edges(self) -> list[Edge[T]]:
        fetched = self.sibling.item
        return [
            Edge(cursor=fetched.cursor(item), node=node)
            for item, node in zip(fetched.items, self.nodes, strict=True)
        ]

    @resolver("Whether there is more on either side, and where to go on.")
    def page_info(self) -> PageInfo:
        fetched = self.sibling.item
        items, paging, more = fetched.items, fetched.paging, fetched.page.has_next
        return PageInfo(
            has_next_page=paging.before is not None if paging.is_backward else more,
            has_previous_page=more if paging.is_backward else paging.after is not None,
            start_cursor=fetched.cursor(items[0]) if items else None,
            end_cursor=fetched.cursor(items[-1]) if items else None,
        )

    @resolver("How many match, over all pages.")
    async def total_count(self, info: Info) -> int:
        count = info.context.engine.store.count
        return await self.sibling.load(
            "total", lambda fetched: count([each.page.list_query for each in fetched])
        )


@strawberry.type(name="Connection", description="A page of a list of records.")
class Connection(PlainConnection[T]):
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
    """Turns the paging arguments into a connection, for one kind of list.

    `name` is written into cursors, so changing it invalidates those that clients hold.
    """

    name: str
    connection: type[C]
    wrap: Callable[[Sequence[Any]], Sequence[Any]]
    descending: bool = False
    key: str = "sort_key"
    key_type: type = str

    async def page(
        self, info: Info, paging: Paging, fetch: Callable[[PageRequest], Awaitable[Page[Any]]]
    ) -> C:
        async def fetch_one(request: PageRequest) -> list[Page[Any]]:
            return [await fetch(request)]

        return (await self._pages(info, paging, fetch_one))[0]

    async def nested_page(
        self,
        info: Info,
        sibling: Sibling[Any],
        key: Hashable,
        paging: Paging,
        fetch: Callable[[Sequence[Any], PageRequest], Awaitable[Sequence[Page[Any]]]],
    ) -> C:
        """A page of a record's own list, fetched together with its siblings' pages."""
        return await sibling.load(
            (key, paging), lambda parents: self._pages(info, paging, partial(fetch, parents))
        )

    async def _pages(
        self,
        info: Info,
        paging: Paging,
        fetch: Callable[[PageRequest], Awaitable[Sequence[Page[Any]]]],
    ) -> list[C]:
        size = paging.size(info.context.engine.limits)
        after, carried_after = self._decode_cursor("after", paging.after)
        before, carried_before = self._decode_cursor("before", paging.before)
        changes_cursor = carried_after or carried_before
        if not changes_cursor and issubclass(self.connection, Connection):
            changes_cursor = await info.context.changes_cursor()
        request = PageRequest(size, after, self.descending, before)
        pages = await fetch(request.reversed() if paging.is_backward else request)
        fetched = [FetchedPage(page, self, paging, changes_cursor) for page in pages]
        nodes = wrap_groups(self.wrap, [each.items for each in fetched])
        return [
            self.connection(sibling=sibling, nodes=nodes[sibling.position])
            for sibling in as_siblings(fetched)
        ]

    def cursor(self, item: Any, changes_cursor: str) -> str:
        payload = json.dumps([self.name, getattr(item, self.key), changes_cursor])
        return base64.urlsafe_b64encode(payload.encode()).decode()

    def _decode_cursor(self, argument: str, cursor: str | None) -> tuple[Any, str]:
        """Its sort key, and the feed cursor that it carries."""
        if cursor is None:
            return None, ""
        try:
            name, key, changes_cursor = json.loads(base64.urlsafe_b64decode(cursor))
            if name == self.name and type(key) is self.key_type and type(changes_cursor) is str:
                # Raises for what MongoDB cannot take.
                bson.encode({"values": [key, changes_cursor]})
                return key, changes_cursor
        except (ValueError, TypeError, OverflowError, RecursionError):
            pass
        raise BadCursor(
            f"{argument}: expected a cursor from a page of {self.name}, got {cursor!r:.60}"
        )

"""The `sessions` and `session` queries, which derive sessions from their memories."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from engine.core import clock
from engine.core.limits import check_label
from engine.core.rights import Rights
from engine.core.scope import Reach
from engine.records import Memory, MemoryKind
from engine.records.memory import unexpired
from engine.sessions.latest import IN_SESSION, Latest, ends_of, latest_sessions
from engine.store.paging import ListQuery, Page, PageRequest, end_key
from engine.store.store import Store

_BY_SESSION = ("scope", "session", "sort_key", "expires_at")
FEW_TO_GROUP = 20_000
"""Up to this many memories are quicker to group than a page's sessions are to find and total."""


@dataclass(frozen=True)
class Session:
    """The count and time range of one scope's memories that share a `session`."""

    scope: str
    name: str
    memory_count: int
    started_at: datetime
    sort_key: str
    """The sort key of its latest memory."""

    @property
    def last_active_at(self) -> datetime:
        return clock.from_sortable(self.sort_key)


class Sessions:
    """Lists sessions, and finds the last message of each."""

    def __init__(self, store: Store) -> None:
        self._store = store

    async def page(
        self, rights: Rights, scope: Sequence[str], reach: Reach, request: PageRequest
    ) -> Page[Session]:
        """In the order of their latest memories."""
        scopes, now = rights.readable(scope, reach).query(), clock.now()
        query = scopes | IN_SESSION
        totals = {
            "n": {"$sum": 1},
            "first": {"$min": "$sort_key"},
            "sort_key": {"$max": "$sort_key"},
        }
        group = {"$group": {"_id": {"scope": "$scope", "name": "$session"}, **totals}}
        whole = ListQuery(Memory.collection, query | unexpired(now), [group])
        stages = whole.page(request)
        found = await self._store.aggregate_if_few(
            Memory.collection, query, _BY_SESSION, FEW_TO_GROUP, stages
        )
        if found is None:
            latest = await latest_sessions(self._store, scopes, request, now)
            if latest is not None:
                items = await self._total(latest[: request.first], now)
                return Page(items, len(latest) > request.first, whole)
            found = await self._store.aggregate(Memory.collection, stages)
        sessions = [
            Session(
                **each["_id"],
                memory_count=each["n"],
                started_at=clock.from_sortable(each["first"]),
                sort_key=each["sort_key"],
            )
            for each in found
        ]
        return Page.cut(sessions, request, whole)

    async def get(self, rights: Rights, scope: Sequence[str], name: str) -> Session | None:
        check_label("name", name)
        [target], now = rights.readable(scope).scopes, clock.now()
        found = await self._total(await ends_of(self._store, [(target, name)], now), now)
        return next(iter(found), None)

    async def last_messages(self, sessions: Sequence[Session]) -> list[list[Memory]]:
        """For each session, a list with its latest message, or an empty list."""
        messages = {"kind": MemoryKind.MESSAGE} | unexpired(clock.now())
        queries = [{"scope": each.scope, "session": each.name} | messages for each in sessions]
        pages = await self._store.pages(Memory, queries, PageRequest(1, descending=True))
        return [page.items for page in pages]

    async def _total(self, latest: Sequence[Latest], now: datetime) -> list[Session]:
        queries = [{"scope": each.scope, "session": each.name} | unexpired(now) for each in latest]
        counts, firsts = await asyncio.gather(
            self._store.count([ListQuery(Memory.collection, query) for query in queries]),
            self._store.each(Memory.collection, [end_key(query, last=False) for query in queries]),
        )
        return [
            Session(
                each.scope, each.name, n, clock.from_sortable(first[0]["sort_key"]), each.sort_key
            )
            for each, n, first in zip(latest, counts, firsts, strict=True)
            if n and first
        ]

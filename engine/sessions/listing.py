"""The `sessions` query, which derives sessions from their memories."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from engine.core import clock
from engine.core.rights import Rights
from engine.core.scope import Reach
from engine.records import Document, Memory, MemoryKind
from engine.records.memory import unexpired
from engine.store.paging import Page, PageRequest
from engine.store.store import Store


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
        """Aggregated from an index alone, without reading any memory."""
        query = rights.readable(scope, reach).query() | {"session": {"$gte": ""}}
        totals = {
            "n": {"$sum": 1},
            "first": {"$min": "$sort_key"},
            "sort_key": {"$max": "$sort_key"},
        }
        stages: list[Document] = [
            {"$match": query | unexpired(clock.now())},
            {"$group": {"_id": {"scope": "$scope", "name": "$session"}, **totals}},
            *request.stages({}),
        ]
        sessions = [
            Session(
                **each["_id"],
                memory_count=each["n"],
                started_at=clock.from_sortable(each["first"]),
                sort_key=each["sort_key"],
            )
            for each in await self._store.aggregate(Memory.collection, stages)
        ]
        return Page.cut(sessions, request)

    async def last_messages(self, sessions: Sequence[Session]) -> list[list[Memory]]:
        """For each session, a list with its latest message, or an empty list."""
        messages = {"kind": MemoryKind.MESSAGE} | unexpired(clock.now())
        queries = [{"scope": each.scope, "session": each.name} | messages for each in sessions]
        pages = await self._store.pages(Memory, queries, PageRequest(1, descending=True))
        return [page.items for page in pages]

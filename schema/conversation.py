"""Types for sessions and memory counts."""

from collections.abc import Sequence
from datetime import datetime

import strawberry

from engine.core import scope
from engine.reports import counts
from engine.sessions import listing
from schema.connection import Paginator, PlainConnection
from schema.context import Info
from schema.fields import described, from_attributes, resolver
from schema.memory import Memory
from schema.siblings import Sibling, as_siblings, wrap_groups

Interval = counts.Interval
strawberry.enum(Interval, description="A calendar unit. Weeks begin on Monday.")
MemoryGrouping = counts.Grouping
strawberry.enum(
    MemoryGrouping,
    name="MemoryGrouping",
    description="What to count by. A memory counts under each of its tags. CHILD_SCOPE covers "
    "the scope and all below it, whatever the reach.",
)


@strawberry.type(description="How many memories fall in one interval and group.")
class MemoryCount:
    start: datetime | None = described("When the interval begins; null if none was asked for.")
    group: str | None = described(
        "The kind, tag, speaker, role or child; null for those with none."
    )
    count: int = described("Never 0: empty intervals are left out.")


@strawberry.type(description="The memories of one scope that share a `session`.")
class Session:
    sibling: strawberry.Private[Sibling[listing.Session]]
    scope: list[str] = described("The scope that holds it.")
    name: str = described("The `session` of its memories.")
    memory_count: int = described("How many memories it has.")
    started_at: datetime = described("When the first of them occurred.")
    last_active_at: datetime = described("When the last of them occurred.")

    @resolver("Its latest message; null if it has only other kinds of memory.")
    async def last_message(self, info: Info) -> Memory | None:
        async def fetch(sessions: Sequence[listing.Session]) -> list[list[Memory]]:
            found = await info.context.engine.sessions.last_messages(sessions)
            return wrap_groups(Memory.wrap, found)

        return next(iter(await self.sibling.load("last_message", fetch)), None)

    @staticmethod
    def wrap(found: Sequence[listing.Session]) -> list["Session"]:
        return [
            from_attributes(
                Session, sibling.item, sibling=sibling, scope=scope.decode(sibling.item.scope)
            )
            for sibling in as_siblings(found)
        ]


SESSIONS: Paginator[PlainConnection[Session]] = Paginator(
    "sessions", PlainConnection, Session.wrap, True
)

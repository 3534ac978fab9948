"""Root fields for episodes, sessions and memory counts."""

from functools import partial

import strawberry

from schema.connection import Connection, PlainConnection
from schema.context import Info
from schema.conversation import SESSIONS, Interval, MemoryCount, MemoryGrouping, Session
from schema.episode import EPISODES, Episode
from schema.fields import from_attributes, resolver
from schema.memory_inputs import MemoryFilter, to_filter
from schema.paging import Paging, paged
from schema.record import Reach


@strawberry.type
class ConversationQuery:
    """Queries that group memories: by episode, by session or into counts."""

    @paged("Episodes, the latest to begin first.")
    async def episodes(
        self,
        info: Info,
        paging: Paging,
        scope: list[str],
        reach: Reach = Reach.EXACT,
        session: str | None = None,
    ) -> Connection[Episode]:
        engine, rights = info.context.engine, info.context.rights
        fetch = partial(engine.episodes.page, rights, scope, reach, session)
        return await EPISODES.page(info, paging, fetch)

    @paged("Sessions, the most recently active first.")
    async def sessions(
        self,
        info: Info,
        paging: Paging,
        scope: list[str],
        reach: Reach = Reach.EXACT,
    ) -> PlainConnection[Session]:
        engine, rights = info.context.engine, info.context.rights
        fetch = partial(engine.sessions.page, rights, scope, reach)
        return await SESSIONS.page(info, paging, fetch)

    @resolver("The session of this name; null if no memory is in it.")
    async def session(self, info: Info, scope: list[str], name: str) -> Session | None:
        found = await info.context.engine.sessions.get(info.context.rights, scope, name)
        return None if found is None else Session.wrap([found])[0]

    @resolver(
        "Counts memories by when they occurred and by group, in that order. `groupBy` alone lists "
        "a scope's speakers, roles or tags. `timeZone` is an IANA name or an offset. More than "
        "10,000 counts are refused; `first` gives so many of the largest, "
        "and leaves out the null group."
    )
    async def memory_counts(
        self,
        info: Info,
        scope: list[str],
        reach: Reach = Reach.EXACT,
        filter: MemoryFilter | None = None,
        interval: Interval | None = None,
        time_zone: str = "UTC",
        group_by: MemoryGrouping | None = None,
        first: int | None = None,
    ) -> list[MemoryCount]:
        counts = await info.context.engine.counts.count(
            info.context.rights,
            scope,
            reach=reach,
            memory_filter=to_filter(filter),
            interval=interval,
            time_zone=time_zone,
            grouping=group_by,
            first=first,
        )
        return [from_attributes(MemoryCount, count) for count in counts]

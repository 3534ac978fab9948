"""The Episode type."""

from datetime import datetime
from functools import partial

import strawberry

from schema.connection import Connection, Paginator
from schema.context import Info
from schema.entity import Entity
from schema.fields import described, resolver
from schema.memory import OLDEST_MEMORIES, Memory
from schema.paging import Paging, paged
from schema.record import ENTITIES, ScopedRecord


@strawberry.type(
    description="Messages of one session, or of none, with at most 30 minutes between one and "
    "the next."
)
class Episode(ScopedRecord):
    session: str | None = described("The session of its messages.")
    title: str = described(
        "The start of the most informative sentence in a person's own words, or else its date."
    )
    summary: str = described(
        "Up to three such sentences, a line each, with their speakers, or else its length."
    )
    started_at: datetime = described("When its first message occurred.")
    ended_at: datetime = described("When its last message occurred.")
    message_count: int = described("How many messages it has.")

    @paged("Its messages, oldest first.")
    async def memories(self, info: Info, paging: Paging) -> Connection[Memory]:
        fetch = partial(info.context.engine.episodes.messages, info.context.rights)
        return await OLDEST_MEMORIES.nested_page(info, self.sibling, "memories", paging, fetch)

    @resolver("What its messages mention, most often first.")
    async def entities(self, info: Info, first: int = 20) -> list[Entity]:
        engine, rights = info.context.engine, info.context.rights
        engine.limits.check_page(first)
        fetch = partial(engine.episodes.entities, rights, first=first)
        return await self.linked(("entities", first), fetch)

    @paged("All of `entities`, by name.")
    async def entities_connection(self, info: Info, paging: Paging) -> Connection[Entity]:
        fetch = partial(info.context.engine.episodes.entity_pages, info.context.rights)
        return await ENTITIES.nested_page(info, self.sibling, "entities", paging, fetch)


EPISODES: Paginator[Connection[Episode]] = Paginator("episodes", Connection, Episode.wrap, True)

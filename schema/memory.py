"""The Memory type, its revisions, and the payloads of its mutations."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING, Annotated, cast

import strawberry

from engine import records
from engine.agent import procedures
from engine.core import clock
from engine.store.paging import PageRequest
from schema.connection import Connection, Paginator, PlainConnection
from schema.context import Info
from schema.fields import described, from_attributes, resolver
from schema.paging import Paging, paged
from schema.record import ENTITIES, RELATIONS, ScopedRecord
from schema.scalars import JSON

if TYPE_CHECKING:
    from schema.entity import Entity, Relation
    from schema.episode import Episode

LazyEntity = Annotated["Entity", strawberry.lazy("schema.entity")]
LazyRelation = Annotated["Relation", strawberry.lazy("schema.entity")]
LazyEpisode = Annotated["Episode", strawberry.lazy("schema.episode")]

MemoryKind = records.MemoryKind
strawberry.enum(
    MemoryKind,
    description="What sort of thing a memory is. A BLOCK is pinned to every `context`, and is "
    "named by its key. More may be added.",
)


@strawberry.type(
    description="A memory as it was at one revision. It has no `id`, so that a client's cache "
    "cannot mistake it for the current one."
)
class MemoryRevision:
    record_id: strawberry.ID = described("The memory's id.")
    revision: int = described("Which revision this is.")
    updated_at: datetime = described("When it was stored.")
    text: str = described("The text then.")
    tags: list[str] = described("The tags then.")
    metadata: JSON = described("The metadata then.")
    valid_from: datetime | None = described("The start of validity, as known then.")
    valid_to: datetime | None = described("The end of validity, as known then.")

    @staticmethod
    def wrap(found: Sequence[records.Memory]) -> list["MemoryRevision"]:
        return [from_attributes(MemoryRevision, memory, record_id=memory.id) for memory in found]


@strawberry.type(description="A PROCEDURE's steps, triggers and outcomes.")
class Procedure:
    steps: list[str] = described("Its numbered or bulleted lines.")
    triggers: list[str] = described("Its lines that begin with `When:`.")
    successes: int = described("How often it has worked.")
    failures: int = described("How often it has not.")


@strawberry.type(
    description="Something that an agent was told or has learned. Its scope, kind, key, slot and "
    "session are fixed. What it links to can change without a new revision."
)
class Memory(ScopedRecord):
    kind: MemoryKind = described("What sort of thing it is.")
    text: str = described("The text as given, or its gist while it is archived.")
    key: str | None = described("The caller's name for it, unique in its scope.")
    slot: str | None = described(
        "What it is a value of, such as a home city. A slot's memories follow each other in time."
    )
    session: str | None = described("The conversation that it belongs to.")
    speaker: str | None = described("Who said it.")
    role: str | None = described("The speaker's part, such as user or assistant.")
    tags: list[str] = described("Labels to filter by.")
    metadata: JSON = described("The caller's own JSON object.")
    importance: float = described("From 0 to 1.")
    confidence: float = described("How sure its writer was, from 0 to 1.")
    occurred_at: datetime = described("When it was said, or happened.")
    sort_key: str = described(
        "Compare these as strings to get the order of `memories`, oldest first."
    )
    valid_from: datetime | None = described("When it became true; null if it always was.")
    valid_to: datetime | None = described("The first moment it is no longer true; null if none.")
    expires_at: datetime | None = described("When it stops being readable and is erased.")
    reinforcements: int = described(
        "How many more times the same thing was remembered. It rises without a new revision."
    )

    source_ids: list[strawberry.ID] = described(
        "The ids of the memories that it was derived from. In a change or a cache, some may name "
        "memories that have gone since."
    )
    uses: int = described("How often it was marked as used. It rises without a new revision.")
    novelty: float | None = described(
        "From 0, where an earlier memory has all its words, to 1. Null until consolidation."
    )

    @resolver(
        "The speaker's day, as YYYY-MM-DD: at the offset that `occurredAt` was given with, or else "
        "in the scope's time zone."
    )
    async def occurred_on(self, info: Info) -> str:
        return str(await self.sibling.load("day", info.context.engine.scope_settings.days_of))

    @resolver("From 1 when fresh towards 0. Use and feedback reshape how fast it falls.")
    def strength(self) -> float:
        memory: records.Memory = self.sibling.item
        return memory.strength(clock.now())

    @resolver("Whether `text` is only a gist, until `rehydrate` brings the rest back.")
    def archived(self) -> bool:
        return self.sibling.item.archived_text is not None

    @resolver("Null unless it is a PROCEDURE.")
    def procedure(self) -> Procedure | None:
        found = procedures.Procedure.of(self.sibling.item)
        return None if found is None else from_attributes(Procedure, found)

    @resolver("The facts that consolidation found to contradict it.")
    async def conflicts(self, info: Info, first: int = 20) -> list["Memory"]:
        return await self.linked_by_ids(info, "conflict_ids", records.Memory, first)

    @paged("All of `conflicts`, oldest first.")
    async def conflicts_connection(self, info: Info, paging: Paging) -> Connection["Memory"]:
        return await self.page_by_ids(info, "conflict_ids", records.Memory, OLDEST_MEMORIES, paging)

    @resolver("The memories that it was derived from.")
    async def sources(self, info: Info, first: int = 20) -> list["Memory"]:
        return await self.linked_by_ids(info, "source_ids", records.Memory, first)

    @paged("All of `sources`, oldest first.")
    async def sources_connection(self, info: Info, paging: Paging) -> Connection["Memory"]:
        return await self.page_by_ids(info, "source_ids", records.Memory, OLDEST_MEMORIES, paging)

    @resolver("The memories that were derived from it, oldest first.")
    async def derived(self, info: Info, first: int = 20) -> list["Memory"]:
        fetch = info.context.engine.provenance.derived_memories
        return await self.first_linked(info, "derived", first, fetch)

    @paged("All of `derived`, oldest first.")
    async def derived_connection(self, info: Info, paging: Paging) -> Connection["Memory"]:
        fetch = info.context.engine.provenance.derived_memories
        return await OLDEST_MEMORIES.nested_page(info, self.sibling, "derived", paging, fetch)

    @resolver("What it mentions, its speaker first.")
    async def entities(self, info: Info, first: int = 20) -> list[LazyEntity]:
        return await self.linked_by_ids(info, "entity_ids", records.Entity, first)

    @paged("All of `entities`, by name.")
    async def entities_connection(self, info: Info, paging: Paging) -> Connection[LazyEntity]:
        return await self.page_by_ids(info, "entity_ids", records.Entity, ENTITIES, paging)

    @resolver("The relations that it is a source of.")
    async def relations(self, info: Info, first: int = 20) -> list[LazyRelation]:
        return await self.linked_by_ids(info, "relation_ids", records.Relation, first)

    @paged("All of `relations`, the latest stored first.")
    async def relations_connection(self, info: Info, paging: Paging) -> Connection[LazyRelation]:
        return await self.page_by_ids(info, "relation_ids", records.Relation, RELATIONS, paging)

    @resolver("The episode that a message is part of.")
    async def episode(self, info: Info) -> LazyEpisode | None:
        fetch = partial(info.context.engine.episodes.containing, info.context.rights)
        return next(iter(await self.linked("episode", fetch)), None)

    @resolver(
        "The id of its episode. Like other links it changes with no revision, so it is null in "
        "a change that is sent before the message is linked."
    )
    async def episode_id(self, info: Info) -> strawberry.ID | None:
        fetch = partial(info.context.engine.episodes.ids_of, info.context.rights)
        return cast("strawberry.ID | None", await self.sibling.load("episode_id", fetch))

    @resolver("The revisions before this one, newest first.")
    async def history(self, info: Info, first: int = 20) -> list[MemoryRevision]:
        engine = info.context.engine
        engine.limits.check_page(first)
        fetch = partial(engine.memories.history, request=PageRequest(first, descending=True))
        return MemoryRevision.wrap((await self.sibling.load(("history", first), fetch)).items)

    @paged("All of `history`, newest first.")
    async def history_connection(
        self, info: Info, paging: Paging
    ) -> PlainConnection[MemoryRevision]:
        fetch = info.context.engine.memories.history
        return await _HISTORY.nested_page(info, self.sibling, "history", paging, fetch)


OLDEST_MEMORIES: Paginator[Connection[Memory]] = Paginator("memories", Connection, Memory.wrap)
NEWEST_MEMORIES: Paginator[Connection[Memory]] = Paginator(
    "memories", Connection, Memory.wrap, True
)
_HISTORY: Paginator[PlainConnection[MemoryRevision]] = Paginator(
    "history", PlainConnection, MemoryRevision.wrap, True, key="revision", key_type=int
)
PAST_MEMORIES: Paginator[PlainConnection[MemoryRevision]] = Paginator(
    "memoriesAsOf", PlainConnection, MemoryRevision.wrap, True
)


@strawberry.type(description="The outcome of `remember`.")
class RememberPayload:
    memories: list[Memory] = described("One for each input, in the same order.")

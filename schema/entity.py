"""Entities and relations, which refer to each other."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial

import strawberry

from engine import graph, records
from schema.connection import Connection, Paginator, PlainConnection
from schema.context import Info
from schema.fields import described, from_attributes, resolver
from schema.memory import NEWEST_MEMORIES, OLDEST_MEMORIES, Memory
from schema.paging import Paging, paged
from schema.record import RELATIONS, ScopedRecord
from schema.scalars import JSON


@strawberry.type(
    description="Someone or something that memories mention. A scope has one for each type and "
    "name, where case, width and spacing make no difference."
)
class Entity(ScopedRecord):
    name: str = described("As it was first spelled.")
    type: str | None = described(
        "Such as person or place. Extraction may guess it; a stated type replaces a guess."
    )
    aliases: list[str] = described("Other names that mean it.")
    metadata: JSON = described("The caller's own JSON object.")
    mention_count: int = described("How many memories mention it.")

    @paged("The memories that mention it, newest first, whatever their valid time.")
    async def memories(self, info: Info, paging: Paging) -> Connection[Memory]:
        fetch = partial(info.context.engine.entities.mentions, info.context.rights)
        return await NEWEST_MEMORIES.nested_page(info, self.sibling, "memories", paging, fetch)

    @paged("The relations to and from it that hold at `validAt`, by default now; newest first.")
    async def relations(
        self,
        info: Info,
        paging: Paging,
        valid_at: datetime | None = None,
        predicates: list[str] | None = None,
        exclude_predicates: list[str] | None = None,
    ) -> Connection["Relation"]:
        wanted = graph.RelationFilter(
            predicates=predicates, exclude_predicates=exclude_predicates, valid_at=valid_at
        )
        fetch = partial(info.context.engine.relations.of_entities, info.context.rights, wanted)
        return await RELATIONS.nested_page(info, self.sibling, repr(wanted), paging, fetch)


@strawberry.type(description="A statement that joins two entities.")
class Relation(ScopedRecord):
    subject_id: strawberry.ID = described("The subject's id as of this revision.")
    predicate: str = described("Such as works_at. `mentioned_with` has no direction.")
    object_id: strawberry.ID = described("The object's id as of this revision.")
    exclusive: bool = described("The subject has one object at a time under this predicate.")
    weight: int = described("How many memories are its sources.")
    valid_from: datetime | None = described("When it became true; null if it always was.")
    valid_to: datetime | None = described("The first moment it is no longer true; null if none.")

    @resolver("Null only in a change whose entity is now erased. A merged one gives the one kept.")
    async def subject(self, info: Info) -> Entity | None:
        return await self._end(info, "subject_id")

    @resolver("Null only in a change whose entity is now erased. A merged one gives the one kept.")
    async def object(self, info: Info) -> Entity | None:
        return await self._end(info, "object_id")

    @resolver("The memories that it was derived from, oldest first.")
    async def sources(self, info: Info, first: int = 20) -> list[Memory]:
        fetch = info.context.engine.relations.sources
        return await self.first_linked(info, "sources", first, fetch)

    @paged("All of `sources`, oldest first.")
    async def sources_connection(self, info: Info, paging: Paging) -> Connection[Memory]:
        fetch = info.context.engine.relations.sources
        return await OLDEST_MEMORIES.nested_page(info, self.sibling, "sources", paging, fetch)

    @resolver(
        "The words that it rests on, from its latest source. Null if it has none, as when a "
        "caller stated it."
    )
    async def quote(self, info: Info) -> str | None:
        return await self.sibling.load("quote", info.context.engine.relations.quotes)

    async def _end(self, info: Info, field: str) -> Entity | None:
        store, rights = info.context.engine.store, info.context.rights

        async def fetch(relations: Sequence[records.Relation]) -> list[list[records.Entity]]:
            ids = [[getattr(relation, field)] for relation in relations]
            return await store.get_groups(rights, records.Entity, ids)

        return next(iter(await self.linked(field, fetch)), None)


@strawberry.type(description="A relation as it was at one revision.")
class RelationRevision:
    record_id: strawberry.ID = described("The relation's id.")
    revision: int = described("Which revision this is.")
    updated_at: datetime = described("When it was stored.")
    subject_id: strawberry.ID = described("The subject then.")
    predicate: str = described("What it says of the two.")
    object_id: strawberry.ID = described("The object then.")
    exclusive: bool = described("The subject has one object at a time under this predicate.")
    weight: int = described("How many sources it had.")
    valid_from: datetime | None = described("The start of validity, as known then.")
    valid_to: datetime | None = described("The end of validity, as known then.")

    @staticmethod
    def wrap(found: Sequence[records.Relation]) -> list["RelationRevision"]:
        return [
            from_attributes(RelationRevision, relation, record_id=relation.id) for relation in found
        ]


@strawberry.type(description="Some entities, and relations among them.")
class Subgraph:
    entities: list[Entity] = described("Nearest first; on a path, in its order.")
    relations: list[Relation] = described("Strongest first; on a path, in its order.")
    truncated: bool = described("A bound was reached, so there may be more.")

    @staticmethod
    def of(found: graph.Subgraph) -> "Subgraph":
        entities, relations = Entity.wrap(found.entities), Relation.wrap(found.relations)
        return Subgraph(entities=entities, relations=relations, truncated=found.truncated)


PAST_RELATIONS: Paginator[PlainConnection[RelationRevision]] = Paginator(
    "relationsAsOf", PlainConnection, RelationRevision.wrap, True
)

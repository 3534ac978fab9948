"""Root fields for entities, relations and graph searches."""

from datetime import datetime
from functools import partial

import strawberry

from engine.graph import EntityDraft, RelationDraft, RelationFilter
from schema.connection import Connection, PlainConnection
from schema.context import Info
from schema.entity import (
    PAST_RELATIONS,
    Entity,
    Relation,
    RelationRevision,
    Subgraph,
)
from schema.entity_inputs import EntityInput, EntityPatch, RelationInput
from schema.fields import provided_fields, resolver
from schema.paging import Paging, paged
from schema.record import ENTITIES, RELATIONS, Reach


@strawberry.type
class GraphQuery:
    """Queries that list entities and relations, and search the graph."""

    @paged(
        "Entities by name. `name` finds those whose name or an alias begins with it. Each word of "
        "`search` must begin some word of the name or an alias, whatever the case or accents."
    )
    async def entities(
        self,
        info: Info,
        paging: Paging,
        scope: list[str],
        reach: Reach = Reach.EXACT,
        name: str | None = None,
        type: str | None = None,
        search: str | None = None,
    ) -> Connection[Entity]:
        engine, rights = info.context.engine, info.context.rights
        fetch = partial(engine.entities.page, rights, scope, reach, name, search, type)
        return await ENTITIES.page(info, paging, fetch)

    @paged(
        "The relations that hold at `validAt`, by default now, and meet all the other conditions; "
        "the latest stored first. Either end of a `mentioned_with` counts as its subject or object."
    )
    async def relations(
        self,
        info: Info,
        paging: Paging,
        scope: list[str],
        reach: Reach = Reach.EXACT,
        predicate: str | None = None,
        valid_at: datetime | None = None,
        any_validity: bool = False,
        subject_id: strawberry.ID | None = None,
        object_id: strawberry.ID | None = None,
        predicates: list[str] | None = None,
        exclude_predicates: list[str] | None = None,
    ) -> Connection[Relation]:
        engine, rights = info.context.engine, info.context.rights
        relation_filter = RelationFilter(
            subject_id, object_id, predicate, predicates, exclude_predicates, valid_at, any_validity
        )
        fetch = partial(engine.relations.page, rights, scope, reach, relation_filter)
        return await RELATIONS.page(info, paging, fetch)

    @paged(
        "The revisions that were current at `knownAt`, less what has been erased since. "
        "Here `validAt` defaults to `knownAt`."
    )
    async def relations_as_of(
        self,
        info: Info,
        paging: Paging,
        scope: list[str],
        known_at: datetime,
        predicate: str | None = None,
        valid_at: datetime | None = None,
        any_validity: bool = False,
        subject_id: strawberry.ID | None = None,
        object_id: strawberry.ID | None = None,
        predicates: list[str] | None = None,
        exclude_predicates: list[str] | None = None,
    ) -> PlainConnection[RelationRevision]:
        engine, rights = info.context.engine, info.context.rights
        relation_filter = RelationFilter(
            subject_id, object_id, predicate, predicates, exclude_predicates, valid_at, any_validity
        )
        fetch = partial(engine.relations.page_as_of, rights, scope, known_at, relation_filter)
        return await PAST_RELATIONS.page(info, paging, fetch)

    @resolver(
        "What lies within `depth` steps (at most 4) of an entity, or without `around` the scope's "
        "best-connected entities. It has at most `first` entities and five times as many relations."
    )
    async def graph(
        self,
        info: Info,
        scope: list[str],
        around: strawberry.ID | None = None,
        depth: int = 2,
        valid_at: datetime | None = None,
        first: int = 100,
    ) -> Subgraph:
        traversal, rights = info.context.engine.traversal, info.context.rights
        return Subgraph.of(await traversal.graph(rights, scope, around, depth, valid_at, first))

    @resolver(
        "A shortest chain of relations, in either direction, between two entities. "
        "It is empty if there is none within `maxLength`, which is at most 8."
    )
    async def shortest_path(
        self,
        info: Info,
        scope: list[str],
        from_id: strawberry.ID,
        to_id: strawberry.ID,
        max_length: int = 6,
        valid_at: datetime | None = None,
    ) -> Subgraph:
        traversal, rights = info.context.engine.traversal, info.context.rights
        found = await traversal.shortest_path(rights, scope, (from_id, to_id), max_length, valid_at)
        return Subgraph.of(found)


@strawberry.type
class GraphMutation:
    """Mutations that create, change and merge entities, and state or end relations."""

    @resolver(
        "Makes an entity, or adds to the one of that name and type. It then stays when nothing "
        "mentions it, and memories stored from now on are linked to it by its names."
    )
    async def upsert_entity(self, info: Info, scope: list[str], entity: EntityInput) -> Entity:
        engine, rights = info.context.engine, info.context.rights
        return Entity.of(
            await engine.entities.upsert(rights, scope, EntityDraft(**provided_fields(entity)))
        )

    @resolver(
        "Renames or otherwise changes an entity. It is a CONFLICT if another has that name and "
        "type, or if `ifRevision` is given and the entity has another revision."
    )
    async def revise_entity(
        self, info: Info, id: strawberry.ID, patch: EntityPatch, if_revision: int | None = None
    ) -> Entity:
        engine, rights = info.context.engine, info.context.rights
        return Entity.of(
            await engine.entities.revise(rights, id, provided_fields(patch), if_revision)
        )

    @resolver(
        "Folds entities into one, which takes their mentions, names and relations. Relations that "
        "then say the same become one. The merged ids go on leading to the entity kept."
    )
    async def merge_entities(
        self, info: Info, keep_id: strawberry.ID, merge_ids: list[strawberry.ID]
    ) -> Entity:
        engine, rights = info.context.engine, info.context.rights
        return Entity.of(await engine.entities.merge(rights, keep_id, merge_ids))

    @resolver("Joins two entities of a scope. Stating a relation again adds to its sources.")
    async def relate(self, info: Info, scope: list[str], relation: RelationInput) -> Relation:
        engine, rights = info.context.engine, info.context.rights
        draft = RelationDraft(**provided_fields(relation))
        return Relation.of(await engine.relations.relate(rights, scope, draft))

    @resolver(
        "Records that a relation stopped being true, by default now. It stays in the past. "
        "`sourceId` is a memory that says so, which then supersedes those that stated it."
    )
    async def end_relation(
        self,
        info: Info,
        id: strawberry.ID,
        at: datetime | None = None,
        source_id: strawberry.ID | None = None,
    ) -> Relation:
        engine, rights = info.context.engine, info.context.rights
        return Relation.of(await engine.relations.end(rights, id, at, source_id))

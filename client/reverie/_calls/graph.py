"""Entities, relations and episodes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from reverie._calls.call import PAGED, SCOPE, SPAN, Call, Operation, given
from reverie._calls.shapes import Shape, one, page
from reverie._conversion import read, selection
from reverie.inputs import Reach, Scope
from reverie.models import Entity, Episode, Page, Relation, Subgraph


def _read_graph(data: Mapping[str, Any]) -> Subgraph:
    """Its relations' ends are among its entities, so they are not fetched again for each."""
    found = read(Subgraph, data)
    by_id = {entity.id: entity for entity in found.entities}
    joined = [
        replace(each, subject=by_id.get(each.subject_id), object=by_id.get(each.object_id))
        for each in found.relations
    ]
    return replace(found, relations=joined)


ENTITIES = Operation(
    "query",
    "entities",
    page(Entity),
    **SPAN,
    **PAGED,
    name="String",
    search="String",
    type="String",
)
RELATIONS = Operation(
    "query",
    "relations",
    page(Relation),
    **SPAN,
    **PAGED,
    subjectId="ID",
    objectId="ID",
    predicate="String",
    predicates="[String!]",
    excludePredicates="[String!]",
    validAt="DateTime",
    anyValidity="Boolean",
)
GRAPH = Operation(
    "query",
    "graph",
    Shape(selection(Subgraph, omit=("subject", "object")), _read_graph),
    **SCOPE,
    around="ID",
    depth="Int",
    validAt="DateTime",
    first="Int",
)
EPISODES = Operation("query", "episodes", page(Episode), **SPAN, **PAGED, session="String")
UPSERT_ENTITY = Operation("mutation", "upsertEntity", one(Entity), **SCOPE, entity="EntityInput!")
RELATE = Operation("mutation", "relate", one(Relation), **SCOPE, relation="RelationInput!")
END_RELATION = Operation("mutation", "endRelation", one(Relation), id="ID!", at="DateTime")


def entities(
    *,
    scope: Scope,
    reach: Reach = "EXACT",
    name: str | None = None,
    search: str | None = None,
    type: str | None = None,
    first: int = 20,
    after: str | None = None,
    last: int | None = None,
    before: str | None = None,
    total_count: bool = False,
) -> Call[Page[Entity]]:
    """A page of entities, by name. `name` is a prefix, and `search` finds any word of a name."""
    return ENTITIES(
        scope=scope,
        reach=reach,
        name=name,
        search=search,
        type=type,
        first=first,
        after=after,
        last=last,
        before=before,
        total_count=total_count,
    )


def relations(
    *,
    scope: Scope,
    reach: Reach = "EXACT",
    subject_id: str | None = None,
    object_id: str | None = None,
    predicate: str | None = None,
    predicates: Sequence[str] | None = None,
    exclude_predicates: Sequence[str] | None = None,
    valid_at: datetime | None = None,
    any_validity: bool = False,
    first: int = 20,
    after: str | None = None,
    last: int | None = None,
    before: str | None = None,
    total_count: bool = False,
) -> Call[Page[Relation]]:
    """A page of the relations that hold at `valid_at`, by default now; the latest stored first."""
    return RELATIONS(
        scope=scope,
        reach=reach,
        subject_id=subject_id,
        object_id=object_id,
        predicate=predicate,
        predicates=predicates,
        exclude_predicates=exclude_predicates,
        valid_at=valid_at,
        any_validity=any_validity,
        first=first,
        after=after,
        last=last,
        before=before,
        total_count=total_count,
    )


def graph(
    *,
    scope: Scope,
    around: str | None = None,
    depth: int = 2,
    valid_at: datetime | None = None,
    first: int = 100,
) -> Call[Subgraph]:
    """A scope's entities and relations, or those `around` one entity's id."""
    return GRAPH(scope=scope, around=around, depth=depth, valid_at=valid_at, first=first)


def episodes(
    *,
    scope: Scope,
    reach: Reach = "EXACT",
    session: str | None = None,
    first: int = 20,
    after: str | None = None,
    last: int | None = None,
    before: str | None = None,
    total_count: bool = False,
) -> Call[Page[Episode]]:
    """A page of episodes, the latest to begin first."""
    return EPISODES(
        scope=scope,
        reach=reach,
        session=session,
        first=first,
        after=after,
        last=last,
        before=before,
        total_count=total_count,
    )


def upsert_entity(
    name: str,
    *,
    scope: Scope,
    type: str | None = None,
    aliases: Sequence[str] | None = None,
    metadata: Mapping[str, Any] | None = None,
) -> Call[Entity]:
    """Make an entity, or add to the one of that name and type."""
    entity = given(name=name, type=type, aliases=aliases, metadata=metadata)
    return UPSERT_ENTITY(scope=scope, entity=entity, repeatable=True)


def relate(
    subject_id: str,
    predicate: str,
    object_id: str,
    *,
    scope: Scope,
    exclusive: bool = False,
    valid_from: datetime | None = None,
    valid_to: datetime | None = None,
    source_ids: Sequence[str] | None = None,
) -> Call[Relation]:
    """Join two entities. An `exclusive` relation ends the subject's earlier exclusive one."""
    relation = given(
        subject_id=subject_id,
        predicate=predicate,
        object_id=object_id,
        exclusive=exclusive,
        valid_from=valid_from,
        valid_to=valid_to,
        source_ids=source_ids,
    )
    return RELATE(scope=scope, relation=relation, repeatable=True)


def end_relation(id: str, *, at: datetime | None = None) -> Call[Relation]:
    """Record that a relation stopped being true, by default now."""
    return END_RELATION(id=id, at=at, repeatable=True)

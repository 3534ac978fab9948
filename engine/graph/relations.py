"""Queries and mutations on relations."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from engine.core import clock
from engine.core.errors import NotFound
from engine.core.limits import Limits, check_label
from engine.core.rights import Rights
from engine.core.scope import Reach
from engine.graph.claims import implied_endings
from engine.graph.quotes import quoted_sources
from engine.graph.relation_filter import RelationFilter
from engine.graph.relation_resolution import RelationResolver, Triple, ordered_ends
from engine.graph.revalidation import Revalidation
from engine.graph.sources import Source
from engine.records import Document, Entity, Memory, Relation
from engine.records.memory import unexpired
from engine.records.validity import check_validity
from engine.store.changeset import Changeset
from engine.store.paging import Page, PageRequest
from engine.store.queries import missing
from engine.store.store import Store
from engine.store.transaction import Transaction


@dataclass(kw_only=True)
class RelationDraft:
    """A caller's input for stating a relation."""

    subject_id: str
    predicate: str
    object_id: str
    exclusive: bool = False
    valid_from: datetime | None = None
    valid_to: datetime | None = None
    source_ids: list[str] | None = None


class Relations:
    """States, ends and lists relations."""

    def __init__(self, store: Store, limits: Limits) -> None:
        self._store = store
        self._limits = limits

    async def relate(self, rights: Rights, scope: Sequence[str], draft: RelationDraft) -> Relation:
        target = rights.writable(scope)
        check_label("relation.predicate", draft.predicate)
        self._limits.check_batch("relation.sourceIds", draft.source_ids or [])

        async def store_relation(transaction: Transaction) -> Relation:
            triple = await _to_triple(transaction, draft)
            await transaction.require_memories("relation.sourceIds", draft.source_ids)
            changeset = Changeset(transaction, Relation)
            resolver = RelationResolver(changeset)
            await resolver.load([triple])
            relation = resolver.resolve(triple)
            if draft.source_ids:
                sources = {"_id": {"$in": draft.source_ids}}
                new = sources | {"relation_ids": {"$ne": relation.id}}
                relation.weight += len(await transaction.ids(Memory.collection, new))
                cited = {"$addToSet": {"relation_ids": relation.id, "cited_by": relation.id}}
                await transaction.update(Memory.collection, sources, cited)
            else:
                relation.independent = True
            await resolver.cite_for_revived()
            revalidation = Revalidation(changeset)
            revalidation.add_changed_relations()
            await revalidation.run()
            await changeset.save()
            return relation

        return await self._store.write(target, store_relation)

    async def end(
        self, rights: Rights, relation_id: str, at: datetime | None, source_id: str | None = None
    ) -> Relation:
        scope = await self._store.scope_to_change(rights, Relation, "id", relation_id)

        async def store_end(transaction: Transaction) -> Relation:
            changeset = Changeset(transaction, Relation)
            if not (found := await changeset.find({"_id": relation_id})):
                raise missing(Relation, "id", relation_id)
            relation, now = found[0], transaction.now
            # Repeating "end it now" must not move the end.
            end = at or min(now, relation.stated_valid_to or now)
            check_validity("at", relation.valid_from, end)
            if source_id is not None:
                await transaction.require_memories("sourceId", [source_id])
                relation.ended_by = source_id
            elif end != relation.valid_to:
                relation.ended_by = None
            relation.stated_valid_to = relation.valid_to = end
            relation.asserted = True
            revalidation = Revalidation(changeset)
            revalidation.add_relation(relation)
            await _overrule_repeats(transaction, revalidation, relation, end)
            await revalidation.run()
            await changeset.save()
            return relation

        return await self._store.write(scope, store_end)

    async def page(
        self,
        rights: Rights,
        scope: Sequence[str],
        reach: Reach,
        relation_filter: RelationFilter,
        request: PageRequest,
    ) -> Page[Relation]:
        query = rights.readable(scope, reach).query()
        query |= await relation_filter.conditions(self._store, rights, clock.now())
        return (await self._store.pages(Relation, [query], request))[0]

    async def page_as_of(
        self,
        rights: Rights,
        scope: Sequence[str],
        known_at: datetime,
        relation_filter: RelationFilter,
        request: PageRequest,
    ) -> Page[Relation]:
        query = rights.readable(scope).query()
        query |= await relation_filter.conditions(self._store, rights, known_at)
        return await self._store.page_as_of(Relation, query, known_at, request)

    async def of_entities(
        self,
        rights: Rights,
        relation_filter: RelationFilter,
        entities: Sequence[Entity],
        request: PageRequest,
    ) -> list[Page[Relation]]:
        wanted = await relation_filter.conditions(self._store, rights, clock.now())
        queries = [
            {"scope": entity.scope, "ends": entity.id} | wanted
            for entity in await self._store.refresh(rights, entities)
        ]
        return await self._store.pages(Relation, queries, request)

    async def sources(
        self, relations: Sequence[Relation], request: PageRequest
    ) -> list[Page[Memory]]:
        readable = unexpired(clock.now())
        queries = [{"scope": each.scope, "relation_ids": each.id} | readable for each in relations]
        return await self._store.pages(Memory, queries, request)

    async def quotes(self, relations: Sequence[Relation]) -> list[str | None]:
        """The words of each one's latest source that has any."""
        return [found and found[1] for found in await quoted_sources(self._store, relations)]


async def _overrule_repeats(
    transaction: Transaction, revalidation: Revalidation, relation: Relation, end: datetime
) -> None:
    """Saying it again after its end was wrong, and so must not end what took its place."""
    fields: dict[str, Document] = {}
    for source in await Source.find(transaction, {"relation_ids": relation.id}):
        is_repeat = end <= source.moments[0] != relation.valid_from
        if is_repeat and (implied := implied_endings(source.claims, [relation])):
            revalidation.add_endings(source)
            fields[source.id] = {"claims": [c for c in source.claims if c not in implied]}
    await transaction.set_fields(Memory.collection, fields)


async def _to_triple(transaction: Transaction, draft: RelationDraft) -> Triple:
    named = {"subjectId": draft.subject_id, "objectId": draft.object_id}
    found = await transaction.find(Entity, Entity.by_ids(list(named.values())))
    kept = {each: entity.id for entity in found for each in entity.ids}
    for name, entity_id in named.items():
        if entity_id not in kept:
            raise NotFound(f"relation.{name}: there is no entity {entity_id!r:.60} in this scope")
    valid_from = draft.valid_from or (transaction.now if draft.exclusive else None)
    check_validity("relation.validTo", valid_from, draft.valid_to)
    subject_id, object_id = ordered_ends(
        kept[draft.subject_id], draft.predicate, kept[draft.object_id]
    )
    return Triple(
        subject_id, draft.predicate, object_id, draft.exclusive, valid_from, draft.valid_to, True
    )

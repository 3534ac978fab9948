"""Erasing entities and relations by id, one bounded transaction at a time."""

from collections import Counter

from engine.graph.claims import implied_endings
from engine.graph.maintenance import prune_entities
from engine.graph.revalidation import Revalidation
from engine.graph.sources import Source
from engine.records import Document, Entity, Memory, Relation
from engine.records.claim import Claim, states
from engine.store.batching import BATCH
from engine.store.changeset import Changeset
from engine.store.transaction import Transaction


async def erase_relations(ids: list[str], transaction: Transaction) -> tuple[int, bool]:
    count = await _erase_relations(transaction, {"_id": {"$in": ids}})
    return count or 0, count is None


async def erase_entities(ids: list[str], transaction: Transaction) -> tuple[int, bool]:
    """Erase relations, then mentions, then entities. Returns the count and whether work remains."""
    if await _erase_relations(transaction, {"ends": {"$in": ids}}, skip_entities=ids) != 0:
        return 0, True
    these = {"$in": ids}
    about = {"claims": {"$or": [{"subject_id": these}, {"object_id": these}]}}
    if await _unlink(transaction, {"entity_ids": these}, about):
        return 0, True
    entities = await transaction.find(Entity, {"_id": {"$in": ids}})
    await transaction.erase(entities)
    return len(entities), False


async def _erase_relations(
    transaction: Transaction, query: Document, skip_entities: list[str] | None = None
) -> int | None:
    """How many were erased; None if sources must first be unlinked in further transactions."""
    changeset = Changeset(transaction, Relation)
    relations = await changeset.find(query, limit=BATCH)
    if not relations:
        return 0
    revalidation = Revalidation(changeset)
    if await _unlink_sources(transaction, revalidation, relations):
        return None
    for relation in relations:
        revalidation.add_relation(relation)
    await changeset.erase(relations)
    await revalidation.run()
    await changeset.save()
    ends = {end for relation in relations for end in relation.ends} - set(skip_entities or ())
    await prune_entities(transaction, Counter(dict.fromkeys(ends, 0)))
    return len(relations)


async def _unlink_sources(
    transaction: Transaction, revalidation: Revalidation, relations: list[Relation]
) -> bool:
    """Remove relations and their claims from one batch of memories. True if more may remain."""
    by_id = {relation.id: relation for relation in relations}
    query = {"relation_ids": {"$in": list(by_id)}}
    found = await transaction.documents(Memory.collection, query, Source.FIELDS, limit=BATCH)
    fields: dict[str, Document] = {}
    for source in map(Source.of, found):
        revalidation.add_endings(source)
        erased = [by_id[each] for each in source.relation_ids if each in by_id]
        fields[source.id] = {
            "relation_ids": [each for each in source.relation_ids if each not in by_id],
            "cited_by": [each for each in source.cited_by if each not in by_id],
            "claims": _without(source.claims, erased),
        }
    await transaction.set_fields(Memory.collection, fields)
    return len(found) == BATCH


def _without(claims: list[Claim], erased: list[Relation]) -> list[Claim]:
    """Less those that state these relations, and the endings that only followed from those."""
    implied = implied_endings(claims, erased)
    return [c for c in claims if c not in implied and not any(states(c, each) for each in erased)]


async def _unlink(transaction: Transaction, links: Document, also: Document) -> bool:
    """Remove some ids from one batch of memories' links. Returns whether more may remain."""
    ids = await transaction.ids(Memory.collection, links, BATCH)
    if ids:
        pulled = {"$pull": links | also}
        await transaction.update(Memory.collection, {"_id": {"$in": ids}}, pulled)
    return len(ids) == BATCH

"""Erasing entities and relations by id, one bounded transaction at a time."""

from collections import Counter

from engine.graph.maintenance import prune_entities, remove_relations
from engine.records import Document, Entity, Memory, Relation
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
    if await _unlink(transaction, {"entity_ids": {"$in": ids}}):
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
    these = {"$in": [relation.id for relation in relations]}
    if await _unlink(transaction, {"relation_ids": these}, {"cited_by": these}):
        return None
    await remove_relations(changeset, relations)
    await changeset.save()
    ends = {end for relation in relations for end in relation.ends} - set(skip_entities or ())
    await prune_entities(transaction, Counter(dict.fromkeys(ends, 0)))
    return len(relations)


async def _unlink(transaction: Transaction, links: Document, also: Document | None = None) -> bool:
    """Remove some ids from one batch of memories' links. Returns whether more may remain."""
    ids = await transaction.ids(Memory.collection, links, BATCH)
    if ids:
        pulled = {"$pull": links | (also or {})}
        await transaction.update(Memory.collection, {"_id": {"$in": ids}}, pulled)
    return len(ids) == BATCH

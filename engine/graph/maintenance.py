"""Updates entities and relations when their source memories change or are erased."""

from collections import Counter
from collections.abc import Sequence

from engine.graph.revalidation import Revalidation
from engine.graph.sources import Source
from engine.graph.stated_names import update_stated_names
from engine.records import Entity, Memory, Relation
from engine.records.relation import MENTIONED_WITH
from engine.store.changeset import Changeset
from engine.store.transaction import Transaction

_MEMORY_START = {"$ifNull": ["$valid_from", "$occurred_at"]}


async def clean_up_links(transaction: Transaction, erased: Sequence[Memory]) -> None:
    relations = Changeset(transaction, Relation)
    await remove_links(relations, Revalidation(relations), erased)


async def remove_links(
    relations: Changeset[Relation], revalidation: Revalidation, lost: Sequence[Memory]
) -> None:
    """Lower counts, erase what has no source left, and save the relations.

    Each of `lost` holds the links and claims that a stored memory no longer has.
    """
    transaction = relations.transaction
    counts = Counter(each for memory in lost for each in memory.relation_ids)
    if counts:
        await relations.find({"_id": {"$in": list(counts)}})
    affected = [relation for relation in relations.records if relation.id in counts]
    for relation in affected:
        relation.weight -= counts[relation.id]
        revalidation.add_relation(relation)
    for memory in lost:
        revalidation.add_endings(Source.of_memory(memory))
    unsupported = [each for each in affected if each.weight <= 0 and not each.independent]
    await relations.erase(unsupported)
    await revalidation.run()
    starts = {memory.start for memory in lost}
    await update_first_mentions(
        transaction, [r for r in affected if r.valid_from in starts and r.weight > 0]
    )
    await relations.save()
    await update_stated_names(transaction, lost)
    lost_mentions = Counter(each for memory in lost for each in memory.entity_ids)
    lost_mentions.update({end: 0 for relation in unsupported for end in relation.ends})
    await prune_entities(transaction, lost_mentions)


async def prune_entities(transaction: Transaction, lost_mentions: Counter[str]) -> None:
    """Lower mention counts, and erase extracted entities with no mention or relation left."""
    if not lost_mentions:
        return
    entities = Changeset(transaction, Entity)
    orphans = []
    for entity in await entities.find({"_id": {"$in": list(lost_mentions)}}):
        entity.mention_count -= lost_mentions[entity.id]
        if entity.mention_count > 0:
            continue
        if not (
            entity.asserted or await transaction.ids(Relation.collection, {"ends": entity.id}, 1)
        ):
            orphans.append(entity)
        elif lost_mentions[entity.id]:
            entity.redacted_below = entity.revision + 1
    await entities.erase(orphans)
    await entities.save()


async def update_first_mentions(transaction: Transaction, relations: Sequence[Relation]) -> None:
    """Make each extracted `mentioned_with` among these valid from its earliest source."""
    by_id = {r.id: r for r in relations if r.predicate == MENTIONED_WITH and not r.asserted}
    if not by_id:
        return
    sourced = {"relation_ids": {"$in": list(by_id)}}
    for found in await transaction.aggregate(
        Memory.collection,
        sourced,
        {"$unwind": "$relation_ids"},
        {"$match": sourced},
        {"$group": {"_id": "$relation_ids", "start": {"$min": _MEMORY_START}}},
    ):
        by_id[found["_id"]].valid_from = found["start"]

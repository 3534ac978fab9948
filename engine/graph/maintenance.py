"""Updates entities and relations when their source memories change or are erased."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from engine.core.clock import LATEST, MILLISECOND
from engine.graph.relation_resolution import MEMORY_START
from engine.records import Entity, Memory, Relation
from engine.records.relation import MENTIONED_WITH
from engine.store.changeset import Changeset
from engine.store.timeline import Timeline
from engine.store.transaction import Transaction


async def clean_up_links(transaction: Transaction, memories: Sequence[Memory]) -> None:
    """These memories' links were removed: lower counts, and erase what has no source left."""
    relations = Changeset(transaction, Relation)
    lost = Counter(each for memory in memories for each in memory.relation_ids)
    affected = await relations.find({"_id": {"$in": list(lost)}}) if lost else []
    for relation in affected:
        relation.weight -= lost[relation.id]
    unsupported = [
        relation for relation in affected if relation.weight <= 0 and not relation.independent
    ]
    await remove_relations(relations, unsupported)
    await relations.save()
    await update_validity(transaction, await relations_dated_by(transaction, memories))
    lost_mentions = Counter(each for memory in memories for each in memory.entity_ids)
    lost_mentions.update({end: 0 for relation in unsupported for end in relation.ends})
    await prune_entities(transaction, lost_mentions)


async def remove_relations(changeset: Changeset[Relation], unsupported: list[Relation]) -> None:
    await changeset.erase(unsupported)
    await repair_timelines(changeset, unsupported)


async def repair_timelines(changeset: Changeset[Relation], around: Iterable[Relation]) -> None:
    """Recompute the valid times around these relations' old and new start times."""
    groups: defaultdict[tuple[str, str], list[Relation]] = defaultdict(list)
    for relation in around:
        if relation.exclusive:
            groups[relation.subject_id, relation.predicate].append(relation)
    for group in groups.values():
        both = [*group, *filter(None, map(changeset.stored, group))]
        starts = [relation.valid_from for relation in both]
        (await Timeline.load(changeset, group[0].timeline_query, starts)).update_ends()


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


async def relations_dated_by(transaction: Transaction, memories: Sequence[Memory]) -> list[str]:
    """The ids of the extracted relations whose valid time may come from these memories.

    `mentioned_with` can have very many sources, so it counts only for its earliest one.
    """
    ids = list({each for memory in memories for each in memory.relation_ids})
    starts = list({memory.start for memory in memories})
    spanned = [{"predicate": {"$ne": MENTIONED_WITH}}, {"valid_from": {"$in": starts}}]
    query = {"_id": {"$in": ids}, "asserted": False, "$or": spanned}
    return await transaction.ids(Relation.collection, query) if ids else []


async def update_validity(transaction: Transaction, relation_ids: list[str]) -> None:
    """Make extracted relations valid from their sources' earliest start to their latest end."""
    if not relation_ids:
        return
    sourced = {"relation_ids": {"$in": relation_ids}}
    edges = {"start": {"$min": MEMORY_START}, "end": {"$max": {"$ifNull": ["$valid_to", LATEST]}}}
    spans = {
        found["_id"]: found
        for found in await transaction.aggregate(
            Memory.collection,
            sourced,
            {"$unwind": "$relation_ids"},
            {"$match": sourced},
            {"$group": {"_id": "$relation_ids", **edges}},
        )
    }
    relations = Changeset(transaction, Relation)
    moved = await relations.find({"_id": {"$in": list(spans)}, "asserted": False})
    for relation in moved:
        start, end = spans[relation.id]["start"], spans[relation.id]["end"]
        is_open = relation.predicate == MENTIONED_WITH or end >= LATEST - MILLISECOND
        relation.valid_from = start
        relation.stated_valid_to = relation.valid_to = None if is_open else max(start, end)
    await repair_timelines(relations, moved)
    await relations.save()

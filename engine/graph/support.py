"""What becomes of entities and relations as the memories that support them go."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime

from engine.graph.claims import MEMORY_START
from engine.records import Entity, Memory, Relation
from engine.store.changeset import Changeset
from engine.store.timeline import Timeline
from engine.store.transaction import Transaction


async def release_links(transaction: Transaction, memories: Sequence[Memory]) -> None:
    """The links that these memories list are gone from the database: settle what they supported."""
    relations = Changeset(transaction, Relation)
    lost = Counter(each for memory in memories for each in memory.relation_ids)
    weakened = await relations.find({"_id": {"$in": list(lost)}}) if lost else []
    for relation in weakened:
        relation.weight -= lost[relation.id]
    dead = [relation for relation in weakened if relation.weight <= 0 and not relation.independent]
    await remove_relations(relations, dead)
    await relations.save()
    starts = {memory.start for memory in memories}
    await _follow_sources(
        transaction, [r.id for r in weakened if r.weight > 0 and r.valid_from in starts]
    )
    unmentioned = Counter(each for memory in memories for each in memory.entity_ids)
    unmentioned.update({end: 0 for relation in dead for end in relation.ends})
    await settle_entities(transaction, unmentioned)


async def remove_relations(changeset: Changeset[Relation], dead: list[Relation]) -> None:
    await changeset.erase(dead)
    await settle_successions(changeset, dead)


async def settle_successions(changeset: Changeset[Relation], around: Iterable[Relation]) -> None:
    """Mend the valid times next to where these relations begin, or began."""
    groups: defaultdict[tuple[str, str], list[Relation]] = defaultdict(list)
    for relation in around:
        if relation.exclusive:
            groups[relation.subject_id, relation.predicate].append(relation)
    for group in groups.values():
        both = [*group, *filter(None, map(changeset.stored, group))]
        starts = [relation.valid_from for relation in both]
        (await Timeline.load(changeset, group[0].succession, starts)).settle()


async def settle_entities(transaction: Transaction, unmentioned: Counter[str]) -> None:
    """Take lost mentions off these entities, and erase the extracted ones that nothing supports."""
    if not unmentioned:
        return
    entities = Changeset(transaction, Entity)
    orphans = []
    for entity in await entities.find({"_id": {"$in": list(unmentioned)}}):
        entity.mention_count -= unmentioned[entity.id]
        if entity.mention_count > 0:
            continue
        if not (
            entity.asserted or await transaction.ids(Relation.collection, {"ends": entity.id}, 1)
        ):
            orphans.append(entity)
        elif unmentioned[entity.id]:
            entity.redacted_below = entity.revision + 1
    await entities.erase(orphans)
    await entities.save()


async def _follow_sources(transaction: Transaction, relation_ids: list[str]) -> None:
    """An extracted relation begins with the earliest source that it still has."""
    if not relation_ids:
        return
    sourced = {"relation_ids": {"$in": relation_ids}}
    earliest: dict[str, datetime] = {
        found["_id"]: found["start"]
        for found in await transaction.aggregate(
            Memory.collection,
            sourced,
            {"$unwind": "$relation_ids"},
            {"$match": sourced},
            {"$group": {"_id": "$relation_ids", "start": {"$min": MEMORY_START}}},
        )
    }
    relations = Changeset(transaction, Relation)
    moved = await relations.find({"_id": {"$in": list(earliest)}, "asserted": False})
    for relation in moved:
        start = earliest[relation.id]
        relation.valid_from = min(start, relation.valid_to or start)
    await settle_successions(relations, moved)
    await relations.save()

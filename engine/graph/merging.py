"""Merges entities in bounded transactions. They are erased last, so a retry can resume."""

from dataclasses import replace
from datetime import datetime

from engine.graph.entity_resolution import distinct_aliases, find_by_name, of_type
from engine.graph.relation_resolution import RelationResolver, Triple, ordered_ends
from engine.graph.revalidation import Revalidation
from engine.graph.sources import Source
from engine.records import Entity, Memory, Relation
from engine.store.changeset import Changeset
from engine.store.queries import missing
from engine.store.transaction import Transaction

MENTIONS_PER_STEP = 2000
RELATIONS_PER_STEP = 200


async def merge_step(keep_id: str, merge_ids: list[str], transaction: Transaction) -> Entity | None:
    """The kept entity once all is merged; None while more steps are needed."""
    entities = Changeset(transaction, Entity)
    by_id = {
        each: e for e in await entities.find(Entity.by_ids([keep_id, *merge_ids])) for each in e.ids
    }
    for name, entity_id in [("keepId", keep_id), *(("mergeIds", each) for each in merge_ids)]:
        if entity_id not in by_id:
            raise missing(Entity, name, entity_id)
    keep = by_id[keep_id]
    merged = {by_id[each].id: by_id[each] for each in merge_ids if by_id[each] is not keep}
    done = await move_links(transaction, keep, merged)
    if done and merged:
        await entities.erase(list(merged.values()))
        await _merge_attributes(entities, keep, list(merged.values()))
    await entities.save()
    return keep if done else None


async def move_links(transaction: Transaction, keep: Entity, merged: dict[str, Entity]) -> bool:
    """Move some of the mentions and relations. Returns whether that was all of them."""
    relations = Changeset(transaction, Relation)
    revalidation = Revalidation(relations)
    done = await _move_mentions(transaction, revalidation, keep, merged)
    done = await _move_relations(transaction, revalidation, keep.id, list(merged)) and done
    await revalidation.run()
    await relations.save()
    return done


async def _merge_attributes(
    entities: Changeset[Entity], keep: Entity, merged: list[Entity]
) -> None:
    keep.asserted = True
    for other in merged:
        keep.aliases = distinct_aliases(keep.name, [*keep.aliases, *other.names])
        keep.metadata = other.metadata | keep.metadata
        keep.merged_ids = [*keep.merged_ids, *other.ids]
        keep.is_user = keep.is_user or other.is_user
        keep.stated_names = distinct_aliases("", [*keep.stated_names, *other.stated_names])
        is_better = keep.type is None or (keep.type_is_guessed and other.stated_type is not None)
        holder = of_type(await find_by_name(entities, keep.name), other.type)
        if is_better and holder in (None, keep):
            keep.type, keep.type_is_guessed = other.type, other.type_is_guessed


async def _move_mentions(
    transaction: Transaction, revalidation: Revalidation, keep: Entity, merged: dict[str, Entity]
) -> bool:
    memories = await transaction.documents(
        Memory.collection,
        {"entity_ids": {"$in": list(merged)}},
        {"entity_ids": 1} | Source.FIELDS,
        limit=MENTIONS_PER_STEP,
    )
    relinked = {}
    for memory in memories:
        before = memory["entity_ids"]
        keep.mention_count += keep.id not in before
        for entity_id in merged.keys() & before:
            merged[entity_id].mention_count -= 1
        after = dict.fromkeys(keep.id if each in merged else each for each in before)
        memory["claims"] = [
            claim | {end: keep.id for end in ("subject_id", "object_id") if claim[end] in merged}
            for claim in memory.get("claims", [])
        ]
        revalidation.add_endings(Source.of(memory))
        relinked[memory["_id"]] = {"entity_ids": list(after), "claims": memory["claims"]}
    await transaction.set_fields(Memory.collection, relinked)
    return len(memories) < MENTIONS_PER_STEP


async def _move_relations(
    transaction: Transaction, revalidation: Revalidation, keep_id: str, merged_ids: list[str]
) -> bool:
    """Move in time order, so that the timelines interleave as if they had always been one."""
    moving = await transaction.documents(
        Relation.collection,
        {"ends": {"$in": merged_ids}},
        {"_id": 1},
        [("valid_from", 1), ("arrival", 1)],
        RELATIONS_PER_STEP,
    )
    for each in moving:
        changeset = Changeset(transaction, Relation)
        [relation] = await changeset.find({"_id": each["_id"]})
        subject_id, object_id = (keep_id if end in merged_ids else end for end in relation.ends)
        subject_id, object_id = ordered_ends(subject_id, relation.predicate, object_id)
        moved = Triple(
            subject_id, relation.predicate, object_id, relation.exclusive, relation.valid_from
        )
        if subject_id == object_id and relation.subject_id != relation.object_id:
            await _merge_or_erase(changeset, relation, None)
        elif relation.exclusive:
            await _move_exclusive(changeset, relation, moved)
        else:
            await _move_plain(changeset, relation, moved)
        revalidation.add_relation(replace(relation, subject_id=subject_id, object_id=object_id))
        await changeset.save()
    return len(moving) < RELATIONS_PER_STEP


async def _move_plain(changeset: Changeset[Relation], relation: Relation, moved: Triple) -> None:
    same = {
        name: getattr(moved, name) for name in ("subject_id", "object_id", "predicate", "exclusive")
    }
    if duplicate := next(
        (each for each in await changeset.find(same) if _overlap(each, relation)), None
    ):
        await _merge_or_erase(changeset, relation, duplicate)
    else:
        relation.subject_id, relation.object_id = moved.subject_id, moved.object_id


async def _move_exclusive(
    changeset: Changeset[Relation], relation: Relation, moved: Triple
) -> None:
    resolver = RelationResolver(changeset)
    await resolver.load([moved, *(replace(moved, valid_from=at) for at in relation.restated_at)])
    duplicate = resolver.current_relation(moved)
    if duplicate is None or duplicate is relation or duplicate.object_id != moved.object_id:
        relation.subject_id, relation.object_id = moved.subject_id, moved.object_id
        resolver.insert(relation)
    else:
        if relation.asserted:
            for moment in filter(None, [relation.valid_from, *relation.restated_at]):
                duplicate.restate(moment)
        await _merge_or_erase(changeset, relation, duplicate)
        resolver.insert(duplicate)
    await resolver.cite_for_revived()


async def _merge_or_erase(
    changeset: Changeset[Relation], relation: Relation, duplicate: Relation | None
) -> None:
    transaction = changeset.transaction
    sources = {"relation_ids": relation.id}
    if duplicate is not None:
        for links in ("relation_ids", "cited_by"):
            moved = {"$addToSet": {links: duplicate.id}}
            await transaction.update(Memory.collection, sources | {links: relation.id}, moved)
        duplicate.weight = len(
            await transaction.ids(Memory.collection, {"relation_ids": duplicate.id})
        )
        duplicate.asserted = duplicate.asserted or relation.asserted
        duplicate.independent = duplicate.independent or relation.independent
        starts = (duplicate.valid_from, relation.valid_from)
        ends = (duplicate.stated_valid_to, relation.stated_valid_to)
        duplicate.valid_from = None if None in starts else min(filter(None, starts))
        duplicate.stated_valid_to = duplicate.valid_to = (
            None if None in ends else max(filter(None, ends))
        )
    pulled = {"$pull": {"relation_ids": relation.id, "cited_by": relation.id}}
    await transaction.update(Memory.collection, sources, pulled)
    await changeset.erase([relation])


def _overlap(one: Relation, other: Relation) -> bool:
    def is_before(start: datetime | None, end: datetime | None) -> bool:
        return start is None or end is None or start < end

    return is_before(one.valid_from, other.valid_to) and is_before(other.valid_from, one.valid_to)

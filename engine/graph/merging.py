"""Folds entities into one, in bounded transactions. The merged go last, so a repeat resumes."""

from dataclasses import replace
from datetime import datetime

from engine.graph.claims import Claim, Claims, ordered_ends
from engine.graph.naming import distinct_aliases, namesakes, of_type
from engine.graph.support import settle_successions
from engine.jobs import JobKind, Jobs
from engine.records import Entity, Memory, Relation
from engine.store.changeset import Changeset
from engine.store.store import missing
from engine.store.transaction import Transaction

MENTIONS_AT_ONCE = 2000
RELATIONS_AT_ONCE = 200


async def merge_step(
    jobs: Jobs, keep_id: str, merge_ids: list[str], transaction: Transaction
) -> Entity | None:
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
    done = await _move_mentions(transaction, keep, merged)
    done = await _move_relations(transaction, jobs, keep.id, list(merged)) and done
    if done and merged:
        await entities.erase(list(merged.values()))
        await _absorb(entities, keep, list(merged.values()))
    await entities.save()
    return keep if done else None


async def _absorb(entities: Changeset[Entity], keep: Entity, merged: list[Entity]) -> None:
    keep.asserted = True
    for other in merged:
        keep.aliases = distinct_aliases(keep.name, [*keep.aliases, *other.names])
        keep.metadata = other.metadata | keep.metadata
        keep.merged_ids = [*keep.merged_ids, *other.ids]
        if keep.type is None and not of_type(await namesakes(entities, keep.name), other.type):
            keep.type = other.type


async def _move_mentions(transaction: Transaction, keep: Entity, merged: dict[str, Entity]) -> bool:
    memories = await transaction.documents(
        Memory.collection,
        {"entity_ids": {"$in": list(merged)}},
        {"entity_ids": 1},
        limit=MENTIONS_AT_ONCE,
    )
    relinked = {}
    for memory in memories:
        before = memory["entity_ids"]
        keep.mention_count += keep.id not in before
        for entity_id in merged.keys() & before:
            merged[entity_id].mention_count -= 1
        after = dict.fromkeys(keep.id if each in merged else each for each in before)
        relinked[memory["_id"]] = {"entity_ids": list(after)}
    await transaction.set_fields(Memory.collection, relinked)
    return len(memories) < MENTIONS_AT_ONCE


async def _move_relations(
    transaction: Transaction, jobs: Jobs, keep_id: str, merged_ids: list[str]
) -> bool:
    """In order of time, so that successions interleave as if they had always been one."""
    moving = await transaction.documents(
        Relation.collection,
        {"ends": {"$in": merged_ids}},
        {"_id": 1},
        [("valid_from", 1), ("arrival", 1)],
        RELATIONS_AT_ONCE,
    )
    stale: list[str] = []
    for each in moving:
        changeset = Changeset(transaction, Relation)
        [relation] = await changeset.find({"_id": each["_id"]})
        subject_id, object_id = (keep_id if end in merged_ids else end for end in relation.ends)
        subject_id, object_id = ordered_ends(subject_id, relation.predicate, object_id)
        moved = Claim(
            subject_id, relation.predicate, object_id, relation.exclusive, relation.valid_from
        )
        if subject_id == object_id and relation.subject_id != relation.object_id:
            await _collapse(changeset, relation, None)
            await settle_successions(changeset, [relation])
        elif relation.exclusive:
            stale += await _move_exclusive(changeset, relation, moved)
        else:
            await _move_plain(changeset, relation, moved)
        await changeset.save()
    await jobs.enqueue(transaction, [JobKind.LINK], sorted(set(stale)))
    return len(moving) < RELATIONS_AT_ONCE


async def _move_plain(changeset: Changeset[Relation], relation: Relation, moved: Claim) -> None:
    same = {
        name: getattr(moved, name) for name in ("subject_id", "object_id", "predicate", "exclusive")
    }
    if twin := next(
        (each for each in await changeset.find(same) if _overlap(each, relation)), None
    ):
        await _collapse(changeset, relation, twin)
    else:
        relation.subject_id, relation.object_id = moved.subject_id, moved.object_id


async def _move_exclusive(
    changeset: Changeset[Relation], relation: Relation, moved: Claim
) -> list[str]:
    """Returns the memories to link again."""
    claims = Claims(changeset)
    await claims.load([moved, *(replace(moved, valid_from=at) for at in relation.restated_at)])
    twin = claims.holder(moved)
    if twin is None or twin is relation or twin.object_id != moved.object_id:
        relation.subject_id, relation.object_id = moved.subject_id, moved.object_id
        claims.insert(relation)
    else:
        if relation.asserted:
            for moment in filter(None, [relation.valid_from, *relation.restated_at]):
                twin.restate(moment)
        await _collapse(changeset, relation, twin)
        claims.insert(twin)
    return await claims.mend_sources()


async def _collapse(
    changeset: Changeset[Relation], relation: Relation, twin: Relation | None
) -> None:
    transaction = changeset.transaction
    sources = {"relation_ids": relation.id}
    if twin is not None:
        for links in ("relation_ids", "cited_by"):
            moved = {"$addToSet": {links: twin.id}}
            await transaction.update(Memory.collection, sources | {links: relation.id}, moved)
        twin.weight = len(await transaction.ids(Memory.collection, {"relation_ids": twin.id}))
        twin.asserted = twin.asserted or relation.asserted
        twin.independent = twin.independent or relation.independent
        starts = (twin.valid_from, relation.valid_from)
        ends = (twin.stated_valid_to, relation.stated_valid_to)
        twin.valid_from = None if None in starts else min(filter(None, starts))
        twin.stated_valid_to = twin.valid_to = None if None in ends else max(filter(None, ends))
    pulled = {"$pull": {"relation_ids": relation.id, "cited_by": relation.id}}
    await transaction.update(Memory.collection, sources, pulled)
    await changeset.erase([relation])


def _overlap(one: Relation, other: Relation) -> bool:
    def is_before(start: datetime | None, end: datetime | None) -> bool:
        return start is None or end is None or start < end

    return is_before(one.valid_from, other.valid_to) and is_before(other.valid_from, one.valid_to)

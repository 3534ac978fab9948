"""Tells what a memory says that no longer holds, because of later words or a caller."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from enum import Enum

from engine.records import Memory, MemoryKind, Relation
from engine.records.claim import Claim, ClaimKind, states
from engine.records.validity import valid_at
from engine.store.store import Store

QUOTED_SHARE = 0.7


class Outdated(Enum):
    """How much of what a memory states no longer holds."""

    PARTLY = "partly outdated"
    WHOLLY = "outdated"


async def ended_claims(
    store: Store, memories: Sequence[Memory], now: datetime
) -> dict[str, list[Claim]]:
    """By memory id. A statement that has become true again is not among them."""
    stating = [memory for memory in memories if memory.relation_ids and memory.statements]
    if not stating:
        return {}
    claims = [claim for memory in stating for claim in memory.statements]
    query = {
        "scope": {"$in": list({memory.scope for memory in stating})},
        "subject_id": {"$in": list({claim["subject_id"] for claim in claims})},
        "object_id": {"$in": list({claim["object_id"] for claim in claims})},
    }
    ended = {r.id: r for r in ended_for_good(await store.find(Relation, query), now)}
    return {
        memory.id: [c for c in memory.claims if any(states(c, relation) for relation in own)]
        for memory in stating
        if (own := [ended[each] for each in memory.relation_ids if each in ended])
    }


async def bare_endings(store: Store, memories: Sequence[Memory]) -> dict[str, list[Relation]]:
    """By memory id, what each has ended and put nothing in place of, as "No longer vegan" does."""
    ending = {
        memory.id: memory
        for memory in memories
        if (memory.kind is MemoryKind.FACT and memory.states_nothing)
        or any(claim["kind"] == ClaimKind.ENDS and claim["quote"] for claim in memory.claims)
    }
    query = {
        "scope": {"$in": list({each.scope for each in ending.values()})},
        "ended_by": {"$in": list(ending)},
    }
    ended: dict[str, list[Relation]] = {}
    for relation in await store.find(Relation, query) if ending else ():
        memory = ending[relation.ended_by or ""]
        if not memory.states_any(relation.predicate):
            ended.setdefault(memory.id, []).append(relation)
    return ended


async def undone(store: Store, endings: Mapping[str, list[Relation]], now: datetime) -> set[str]:
    """The ids of those `bare_endings` that have ended only what holds again."""
    ended = [relation for each in endings.values() for relation in each]
    query = {
        "scope": {"$in": list({each.scope for each in ended})},
        "subject_id": {"$in": list({each.subject_id for each in ended})},
        "object_id": {"$in": list({each.object_id for each in ended})},
    }
    holding = await store.find(Relation, query | valid_at(now)) if ended else []
    again = {each.triple for each in holding if each.ended_by not in endings}
    return {key for key, each in endings.items() if all(r.triple in again for r in each)}


def ended_for_good(relations: Sequence[Relation], now: datetime) -> list[Relation]:
    """Those that later words or a caller have ended, unless another of them says the same now."""
    holding = {r.triple for r in relations if r.is_valid_at(now)}
    ended = (r for r in relations if r.valid_to and r.valid_to <= now and r.triple not in holding)
    # One that a caller's exclusive relation cut short has no `ended_by`.
    return [r for r in ended if r.ended_by or r.asserted or r.valid_to != r.stated_valid_to]


def how_outdated(
    memory: Memory, ended: Sequence[Claim], *, is_superseded: bool = False
) -> Outdated | None:
    """`is_superseded` is what a recall found, which need not concern any statement."""
    if not (ended or is_superseded):
        return None
    # A text may say much that extraction has no predicate for.
    quoted = sum(map(len, {claim["quote"] for claim in ended}))
    says_more = bool(ended) and quoted < QUOTED_SHARE * len(memory.text)
    return Outdated.PARTLY if says_more or len(ended) < len(memory.statements) else Outdated.WHOLLY

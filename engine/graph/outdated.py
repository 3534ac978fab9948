"""Tells which of a memory's statements later words or a caller have ended."""

from collections.abc import Sequence
from datetime import datetime
from enum import Enum

from engine.records import Memory, Relation
from engine.records.claim import Claim, states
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

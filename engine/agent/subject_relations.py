"""Selects the relations that say most about a profile's subject."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime

from engine.core.clock import EARLIEST
from engine.language.extraction.topics import PREDICATES, TOPICS
from engine.records import Document, Entity, Relation
from engine.records.relation import MENTIONED_WITH
from engine.records.validity import valid_at
from engine.store.store import Store

_RANKS = {topic: rank for rank, topic in enumerate(PREDICATES)}
_OWN_PREDICATE_RANK = _RANKS["work"]
"""For a predicate that a caller or an LLM chose."""
_HOUSEHOLD = ("family", "pets")
_RELATIVE_PENALTY = 4
_UNNAMED_PENALTY = 8
_SAYS_LITTLE_UNNAMED = {
    *PREDICATES["family"],
    *PREDICATES["friends"],
    "works_with",
    "reports_to",
} - {*("married_to", "has_partner", "has_daughter", "has_son", "has_child")}
"""Most people have a mother and a friend, but not all have a child."""


async def current_relations(
    store: Store, subject: Sequence[Entity], now: datetime, first: int
) -> list[Relation]:
    """The subject's own, and those of its family and pets, the most important first."""
    own = await _latest(store, [(each.scope, each.id) for each in subject], now, first)
    own = _without_replaced(own)
    household = [(r.scope, r.object_id) for r in own if TOPICS.get(r.predicate) in _HOUSEHOLD]
    subject_ids = {each.id for each in subject}
    theirs = await _latest(
        store, [each for each in household if each[1] not in subject_ids], now, first
    )
    unnamed = await _unnamed(store, [r for r in own if r.predicate in _SAYS_LITTLE_UNNAMED])
    # Each further relation of a predicate counts for less, so that no topic crowds the rest out.
    seen: Counter[tuple[bool, str]] = Counter()
    ranks = {}
    for relation in (*own, *theirs):
        key = (is_own := relation.subject_id in subject_ids), relation.predicate
        rank = _RANKS.get(TOPICS.get(relation.predicate, ""), _OWN_PREDICATE_RANK)
        ranks[relation.id] = rank + seen[key] + (0 if is_own else _RELATIVE_PENALTY)
        if relation.id in unnamed:
            ranks[relation.id] += _UNNAMED_PENALTY
        else:
            seen[key] += 1
    return sorted([*own, *theirs], key=lambda relation: ranks[relation.id])[:first]


async def _unnamed(store: Store, relations: list[Relation]) -> set[str]:
    """The ids of those whose object is only a noun, such as "dad"."""
    if not relations:
        return set()
    objects = await store.find(Entity, {"_id": {"$in": [each.object_id for each in relations]}})
    nouns = {entity.id for entity in objects if entity.name.split()[-1].islower()}
    return {relation.id for relation in relations if relation.object_id in nouns}


async def _latest(
    store: Store, entities: list[tuple[str, str]], now: datetime, first: int
) -> list[Relation]:
    """At most `first` of each predicate, the latest first."""
    if not entities:
        return []
    scopes, ids = zip(*entities, strict=True)
    query = {"scope": {"$in": [*{*scopes}]}, "subject_id": {"$in": [*{*ids}]}}
    order = {"valid_from": -1, "arrival": -1}
    top = {"$topN": {"n": first, "sortBy": order, "output": "$$ROOT"}}
    stages: list[Document] = [
        {"$match": query | {"predicate": {"$ne": MENTIONED_WITH}} | valid_at(now)},
        {"$group": {"_id": "$predicate", "top": top}},
        {"$unwind": "$top"},
    ]
    found = await store.aggregate(Relation.collection, stages)
    relations = [Relation.from_document(each["top"]) for each in found]
    return sorted(relations, key=lambda r: (r.valid_from or EARLIEST, r.arrival), reverse=True)


def _without_replaced(latest_first: list[Relation]) -> list[Relation]:
    """A scope ends only its own relations, so a home in an ancestor may be an earlier one."""
    latest = {r.predicate: r for r in reversed(latest_first) if r.exclusive}
    return [r for r in latest_first if not r.exclusive or latest[r.predicate] is r]

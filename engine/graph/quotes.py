"""Finds the words that a relation rests on. They are stored on its sources, and go with them."""

from collections.abc import Sequence

from engine.core import clock
from engine.records import Document, Memory, Relation
from engine.records.claim import states
from engine.records.memory import unexpired
from engine.records.relation import MENTIONED_WITH
from engine.store.store import Store
from engine.store.transaction import WITHOUT_FACETS

SOURCES_READ = 3
"""A source has no quote if a caller cited it, or if an LLM found the relation."""


async def quoted_sources(
    store: Store, relations: Sequence[Relation]
) -> list[tuple[Memory, str] | None]:
    """For each relation, its latest source that has a quote for it, and that quote."""
    readable = unexpired(clock.now())
    typed = [relation for relation in relations if relation.predicate != MENTIONED_WITH]
    pipelines: list[list[Document]] = [
        [
            {"$match": {"scope": each.scope, "relation_ids": each.id} | readable},
            {"$sort": {"sort_key": -1}},
            {"$limit": SOURCES_READ},
            {"$project": WITHOUT_FACETS},
        ]
        for each in typed
    ]
    found = await store.each(Memory.collection, pipelines)
    quoted = {r.id: _quoted(r, sources) for r, sources in zip(typed, found, strict=True)}
    return [quoted.get(relation.id) for relation in relations]


def _quoted(relation: Relation, sources: list[Document]) -> tuple[Memory, str] | None:
    for memory in map(Memory.from_document, sources):
        for claim in memory.claims:
            if states(claim, relation) and claim["quote"]:
                return memory, claim["quote"]
    return None

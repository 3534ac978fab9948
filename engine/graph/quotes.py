"""Finds the words that a relation rests on. They are stored on its sources, and go with them."""

from collections.abc import Sequence

from engine.core import clock
from engine.records import Memory, Relation
from engine.records.claim import states
from engine.records.memory import unexpired
from engine.records.relation import MENTIONED_WITH
from engine.store.paging import PageRequest
from engine.store.store import Store

SOURCES_READ = 3
"""A source has no quote if a caller cited it, or if an LLM found the relation."""


async def quoted_sources(
    store: Store, relations: Sequence[Relation]
) -> list[tuple[Memory, str] | None]:
    """For each relation, its latest source that has a quote for it, and that quote."""
    readable = unexpired(clock.now())
    typed = [relation for relation in relations if relation.predicate != MENTIONED_WITH]
    queries = [{"scope": each.scope, "relation_ids": each.id} | readable for each in typed]
    pages = await store.pages(Memory, queries, PageRequest(SOURCES_READ, descending=True))
    quoted = {r.id: _quoted(r, page.items) for r, page in zip(typed, pages, strict=True)}
    return [quoted.get(relation.id) for relation in relations]


def _quoted(relation: Relation, sources: list[Memory]) -> tuple[Memory, str] | None:
    for memory in sources:
        for claim in memory.claims:
            if states(claim, relation) and claim["quote"]:
                return memory, claim["quote"]
    return None

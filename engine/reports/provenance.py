"""The `provenance` query: a record's sources, and what was derived from a memory."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

from engine.core import clock
from engine.core.errors import NotFound
from engine.core.limits import Limits, check_range
from engine.core.rights import Rights
from engine.episodes import Episodes
from engine.records import Document, Entity, Episode, Memory, Record, Relation
from engine.records.memory import unexpired
from engine.store.paging import Page, PageRequest
from engine.store.store import Store

MAX_DEPTH = 8


class Direction(Enum):
    """Whether to trace back to sources or forward to derived records."""

    SOURCES = "SOURCES"
    DERIVED = "DERIVED"


@dataclass(frozen=True)
class Derivation:
    """An edge from a source memory to a record derived from it."""

    source_id: str
    derived_id: str


@dataclass(frozen=True)
class Lineage:
    """The records and edges that a provenance trace reached."""

    records: list[Record]
    links: list[Derivation]
    truncated: bool


class Provenance:
    """Traces sources or derived records breadth-first, up to a depth and a count."""

    def __init__(self, store: Store, episodes: Episodes, limits: Limits) -> None:
        self._store = store
        self._episodes = episodes
        self._limits = limits

    async def trace(
        self, rights: Rights, record_id: str, direction: Direction, depth: int, first: int
    ) -> Lineage:
        check_range("depth", depth, 1, MAX_DEPTH)
        check_range("first", first, 1, self._limits.max_graph)
        start = await self._store.node(rights, record_id)
        if start is None:
            raise NotFound(f"id: there is no record {record_id!r:.60}")
        step = self._sources if direction is Direction.SOURCES else self._derived
        seen, frontier, links, truncated = {start.id: start}, [start], [], False
        for _ in range(depth):
            before = len(seen)
            for link, record in await step(rights, frontier, first + 1) if frontier else ():
                if record.id not in seen and len(seen) > first:
                    truncated = True
                else:
                    seen.setdefault(record.id, record)
                    links.append(link)
            frontier = list(seen.values())[before:]
        return Lineage(list(seen.values())[1:], links, truncated)

    async def derived_memories(
        self, memories: Sequence[Memory], request: PageRequest
    ) -> list[Page[Memory]]:
        readable = unexpired(clock.now())
        queries = [{"scope": each.scope, "source_ids": each.id} | readable for each in memories]
        return await self._store.pages(Memory, queries, request)

    async def _sources(
        self, rights: Rights, frontier: list[Record], limit: int
    ) -> list[tuple[Derivation, Record]]:
        """Only memories are sources, so only the starting record can be of another type."""
        memories = [record for record in frontier if isinstance(record, Memory)]
        if not memories:
            found = await self._memories(frontier[0].scope, _sources_of(frontier[0]), limit)
            return [(Derivation(source.id, frontier[0].id), source) for source in found]
        ids = list({each for memory in memories for each in memory.source_ids})
        found = await self._memories(frontier[0].scope, {"_id": {"$in": ids}}, limit)
        return [
            (Derivation(source.id, memory.id), source)
            for source in found
            for memory in memories
            if source.id in memory.source_ids
        ]

    async def _derived(
        self, rights: Rights, frontier: list[Record], limit: int
    ) -> list[tuple[Derivation, Record]]:
        memories = [record for record in frontier if isinstance(record, Memory)]
        if not memories:
            return []
        citing = {"source_ids": {"$in": [memory.id for memory in memories]}}
        children = await self._memories(memories[0].scope, citing, limit)
        entities = await self._store.get_groups(rights, Entity, [m.entity_ids for m in memories])
        relations = await self._store.get_groups(
            rights, Relation, [m.relation_ids for m in memories]
        )
        episodes = await self._episodes.containing(rights, memories)
        pairs: list[tuple[Derivation, Record]] = []
        for n, memory in enumerate(memories):
            own = [child for child in children if memory.id in child.source_ids]
            derived: list[Record] = [*own, *episodes[n], *entities[n], *relations[n]]
            pairs += [(Derivation(memory.id, record.id), record) for record in derived]
        return pairs

    async def _memories(self, scope: str, query: Document, limit: int) -> list[Memory]:
        readable = query | {"scope": scope} | unexpired(clock.now())
        return await self._store.find(Memory, readable, [("sort_key", 1)], limit)


def _sources_of(record: Record) -> Document:
    if isinstance(record, Episode):
        return record.messages()
    return {"entity_ids" if isinstance(record, Entity) else "relation_ids": record.id}

"""Breadth-first graph searches: one query per level, bounded so that cycles and hubs are safe."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from engine.core import clock
from engine.core.limits import Limits, check_range
from engine.core.rights import Rights
from engine.records import Document, Entity, Relation
from engine.records.validity import valid_at
from engine.store.queries import missing
from engine.store.store import Store

MAX_DEPTH = 4
MAX_PATH_LENGTH = 8
RELATIONS_PER_ENTITY = 5
PATH_SEARCH_RELATIONS = 20_000

_STRONGEST_FIRST = [("rank", -1)]


@dataclass(frozen=True)
class Subgraph:
    """The result of a graph search. `truncated` means that it reached a limit."""

    entities: list[Entity] = field(default_factory=list)
    relations: list[Relation] = field(default_factory=list)
    truncated: bool = False


class Traversal:
    """Finds an entity's neighbourhood, a scope's best-connected entities, and shortest paths."""

    def __init__(self, store: Store, limits: Limits) -> None:
        self._store = store
        self._limits = limits

    async def graph(
        self,
        rights: Rights,
        scope: Sequence[str],
        around: str | None,
        depth: int,
        at: datetime | None,
        first: int,
    ) -> Subgraph:
        check_range("depth", depth, 0, MAX_DEPTH)
        check_range("first", first, 1, self._limits.max_graph)
        target = rights.readable(scope).scopes[0]
        valid = {"scope": target} | valid_at(at or clock.now())
        if around is None:
            ids = await self._best_connected(target, valid, first + 1)
        else:
            start = await self._entity_id(rights, target, "around", around)
            ids = await self._neighbourhood(valid, start, depth, first + 1)
        kept, max_relations = ids[:first], first * RELATIONS_PER_ENTITY
        among = valid | {"subject_id": {"$in": kept}, "object_id": {"$in": kept}}
        relations = await self._store.find(Relation, among, _STRONGEST_FIRST, max_relations + 1)
        truncated = len(ids) > first or len(relations) > max_relations
        return Subgraph(await self._entities(rights, kept), relations[:max_relations], truncated)

    async def shortest_path(
        self,
        rights: Rights,
        scope: Sequence[str],
        ends: tuple[str, str],
        max_length: int,
        at: datetime | None,
    ) -> Subgraph:
        """Searches from both ends, always growing the smaller frontier."""
        check_range("maxLength", max_length, 1, MAX_PATH_LENGTH)
        target = rights.readable(scope).scopes[0]
        valid = {"scope": target} | valid_at(at or clock.now())
        origin = _Search(await self._entity_id(rights, target, "fromId", ends[0]))
        goal = _Search(await self._entity_id(rights, target, "toId", ends[1]))
        meeting = next(iter(origin.parents.keys() & goal.parents.keys()), None)
        budget = PATH_SEARCH_RELATIONS
        for _ in range(max_length):
            side, other = sorted((origin, goal), key=lambda search: len(search.frontier))
            if meeting is not None or not side.frontier or budget <= 0:
                break
            outgoing = await self._outgoing(valid, side.frontier, list(side.parents), budget)
            budget -= len(outgoing)
            side.advance(outgoing)
            meeting = next((each for each in side.frontier if each in other.parents), None)
        if meeting is None:
            return Subgraph(truncated=budget <= 0)
        (back, back_steps), (on, on_steps) = origin.path_back(meeting), goal.path_back(meeting)
        steps = [*reversed(back_steps), *on_steps]
        [relations] = await self._store.get_groups(rights, Relation, [steps])
        entities = await self._entities(rights, [*reversed(back), *on[1:]])
        return Subgraph(entities, relations, budget <= 0)

    async def _neighbourhood(
        self, valid: Document, start: str, depth: int, max_entities: int
    ) -> list[str]:
        seen, frontier = {start: None}, [start]
        for _ in range(depth):
            before = len(seen)
            # Several relations can lead to one entity, so a full batch may not fill the quota.
            while frontier and (room := max_entities - len(seen)) > 0:
                limit = room * RELATIONS_PER_ENTITY
                outgoing = await self._outgoing(valid, frontier, list(seen), limit)
                seen |= dict.fromkeys(end for relation in outgoing for end in relation["ends"])
                if len(outgoing) < limit:
                    break
            frontier = list(seen)[before:]
        return list(seen)[:max_entities]

    async def _outgoing(
        self, valid: Document, frontier: list[str], seen: list[str], limit: int
    ) -> list[Document]:
        """The strongest relations from the frontier to entities not yet seen."""
        stages: list[Document] = [
            {"$match": valid | {"ends": {"$in": frontier, "$elemMatch": {"$nin": seen}}}},
            {"$sort": dict(_STRONGEST_FIRST)},
            {"$limit": limit},
            {"$project": {"ends": 1}},
        ]
        return await self._store.aggregate(Relation.collection, stages)

    async def _best_connected(self, scope: str, valid: Document, max_entities: int) -> list[str]:
        """The entities with the most relations, padded with entities that have none."""
        stages: list[Document] = [
            {"$match": valid},
            {"$unwind": "$ends"},
            {"$group": {"_id": "$ends", "degree": {"$sum": 1}, "weight": {"$sum": "$weight"}}},
            {"$sort": {"degree": -1, "weight": -1, "_id": 1}},
            {"$limit": max_entities},
        ]
        ids = [found["_id"] for found in await self._store.aggregate(Relation.collection, stages)]
        if len(ids) < max_entities:
            query = {"scope": scope, "_id": {"$nin": ids}}
            isolated = await self._store.find(
                Entity, query, [("mention_count", -1)], max_entities - len(ids)
            )
            ids += [entity.id for entity in isolated]
        return ids

    async def _entity_id(self, rights: Rights, scope: str, name: str, entity_id: str) -> str:
        entity = (await self._store.get(rights, Entity, [entity_id])).get(entity_id)
        if entity is None or entity.scope != scope:
            raise missing(Entity, name, entity_id)
        return entity.id

    async def _entities(self, rights: Rights, ids: list[str]) -> list[Entity]:
        return (await self._store.get_groups(rights, Entity, [ids]))[0]


class _Search:
    """A breadth-first search from one end of a path."""

    def __init__(self, start: str) -> None:
        self.frontier = [start]
        self.parents: dict[str, tuple[str, str] | None] = {start: None}
        """For each entity reached, the entity and the relation that led to it."""

    def advance(self, outgoing: list[Document]) -> None:
        previous, self.frontier = set(self.frontier), []
        for relation in outgoing:
            near, far = relation["ends"][:: 1 if relation["ends"][0] in previous else -1]
            if far not in self.parents:
                self.parents[far] = near, relation["_id"]
                self.frontier.append(far)

    def path_back(self, entity_id: str) -> tuple[list[str], list[str]]:
        """The entities and the relations from one that was reached back to the start."""
        entities, relations = [entity_id], []
        while step := self.parents[entities[-1]]:
            entities.append(step[0])
            relations.append(step[1])
        return entities, relations

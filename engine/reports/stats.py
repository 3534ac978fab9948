"""The `stats` query: counts of records and jobs, and the health of memories."""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.core import clock
from engine.core.rights import Rights
from engine.core.scope import Reach, ScopeSet
from engine.jobs import JobState
from engine.records import Document, Entity, Episode, Memory, Relation
from engine.records.memory import unexpired
from engine.records.strength import WEAK, strength_expression
from engine.store.layout import JOBS
from engine.store.paging import CountQuery
from engine.store.store import Store
from engine.tenancy.tree import ChildScope


@dataclass(frozen=True)
class Health:
    """Memories' average strength, and how many are weak, archived, in conflict or unreviewed."""

    average_strength: float | None = None
    weak: int = 0
    archived: int = 0
    in_conflict: int = 0
    unconsolidated: int = 0


@dataclass(frozen=True)
class ScopeCounts:
    """How many records and jobs of each kind a set of scopes holds."""

    scope_set: ScopeSet
    memories: int
    entities: int
    relations: int
    episodes: int
    pending_jobs: int
    failed_jobs: int


class Stats:
    """Computes counts and health for many scopes at once."""

    def __init__(self, store: Store) -> None:
        self._store = store

    async def of_scope(self, rights: Rights, scope: Sequence[str], reach: Reach) -> ScopeCounts:
        return (await self._count([rights.readable(scope, reach)]))[0]

    async def of_subtrees(self, children: Sequence[ChildScope]) -> list[ScopeCounts]:
        return await self._count([ScopeSet((child.scope,), descendants=True) for child in children])

    async def health(self, counted: Sequence[ScopeCounts]) -> list[Health]:
        now = clock.now()
        strength = strength_expression(now)
        tests: dict[str, Document] = {
            "weak": {"$lt": [strength, WEAK]},
            "archived": {"$gt": ["$archived_text", None]},
            "in_conflict": {"$gt": [{"$first": "$conflict_ids"}, None]},
            "unconsolidated": {"$lte": ["$novelty", None]},
        }
        totals = {name: {"$sum": {"$cond": [test, 1, 0]}} for name, test in tests.items()}
        summing: list[Document] = [
            {"$group": {"_id": None, "average_strength": {"$avg": strength}, **totals}},
            {"$unset": "_id"},
        ]
        pipelines = [
            [{"$match": each.scope_set.query() | unexpired(now)}, *summing] for each in counted
        ]
        found = await self._store.each(Memory.collection, pipelines)
        return [Health(**each[0]) if each else Health() for each in found]

    async def _count(self, scope_sets: Sequence[ScopeSet]) -> list[ScopeCounts]:
        counted: dict[str, tuple[str, Document]] = {
            "memories": (Memory.collection, unexpired(clock.now())),
            "entities": (Entity.collection, {}),
            "relations": (Relation.collection, {}),
            "episodes": (Episode.collection, {}),
            "pending_jobs": (JOBS, {"state": {"$ne": JobState.FAILED}}),
            "failed_jobs": (JOBS, {"state": JobState.FAILED}),
        }
        # Jobs are counted first, so that "none pending" means that the other counts are final.
        totals = {
            name: await self._store.count(
                [CountQuery(collection, s.query() | query) for s in scope_sets]
            )
            for name, (collection, query) in reversed(counted.items())
        }
        return [
            ScopeCounts(scope_sets[n], **{name: totals[name][n] for name in totals})
            for n in range(len(scope_sets))
        ]

"""The `stats` query: counts of records and jobs, and the health of memories."""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.core import clock
from engine.core.rights import Rights
from engine.core.scope import Reach, ScopeSet
from engine.jobs import JobState
from engine.records import Document, Memory, Record
from engine.records.memory import unexpired
from engine.records.strength import WEAK, strength_expression
from engine.store.layout import JOBS
from engine.store.paging import ListQuery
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
    """A set of scopes and its jobs.

    They are counted before any record is, so that "none pending" means that those counts are final.
    """

    scope_set: ScopeSet
    pending_jobs: int
    failed_jobs: int


class Stats:
    """Computes counts and health for many scopes at once."""

    def __init__(self, store: Store) -> None:
        self._store = store

    async def of_scope(self, rights: Rights, scope: Sequence[str], reach: Reach) -> ScopeCounts:
        return (await self._count_jobs([rights.readable(scope, reach)]))[0]

    async def of_subtrees(self, children: Sequence[ChildScope]) -> list[ScopeCounts]:
        return await self._count_jobs(
            [ScopeSet((child.scope,), descendants=True) for child in children]
        )

    async def records(self, cls: type[Record], counted: Sequence[ScopeCounts]) -> list[int]:
        visible = unexpired(clock.now()) if cls is Memory else {}
        return await self._store.count(
            [ListQuery(cls.collection, each.scope_set.query() | visible) for each in counted]
        )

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

    async def _count_jobs(self, scope_sets: Sequence[ScopeSet]) -> list[ScopeCounts]:
        by_state: Document = {"$group": {"_id": "$state", "n": {"$sum": 1}}}
        pipelines = [[{"$match": each.query()}, by_state] for each in scope_sets]
        counts = []
        for each, found in zip(scope_sets, await self._store.each(JOBS, pipelines), strict=True):
            jobs = {state["_id"]: state["n"] for state in found}
            failed = jobs.pop(JobState.FAILED, 0)
            counts.append(ScopeCounts(each, sum(jobs.values()), failed))
        return counts

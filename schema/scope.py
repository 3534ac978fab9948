"""Types for scopes and their counts."""

from collections.abc import Sequence
from functools import partial

import strawberry

from engine.core import scope
from engine.records import Entity, Episode, Memory, Record, Relation
from engine.reports.stats import ScopeCounts
from engine.tenancy.tree import ChildScope
from schema.connection import Paginator, PlainConnection
from schema.context import Info
from schema.fields import described, from_attributes, resolver
from schema.siblings import Sibling, as_siblings


@strawberry.type(description="The condition of some memories.")
class MemoryHealth:
    average_strength: float | None = described("Null where there are none.")
    weak: int = described("How many have a strength under 0.25.")
    archived: int = described("How many are archived.")
    in_conflict: int = described("How many have conflicts to review.")
    unconsolidated: int = described("How many consolidation has yet to see.")


@strawberry.type(description="What some scopes hold.")
class Stats:
    sibling: strawberry.Private[Sibling[ScopeCounts]]

    @resolver("Memories, whatever their valid time.")
    async def memories(self, info: Info) -> int:
        return await self._count(info, Memory)

    @resolver("Entities.")
    async def entities(self, info: Info) -> int:
        return await self._count(info, Entity)

    @resolver("Relations, whatever their valid time.")
    async def relations(self, info: Info) -> int:
        return await self._count(info, Relation)

    @resolver("Episodes.")
    async def episodes(self, info: Info) -> int:
        return await self._count(info, Episode)

    @resolver("Jobs that are queued or running.")
    def pending_jobs(self) -> int:
        return self.sibling.item.pending_jobs

    @resolver("Jobs that have used up their tries.")
    def failed_jobs(self) -> int:
        return self.sibling.item.failed_jobs

    @resolver("It reads every memory, so it is slower than the counts.")
    async def health(self, info: Info) -> MemoryHealth:
        return from_attributes(
            MemoryHealth, await self.sibling.load("health", info.context.engine.stats.health)
        )

    async def _count(self, info: Info, cls: type[Record]) -> int:
        count = partial(info.context.engine.stats.records, cls)
        return await self.sibling.load(cls.collection, count)

    @staticmethod
    def wrap(found: Sequence[ScopeCounts]) -> list["Stats"]:
        return [Stats(sibling=sibling) for sibling in as_siblings(found)]


@strawberry.type(description="A scope that holds something, itself or further down.")
class Scope:
    sibling: strawberry.Private[Sibling[ChildScope]]
    path: list[str] = described("Its segments, as other fields take them in `scope`.")
    has_children: bool = described("Whether `scopes` lists anything under it.")

    @resolver("The last segment of its path.")
    def name(self) -> str:
        return self.path[-1]

    @resolver("What it and all the scopes below it hold.")
    async def stats(self, info: Info) -> Stats:
        async def fetch(children: Sequence[ChildScope]) -> list[Stats]:
            return Stats.wrap(await info.context.engine.stats.of_subtrees(children))

        return await self.sibling.load("stats", fetch)

    @staticmethod
    def wrap(found: Sequence[ChildScope]) -> list["Scope"]:
        return [
            from_attributes(
                Scope, sibling.item, sibling=sibling, path=scope.decode(sibling.item.scope)
            )
            for sibling in as_siblings(found)
        ]


SCOPES: Paginator[PlainConnection[Scope]] = Paginator("scopes", PlainConnection, Scope.wrap)

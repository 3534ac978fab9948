from collections.abc import Sequence

import strawberry

from engine import scope, scopes
from schema.connection import Paging, PlainConnection
from schema.context import Info
from schema.fields import described, mirror, resolver
from schema.siblings import Seat, seats


@strawberry.type(description="What some scopes hold.")
class Stats:
    memories: int = described("Memories, whatever their valid time.")
    entities: int = described("Entities.")
    relations: int = described("Relations, whatever their valid time.")
    episodes: int = described("Episodes.")
    pending_jobs: int = described("Jobs that are queued or running.")
    failed_jobs: int = described("Jobs that have used up their tries.")


@strawberry.type(description="A scope that holds something, itself or further down.")
class Scope:
    seat: strawberry.Private[Seat[scopes.ChildScope]]
    path: list[str] = described("Its segments, as other fields take them in `scope`.")
    has_children: bool = described("Whether `scopes` lists anything under it.")

    @resolver("The last segment of its path.")
    def name(self) -> str:
        return self.path[-1]

    @resolver("What it and all the scopes below it hold.")
    async def stats(self, info: Info) -> Stats:
        return mirror(
            Stats, await self.seat.load("stats", info.context.engine.scopes.subtree_stats)
        )

    @staticmethod
    def wrap(found: Sequence[scopes.ChildScope]) -> list["Scope"]:
        return [
            mirror(Scope, seat.item, seat=seat, path=scope.decode(seat.item.scope))
            for seat in seats(found)
        ]


SCOPES: Paging[PlainConnection[Scope]] = Paging("scopes", PlainConnection, Scope.wrap)

from collections.abc import Sequence
from dataclasses import dataclass

from engine import clock
from engine.jobs import JobState
from engine.records import Document, Entity, Episode, Memory, Relation
from engine.records.memory import unexpired
from engine.rights import Rights
from engine.scope import Reach, Span, beyond
from engine.scopes.health import Health, health_of
from engine.store.layout import JOBS, SCOPES
from engine.store.paging import Page, PageRequest, Tally
from engine.store.store import Store


@dataclass(frozen=True)
class Counts:
    span: Span
    memories: int
    entities: int
    relations: int
    episodes: int
    pending_jobs: int
    failed_jobs: int


@dataclass(frozen=True)
class ChildScope:
    sort_key: str
    has_children: bool

    @property
    def scope(self) -> str:
        return self.sort_key


class Scopes:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def stats(self, rights: Rights, scope: Sequence[str], reach: Reach) -> Counts:
        return (await self._count([rights.readable(scope, reach)]))[0]

    async def children(
        self, rights: Rights, scope: Sequence[str], request: PageRequest
    ) -> Page[ChildScope]:
        """The scopes one level down that hold something, themselves or further below."""
        parent = rights.readable(scope, Reach.WITH_DESCENDANTS).scopes[0]
        stages: list[Document] = [
            {"$match": {"scope": {"$gt": parent, "$lt": beyond(parent)}}},
            {"$group": {"_id": child_of(parent), "deepest": {"$max": "$scope"}}},
            *request.stages({}, "_id"),
        ]
        found = await self._store.aggregate(SCOPES, stages)
        return Page.cut([ChildScope(d["_id"], d["deepest"] != d["_id"]) for d in found], request)

    async def subtree_stats(self, children: Sequence[ChildScope]) -> list[Counts]:
        return await self._count([Span((child.scope,), descendants=True) for child in children])

    async def health(self, counted: Sequence[Counts]) -> list[Health]:
        return await health_of(self._store, [counts.span for counts in counted])

    async def _count(self, spans: Sequence[Span]) -> list[Counts]:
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
            name: await self._store.count([Tally(collection, s.query() | query) for s in spans])
            for name, (collection, query) in reversed(counted.items())
        }
        return [
            Counts(spans[n], **{name: totals[name][n] for name in totals})
            for n in range(len(spans))
        ]


def child_of(parent: str) -> Document:
    """An expression for the child of `parent` that a document's scope is in, or `parent` itself."""
    length = len(parent.encode())
    end = {"$add": [{"$indexOfBytes": ["$scope", "/", length]}, 1]}
    return {"$substrBytes": ["$scope", 0, {"$max": [end, length]}]}

"""Which scope's jobs run next. At each level of the tree, siblings take turns."""

from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from engine.core.scope import ROOT, ScopeSet, beyond, lineage
from engine.jobs.job import JobKind
from engine.store.driver import Collection

BY_SCOPE = [("kind", 1), ("scope", 1), ("run_at", 1)]
OPEN_FOR = timedelta(seconds=30)
"""Later jobs wait for the next round, or a stream of new scopes could keep one from ending."""
ROUNDS_KEPT = 10_000


@dataclass
class _Round:
    """One pass over a scope and its children, in the order of their names."""

    closes_at: datetime
    next_scope: str = ""


class RoundRobin:
    """Picks a scope with one index seek for each level, however many jobs wait."""

    def __init__(self, jobs: Collection, kind: JobKind) -> None:
        self._jobs = jobs
        self._kind = kind
        self._rounds: OrderedDict[str, _Round] = OrderedDict()

    async def next_scope(self, due_by: datetime, skip: Sequence[ScopeSet]) -> str | None:
        scope = None
        parent: str | None = ROOT
        while parent:
            later = None
            if current := self._rounds.pop(parent, None):
                closed = min(due_by, current.closes_at)
                later = await self._first(current.next_scope, beyond(parent), closed, skip)
            if not (current and later):
                current = _Round(due_by + OPEN_FOR)
            # What the level above found is the first below this parent.
            scope = later or scope or await self._first(ROOT, beyond(ROOT), due_by, skip)
            if scope is None:
                return None
            child = next((each for each in lineage(scope) if len(each) > len(parent)), None)
            current.next_scope = _after(ScopeSet((child or parent,), descendants=bool(child)))
            self._rounds[parent], parent = current, child
        while len(self._rounds) > ROUNDS_KEPT:
            self._rounds.popitem(last=False)
        return scope

    async def _first(
        self, start: str, end: str, due_by: datetime, skip: Sequence[ScopeSet]
    ) -> str | None:
        while job := await self._jobs.find_one(
            {"kind": self._kind, "scope": {"$gte": start, "$lt": end}, "run_at": {"$lte": due_by}},
            {"_id": 0, "scope": 1},
            sort=[("scope", 1)],
            hint=BY_SCOPE,
        ):
            scope: str = job["scope"]
            if not (skipped := [each for each in skip if scope in each]):
                return scope
            start = max(map(_after, skipped))
        return None


def _after(scopes: ScopeSet) -> str:
    [scope] = scopes.scopes
    return beyond(scope) if scopes.descendants else scope + "\0"

"""Counts a large scope's memories by interval and kind without reading a document.

In the index `BY_KIND`, memories of one scope, kind and importance form a run in order of time.
A long run is counted as one range for each interval, and the rest key by key.
"""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import chain, pairwise
from typing import Any, NamedTuple, TypeAlias

from bson import MaxKey, MinKey

from engine.core import clock
from engine.core.scope import ScopeSet, beyond
from engine.records import Document, Memory, MemoryKind
from engine.store.layout import META
from engine.store.paging import end_key
from engine.store.store import Store

Tally: TypeAlias = Counter[tuple[datetime | None, str | None]]
"""Memories by the start of their interval and by their group."""
_Count: TypeAlias = tuple[datetime | None, str, int]

BY_KIND = ("scope", "kind", "importance", "sort_key")
LONG_RUN = 10_000
"""A shorter run is quicker to read than to split into the ranges of a chart."""
MOST_INTERVALS = 400

_MINUTE_MS = 60_000


@dataclass(frozen=True)
class Calendar:
    """Intervals as MongoDB draws them, so that one time zone database decides every count."""

    unit: str
    time_zone: str

    def start_of(self, date: Any) -> Document:
        truncated = {"date": date, "startOfWeek": "monday", **self._arguments}
        return {"$max": [{"$dateTrunc": truncated}, clock.EARLIEST]}

    def later_starts(self, first: datetime, last: datetime, most: int) -> Document:
        """An expression for the starts of the intervals after that of `first`, up to `last`."""
        ends = {"startDate": first, "endDate": last, "startOfWeek": "monday"}
        steps = {"$min": [{"$dateDiff": ends | self._arguments}, most]}
        later = {"startDate": self.start_of(first), "amount": "$$this", **self._arguments}
        start = {"$toLong": self.start_of({"$dateAdd": later})}
        return {"$map": {"input": {"$range": [1, {"$add": [steps, 2]}]}, "in": start}}

    @property
    def _arguments(self) -> Document:
        return {"unit": self.unit, "timezone": {"$literal": self.time_zone}}


@dataclass(frozen=True)
class _Intervals:
    starts: Sequence[datetime | None]
    edges: Sequence[str]
    """Interval `n` has the sort keys from `edges[n]` up to `edges[n + 1]`."""


class _Run(NamedTuple):
    scope: str
    kind: str
    importance: float


class Histogram:
    """A plan for counting some memories, expired or not, by interval and kind."""

    def __init__(
        self, store: Store, query: Document, intervals: _Intervals, runs: Sequence[_Run]
    ) -> None:
        self._store = store
        self._query = query
        self._intervals = intervals
        self._runs = runs

    @staticmethod
    def answers(stated: Document) -> bool:
        """Whether the index has every field that these conditions test."""
        return stated.keys() <= {"kind", "sort_key"}

    @classmethod
    async def plan(
        cls, store: Store, scope_set: ScopeSet, stated: Document, calendar: Calendar | None
    ) -> "Histogram | None":
        """None if there are too many intervals, or one is not a single range of time."""
        query = scope_set.query() | stated
        extent = await _extent(store, query)
        intervals = extent and await _intervals(store, *extent, calendar)
        if not intervals:
            return None
        kinds = stated["kind"]["$in"] if "kind" in stated else list(MemoryKind)
        runs = [run for run in await _long_runs(store, scope_set) if run.kind in kinds]
        return cls(store, query, intervals, runs)

    async def count(self, *, by_kind: bool) -> Tally:
        parts = [self._count_ranges(), *map(self._count_keys, _outside(self._runs))]
        tally: Tally = Counter()
        for start, kind, count in chain.from_iterable(await asyncio.gather(*parts)):
            tally[start, kind if by_kind else None] += count
        return tally

    async def _count_ranges(self) -> list[_Count]:
        intervals = list(zip(self._intervals.starts, pairwise(self._intervals.edges), strict=True))
        ranges = [
            ((start, run.kind), run._asdict() | {"sort_key": {"$gte": low, "$lt": high}})
            for run in self._runs
            for start, (low, high) in intervals
        ]
        counts = await self._store.count_each(Memory.collection, [query for _, query in ranges])
        return [(*key, count) for (key, _), count in zip(ranges, counts, strict=True)]

    async def _count_keys(self, part: Document) -> list[_Count]:
        starts, edges = self._intervals.starts, self._intervals.edges
        key = {"n": _position(edges, -1), "kind": "$kind"}
        stages: list[Document] = [
            {"$match": {"$and": [self._query, part]}},
            {"$group": {"_id": key, "count": {"$sum": 1}}},
        ]
        return [
            (starts[each["_id"]["n"]], each["_id"]["kind"], each["count"])
            for each in await self._store.aggregate(Memory.collection, stages, BY_KIND)
            # What was written since the plan may be in none of its intervals.
            if 0 <= each["_id"]["n"] < len(starts)
        ]


def _position(edges: Sequence[str], first: int) -> Document | int:
    """An expression for `first` plus the number of edges up to a sort key, by binary search."""
    if not edges:
        return first
    middle = len(edges) // 2
    below = _position(edges[:middle], first)
    above = _position(edges[middle + 1 :], first + middle + 1)
    return {"$cond": [{"$lt": ["$sort_key", edges[middle]]}, below, above]}


def _outside(runs: Sequence[_Run]) -> Iterator[Document]:
    """Conditions that between them select, once each, the memories in none of the runs."""
    by_scope: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for run in runs:
        by_scope[run.scope][run.kind].append(run.importance)
    yield {"scope": {"$nin": list(by_scope)}} if runs else {}
    for scope, by_kind in by_scope.items():
        yield {"scope": scope, "kind": {"$nin": list(by_kind)}}
        for kind, importances in by_kind.items():
            yield {"scope": scope, "kind": kind, "importance": {"$nin": importances}}


async def _extent(store: Store, query: Document) -> tuple[datetime, datetime] | None:
    """When the first and the last memory occurred, whatever their kind."""
    span = {"sort_key": query["sort_key"]} if "sort_key" in query else {}
    scopes = await store.scopes_in(Memory.collection, query["scope"])
    within = {"scope": query["scope"] if scopes is None else {"$in": scopes}} | span
    ends = [end_key(within, last=False), end_key(within, last=True)]
    first, last = await store.each(Memory.collection, ends)
    if not (first and last):
        return None
    return clock.from_sortable(first[0]["sort_key"]), clock.from_sortable(last[0]["sort_key"])


async def _intervals(
    store: Store, first: datetime, last: datetime, calendar: Calendar | None
) -> _Intervals | None:
    low, high = _to_milliseconds(first), _to_milliseconds(last) + 1
    if calendar is None:
        return _Intervals([None], [_to_sort_key(low), _to_sort_key(high)])
    later = await _evaluate(store, calendar.later_starts(first, last, MOST_INTERVALS))
    if len(later) > MOST_INTERVALS:
        return None
    edges = sorted({low, high, *(each for each in later if low < each < high)})
    # Where clocks went back across midnight, part of one day came after the start of the next.
    samples = [
        [begin, min(begin + 30 * _MINUTE_MS, end - 1), max(end - 60 * _MINUTE_MS, begin), end - 1]
        for begin, end in pairwise(edges)
    ]
    # Times near the epoch are sent as 32-bit numbers, which `$toDate` refuses.
    date = {"$toDate": {"$toLong": "$$this"}}
    distinct = {"$map": {"input": "$$times", "in": calendar.start_of(date)}}
    starts = await _evaluate(
        store, {"$map": {"input": samples, "as": "times", "in": {"$setUnion": distinct}}}
    )
    if any(len(each) > 1 for each in starts):
        return None
    return _Intervals([each[0] for each in starts], [_to_sort_key(edge) for edge in edges])


async def _long_runs(store: Store, scope_set: ScopeSet) -> list[_Run]:
    """Steps through the index, and leaves a run as soon as two steps land in it."""
    runs = []
    for scope in scope_set.scopes:
        position: list[Any] = [scope, MinKey(), MinKey(), MinKey()]
        end = [beyond(scope) if scope_set.descendants else scope + "\0", *position[1:]]
        while key := await store.key_after(Memory.collection, BY_KIND, position, end, LONG_RUN):
            if key[:-1] == position[:-1]:
                runs.append(_Run(*key[:-1]))
                key[-1] = MaxKey()
            position = key
    return runs


async def _evaluate(store: Store, expression: Document) -> Any:
    [found] = await store.aggregate(META, [{"$limit": 1}, {"$project": {"value": expression}}])
    return found["value"]


def _to_milliseconds(moment: datetime) -> int:
    return (moment - clock.EPOCH) // clock.MILLISECOND


def _to_sort_key(milliseconds: int) -> str:
    """Sorts after the key of every earlier time."""
    if milliseconds > _to_milliseconds(clock.LATEST):
        return "~"
    return clock.sortable(clock.EPOCH + milliseconds * clock.MILLISECOND)

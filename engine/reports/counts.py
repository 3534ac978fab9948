"""The `memoryCounts` query: memories counted by time interval and group."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import Enum
from functools import partial

from pymongo.errors import OperationFailure

from engine.core import clock
from engine.core.errors import BadInput, LimitExceeded
from engine.core.limits import check_label, check_range
from engine.core.rights import Rights
from engine.core.scope import Reach, ScopeSet, decode
from engine.memories import Memories, MemoryFilter
from engine.records import Document, Memory
from engine.reports.histogram import BY_KIND, Calendar, Histogram, Tally
from engine.store.counting import BY_EXPIRY, expired, less_expired
from engine.store.store import Store
from engine.tenancy.tree import child_of

MAX_COUNTS = 10_000
UNKNOWN_TIME_ZONE = 40485
FEW_TO_READ = 5_000
"""Up to this many memories are quicker to read than a `Histogram` is to plan."""


class Interval(Enum):
    """The calendar unit to count by. Each value is a `$dateTrunc` unit."""

    MINUTE = "minute"
    HOUR = "hour"
    DAY = "day"
    WEEK = "week"
    MONTH = "month"
    YEAR = "year"


class Grouping(Enum):
    """What to count memories by. Each value is a MongoDB field path."""

    KIND = "$kind"
    TAG = "$tags"
    SPEAKER = "$speaker"
    CHILD_SCOPE = "$scope"
    ROLE = "$role"


@dataclass(frozen=True)
class MemoryCount:
    """The number of memories in one interval and group."""

    start: datetime | None
    group: str | None
    count: int


class MemoryCounts:
    """Counts the memories that match a filter, by interval and group."""

    def __init__(self, store: Store, memories: Memories) -> None:
        self._store = store
        self._memories = memories

    async def count(
        self,
        rights: Rights,
        scope: Sequence[str],
        *,
        reach: Reach,
        memory_filter: MemoryFilter,
        interval: Interval | None,
        time_zone: str,
        grouping: Grouping | None,
        first: int | None = None,
    ) -> list[MemoryCount]:
        """By time and group; or with `first`, that many of the largest, less the ungrouped."""
        check_label("timeZone", time_zone)
        if first is not None:
            check_range("first", first, 1, MAX_COUNTS)
        by_child = grouping is Grouping.CHILD_SCOPE
        scope_set = rights.readable(scope, Reach.WITH_DESCENDANTS if by_child else reach)
        memory_filter = await self._memories.resolve(rights, memory_filter)
        calendar = interval and Calendar(interval.value, time_zone)
        try:
            tally = await self._tally(scope_set, memory_filter, calendar, grouping, first)
        except OperationFailure as error:
            if error.code != UNKNOWN_TIME_ZONE:
                raise
            raise BadInput(
                f"timeZone: expected a name such as Europe/Oslo or an offset such as +05:30, "
                f"got {time_zone!r:.60}"
            ) from None
        if len(tally) > MAX_COUNTS:
            argument, advice = ("interval", "widen it") if interval else ("groupBy", "give `first`")
            raise LimitExceeded(
                f"{argument}: gives more than {MAX_COUNTS} counts; {advice}, or narrow the filter"
            )
        ordered = sorted(tally.items(), key=lambda item: _order(*item[0]))
        if first is not None:
            ordered = sorted(ordered, key=lambda item: -item[1])[:first]
        counts = []
        for (start, group), count in ordered:
            name = next(iter(decode(group)[len(scope) :]), None) if by_child and group else group
            counts.append(MemoryCount(start, name, count))
        return counts

    async def _tally(
        self,
        scope_set: ScopeSet,
        memory_filter: MemoryFilter,
        calendar: Calendar | None,
        grouping: Grouping | None,
        first: int | None,
    ) -> Tally:
        store, now = self._store, clock.now()
        scoped, stated = scope_set.query(), memory_filter.stated()
        grouped = _grouping_stages(scope_set, calendar, grouping)
        plain = [{"$match": scoped | memory_filter.conditions(now)}, *grouped]
        if first is not None:
            if grouping is not None:
                own = scope_set.scopes if grouping is Grouping.CHILD_SCOPE else ()
                plain.append({"$match": {"_id.group": {"$nin": [None, *own]}}})
            plain.append({"$sort": {"count": -1, "_id": 1}})
        plain.append({"$limit": first or MAX_COUNTS + 1})
        is_indexed = Histogram.answers(stated) and grouping in (None, Grouping.KIND)
        if not (is_indexed and memory_filter.any_validity):
            return _to_tally(await store.aggregate(Memory.collection, plain))

        few = await store.aggregate_if_few(Memory.collection, scoped, BY_KIND, FEW_TO_READ, plain)
        if few is not None:
            return _to_tally(few)

        async def count_expired() -> Tally:
            stages = [{"$match": scoped | stated | expired(now)}, *grouped]
            return _to_tally(await store.aggregate(Memory.collection, stages, BY_EXPIRY))

        if histogram := await Histogram.plan(store, scope_set, stated, calendar):
            count_all = partial(histogram.count, by_kind=grouping is Grouping.KIND)
            if (tally := await less_expired(count_all, count_expired)) is not None:
                return tally
        return _to_tally(await store.aggregate(Memory.collection, plain))


def _grouping_stages(
    scope_set: ScopeSet, calendar: Calendar | None, grouping: Grouping | None
) -> list[Document]:
    stages: list[Document] = []
    if grouping is Grouping.TAG:
        stages.append({"$unwind": {"path": "$tags", "preserveNullAndEmptyArrays": True}})
    by_child = grouping is Grouping.CHILD_SCOPE
    group = child_of(scope_set.scopes[0]) if by_child else grouping and grouping.value
    key = {
        "start": calendar and calendar.start_of("$occurred_at"),
        "group": {"$ifNull": [group, None]},
    }
    return [*stages, {"$group": {"_id": key, "count": {"$sum": 1}}}]


def _to_tally(found: Sequence[Document]) -> Tally:
    return Counter({(each["_id"]["start"], each["_id"]["group"]): each["count"] for each in found})


def _order(start: datetime | None, group: str | None) -> tuple[datetime, bool, str]:
    return start or clock.EARLIEST, group is not None, group or ""

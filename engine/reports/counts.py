"""The `memoryCounts` query: memories counted by time interval and group."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import Enum

from pymongo.errors import OperationFailure

from engine.core import clock
from engine.core.errors import BadInput, LimitExceeded
from engine.core.limits import check_label
from engine.core.rights import Rights
from engine.core.scope import Reach, decode
from engine.memories import Memories, MemoryFilter
from engine.records import Document, Memory
from engine.store.store import Store
from engine.tenancy.tree import child_of

MAX_COUNTS = 10_000
UNKNOWN_TIME_ZONE = 40485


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


@dataclass(frozen=True)
class MemoryCount:
    """The number of memories in one interval and group."""

    start: datetime | None
    group: str | None
    count: int


class MemoryCounts:
    """Counts the memories that match a filter, by interval and group, in one aggregation."""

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
    ) -> list[MemoryCount]:
        check_label("timeZone", time_zone)
        by_child = grouping is Grouping.CHILD_SCOPE
        scope_set = rights.readable(scope, Reach.WITH_DESCENDANTS if by_child else reach)
        query = scope_set.query() | (
            await self._memories.resolve(rights, memory_filter)
        ).conditions(clock.now())
        stages: list[Document] = [{"$match": query}]
        if grouping is Grouping.TAG:
            stages.append({"$unwind": {"path": "$tags", "preserveNullAndEmptyArrays": True}})
        group = child_of(scope_set.scopes[0]) if by_child else grouping and grouping.value
        key = {
            "start": interval and _start_of(interval, time_zone),
            "group": {"$ifNull": [group, None]},
        }
        stages += [
            {"$group": {"_id": key, "count": {"$sum": 1}}},
            {"$sort": {"_id.start": 1, "_id.group": 1}},
            {"$limit": MAX_COUNTS + 1},
        ]
        try:
            found = await self._store.aggregate(Memory.collection, stages)
        except OperationFailure as error:
            if error.code != UNKNOWN_TIME_ZONE:
                raise
            raise BadInput(
                f"timeZone: expected a name such as Europe/Oslo or an offset such as +05:30, "
                f"got {time_zone!r:.60}"
            ) from None
        if len(found) > MAX_COUNTS:
            raise LimitExceeded(
                f"interval: gives more than {MAX_COUNTS} counts; widen it, or narrow the filter"
            )
        if by_child:
            for each in found:
                below = decode(each["_id"]["group"])[len(scope) :]
                each["_id"]["group"] = next(iter(below), None)
        return [
            MemoryCount(each["_id"]["start"], each["_id"]["group"], each["count"]) for each in found
        ]


def _start_of(interval: Interval, time_zone: str) -> Document:
    truncated = {
        "date": "$occurred_at",
        "unit": interval.value,
        "timezone": {"$literal": time_zone},
        "startOfWeek": "monday",
    }
    return {"$max": [{"$dateTrunc": truncated}, clock.EARLIEST]}

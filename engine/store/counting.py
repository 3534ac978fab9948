"""Counting many memories as all those in an index range, less the few that a read leaves out.

MongoDB counts a range several times faster than it tests each key's expiry and validity, and most
indexes lack those, so that the test would read every document.
"""

from collections import Counter
from collections.abc import Awaitable, Callable
from datetime import datetime
from typing import TypeVar

from engine.core.clock import EARLIEST
from engine.records import Document

K = TypeVar("K")

BY_EXPIRY = ("expires_at",)

_TIMES = {"expires_at", "valid_from", "valid_to"}
_INDEXED = {"kind", "session", "speaker", "tags", "entity_ids"}
_TRIES = 3
# MongoDB caches plans by the form of a filter, and one from another query can be far slower.
_OWN_FORM = {"$and": [{"scope": {"$gte": ""}}]}


def expired(moment: datetime) -> Document:
    """For the index `BY_EXPIRY`, which has only the memories that expire."""
    return {"expires_at": {"$gte": EARLIEST, "$lte": moment}}


def expired_of(query: Document) -> Document:
    """What a query for unexpired memories leaves out only because it has expired."""
    return query | expired(_moment(query, "expires_at") or EARLIEST)


def is_index_range(query: Document) -> bool:
    """Whether it selects unexpired memories, and but for their times is a part of one index."""
    fields = query.keys() - _TIMES - {"scope", "sort_key"}
    return _moment(query, "expires_at") is not None and len(fields) <= 1 and fields <= _INDEXED


def terms(query: Document) -> list[tuple[int, Document]]:
    """Queries whose counts, each with its sign, add up to this one's with the expired included."""
    whole = {name: test for name, test in query.items() if name not in _TIMES} | _OWN_FORM
    if (moment := _moment(query, "valid_to")) is None:
        return [(1, whole)]
    ended = {"valid_to": {"$gte": EARLIEST, "$lte": moment}}
    not_begun = {"valid_from": {"$gt": moment}, "valid_to": query["valid_to"]}
    return [(1, whole), (-1, whole | ended), (-1, whole | not_begun)]


async def less_expired(
    count_all: Callable[[], Awaitable[Counter[K]]],
    count_expired: Callable[[], Awaitable[Counter[K]]],
) -> Counter[K] | None:
    """The difference, or None if expired memories keep being erased between the two counts."""
    before = await count_expired()
    for _ in range(_TRIES):
        totals = await count_all()
        after = await count_expired() if before else before
        if after == before:
            return totals - before
        before = after
    return None


def _moment(query: Document, field: str) -> datetime | None:
    """The moment that was given to `unexpired` or `valid_at` for this query, if any."""
    match query.get(field):
        case {"$not": {"$lte": datetime() as moment}}:
            return moment
    return None

"""The forgetting curve: strength falls from 1 to a half in `stability` days, ever more slowly."""

from datetime import datetime, timedelta

from engine.records.document import Document

WEAK = 0.25
LEAST_STABILITY, MOST_STABILITY = 1.0, 36_500.0

_DAY = timedelta(days=1)
_BASE_DAYS, _DAYS_PER_IMPORTANCE = 10, 40


def first_stability(importance: float) -> float:
    return _BASE_DAYS + _DAYS_PER_IMPORTANCE * importance


def strength(stability: float, since: datetime, now: datetime) -> float:
    return 1 / (1 + max((now - since) / _DAY, 0) / stability)


def strength_expression(now: datetime) -> Document:
    """The same curve, for MongoDB to work out from a memory's document."""
    first = {"$add": [_BASE_DAYS, {"$multiply": [_DAYS_PER_IMPORTANCE, "$importance"]}]}
    elapsed = {"$subtract": [now, {"$ifNull": ["$used_at", "$occurred_at"]}]}
    days = {"$max": [{"$divide": [elapsed, _DAY.total_seconds() * 1000]}, 0]}
    return {"$divide": [1, {"$add": [1, {"$divide": [days, {"$ifNull": ["$stability", first]}]}]}]}

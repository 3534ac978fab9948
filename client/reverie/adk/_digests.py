"""Digests that the server stores. Their input is a released format, which must not change.

It reads like Python, but is written out here so that no class or field name can alter it.
`repr` is given only what JSON can hold.
"""

from collections.abc import Iterable
from datetime import datetime
from hashlib import blake2b


def id_digest(*ids: str | None) -> str:
    """A short name for an event or an invocation."""
    return blake2b(repr(ids).encode(), digest_size=8).hexdigest()


def append_digest(marker: str, events: Iterable[tuple[object, datetime]]) -> str:
    """The idempotency key of an append. Each event is its JSON value and its time in UTC."""
    listed = ", ".join(f"{{'data': {data!r}, 'occurred_at': {_time(at)}}}" for data, at in events)
    return blake2b(f"({marker!r}, [{listed}])".encode()).hexdigest()


def _time(at: datetime) -> str:
    parts = [at.year, at.month, at.day, at.hour, at.minute]
    if at.second or at.microsecond:
        parts.append(at.second)
    if at.microsecond:
        parts.append(at.microsecond)
    return f"datetime.datetime({', '.join(map(str, parts))}, tzinfo=datetime.timezone.utc)"

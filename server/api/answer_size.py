"""Measures an answer as its values are resolved, to refuse it before any JSON is built."""

import json
from collections.abc import Hashable
from json.encoder import encode_basestring_ascii
from typing import NamedTuple

from engine.core.errors import LimitExceeded
from engine.core.limits import Limits

LONG_VALUE = 1000
"""Characters from which a value's copies are told apart."""
FREE_COPIES = 2
"""A page may be asked for as both `nodes` and `edges`."""
MAX_INTROSPECTED = 50_000
"""Fields of the schema's own types in one answer. The whole schema takes about a quarter."""

_NUMBER_BYTES = 8
_OWNER_FIELDS = ("id", "record_id", "revision", "position")
_encode = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False).encode


class AnswerTooLarge(LimitExceeded):
    """Fails the whole operation, and not only the field that passed the limit."""


class _Measured(NamedTuple):
    value: object
    """Kept so that no other object takes its id."""
    digest: int
    length: int


class AnswerSize:
    """Counts an answer's bytes, leaving out the first copies of each long stored value.

    One limit on all bytes would not do: a page of large events is larger than an answer that
    repeats a few texts a hundred times.
    """

    __slots__ = (
        "_copies",
        "_counted",
        "_free",
        "_introspected",
        "_limit",
        "_sizes",
        "long",
        "total",
    )

    def __init__(self, limit: int, limits: Limits) -> None:
        self._limit = limit
        largest_item = limits.max_event_bytes + limits.max_state_bytes + limits.max_text_bytes
        self._free = limits.max_page * largest_item
        self._counted = self._introspected = 0
        self.total = 0
        """Roughly the size of the answer so far, free copies included."""
        self.long: dict[int, _Measured] = {}
        """The long values, by their `id()`."""
        self._copies: dict[Hashable, int] = {}
        self._sizes: dict[int, int] = {}

    def add(self, size: int) -> None:
        self.total += size
        self._counted += size
        if self._counted > self._limit:
            raise AnswerTooLarge(
                f"the answer would have more than {self._limit} bytes besides its records' long "
                "values; ask for smaller pages, or select each large field fewer times"
            )

    def add_introspection(self, fields: int) -> None:
        self._introspected += fields
        if self._introspected > MAX_INTROSPECTED:
            raise AnswerTooLarge(
                f"the answer would have more than {MAX_INTROSPECTED} introspection fields; "
                "ask for the schema once"
            )

    def of_value(self, value: object, owner: object) -> int:
        """What a scalar field of `owner`, or a list of scalars, adds to the count."""
        if isinstance(value, str):
            if len(value) < LONG_VALUE:
                return len(encode_basestring_ascii(value))
            return self._long_value(self._measure(value, value), owner)
        if not value or isinstance(value, float):
            return _NUMBER_BYTES
        if isinstance(value, int):
            return len(str(value))
        if measured := self.long.get(id(value)):
            return self._long_value(measured, owner)
        if len(text := _encode(value)) < LONG_VALUE:
            return len(text) if text.isascii() else len(encode_basestring_ascii(text))
        return self._long_value(self._measure(value, text), owner)

    def _measure(self, value: object, text: str) -> _Measured:
        measured = self.long[id(value)] = _Measured(value, hash(text), len(text))
        return measured

    def _long_value(self, measured: _Measured, owner: object) -> int:
        """What this copy counts. Two reads of a record give equal values in distinct objects."""
        value, digest, length = measured
        key = digest, *[getattr(owner, name, None) for name in _OWNER_FIELDS]
        copies = self._copies[key] = self._copies.get(key, 0) + 1
        if copies <= FREE_COPIES and length <= self._free:
            self._free -= length
            self.total += length
            return 0
        if digest not in self._sizes:
            self._sizes[digest] = len(json.dumps(value, separators=(",", ":")))
        return self._sizes[digest]

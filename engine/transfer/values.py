"""Readers for the values in an export, which is untrusted.

They accept all that the engine itself can come to store, which is more than a caller may send.
"""

import json
import re
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from enum import StrEnum
from typing import Any, TypeAlias

from engine.core import scope as scopes
from engine.core.clock import parse_time
from engine.core.errors import BadInput, LimitExceeded
from engine.core.limits import Limits, check_label, check_length
from engine.language.extraction.interface import MAX_MENTIONS, MAX_STATEMENTS
from engine.records import Document, Memory, Record
from engine.records.metadata import check_bounded_json
from engine.sessions.append import MAX_DEPTH

Reader: TypeAlias = Callable[[str, Any, Limits], Any]
"""Takes a field's name and its JSON value, and gives the value to store."""

GRAPHQL_INT = 2**31 - 1
LONGEST_LIST = 200_000
FOLDED_METADATA = 16
"""Folding adds memories' metadata together, past the limit on a caller's."""
_DOCUMENT_BYTES = 16 * 2**20


def widest(limits: Limits) -> Limits:
    """What some server may have stored, whatever this one's settings are."""
    return replace(
        limits,
        max_text_bytes=8 * 2**20,
        max_metadata_bytes=256 * 2**10,
        max_metadata_depth=max(limits.max_metadata_depth, MAX_DEPTH),
        max_event_bytes=15 * 2**20,
        max_state_bytes=15 * 2**20,
    )


def _expected(name: str, what: str, value: object) -> BadInput:
    return BadInput(f"{name}: expected {what}, got {json.dumps(value):.40}")


def _string(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise _expected(name, "a string", value)
    try:
        value.encode()
    except UnicodeEncodeError:
        raise BadInput(f"{name}: has a lone surrogate") from None
    return value


def _object(name: str, value: object) -> Document:
    if not isinstance(value, dict):
        raise _expected(name, "an object", value)
    return value


def text(name: str, value: Any, limits: Limits) -> Any:
    limits.check_text(name, _string(name, value))
    return value


def label(name: str, value: Any, _: Limits) -> Any:
    check_label(name, _string(name, value))
    return value


def flag(name: str, value: Any, _: Limits) -> bool:
    if not isinstance(value, bool):
        raise _expected(name, "true or false", value)
    return value


def time(name: str, value: Any, _: Limits) -> datetime:
    try:
        return parse_time(value)
    except ValueError as error:
        raise BadInput(f"{name}: {error}") from None


def path(name: str, value: Any, _: Limits) -> list[str]:
    if not isinstance(value, list):
        raise _expected(name, "a list of segments", value)
    scopes.encode([_string(name, segment) for segment in value])
    return value


def metadata(name: str, value: Any, limits: Limits) -> Any:
    most = FOLDED_METADATA * limits.max_metadata_bytes
    check_bounded_json(name, _object(name, value), most, limits.max_metadata_depth)
    return value


def merged_metadata(name: str, value: Any, limits: Limits) -> Any:
    """An entity holds that of all which were merged into it."""
    check_bounded_json(name, _object(name, value), _DOCUMENT_BYTES, limits.max_metadata_depth)
    return value


def state(name: str, value: Any, limits: Limits) -> Any:
    check_bounded_json(name, _object(name, value), limits.max_state_bytes, MAX_DEPTH)
    return value


def event_data(name: str, value: Any, limits: Limits) -> Any:
    if value is None:
        raise BadInput(f"{name}: cannot be null")
    check_bounded_json(name, value, limits.max_event_bytes, MAX_DEPTH)
    return value


def matching(pattern: str, what: str) -> Reader:
    compiled = re.compile(pattern, re.DOTALL)

    def read(name: str, value: Any, _: Limits) -> Any:
        if not compiled.fullmatch(_string(name, value)):
            raise _expected(name, what, value)
        return value

    return read


def id_of(cls: type[Record]) -> Reader:
    return matching(f"{cls.id_prefix}_[0-9a-f]{{24}}", f"{cls.id_prefix}_ and 24 hex digits")


def one_of(choices: type[StrEnum]) -> Reader:
    return matching("|".join(choices), f"one of {', '.join(choices)}")


def whole(least: int, most: int = GRAPHQL_INT // 2) -> Reader:
    """By default a counter, which must have room to rise."""

    def read(name: str, value: Any, _: Limits) -> int:
        if type(value) is not int or not least <= value <= most:
            raise _expected(name, f"a whole number from {least} to {most}", value)
        return value

    return read


def number(least: float, most: float) -> Reader:
    def read(name: str, value: Any, _: Limits) -> float:
        if type(value) not in (int, float) or not least <= value <= most:
            raise _expected(name, f"a number from {least} to {most}", value)
        return float(value)

    return read


def list_of(reader: Reader, most: int = LONGEST_LIST) -> Reader:
    def read(name: str, value: Any, limits: Limits) -> list[Any]:
        if not isinstance(value, list):
            raise _expected(name, "a list", value)
        check_length(name, value, most)
        return [reader(f"{name}[{n}]", each, limits) for n, each in enumerate(value)]

    return read


def set_of(reader: Reader, most: int = LONGEST_LIST) -> Reader:
    """A list in which a repeat counts once."""
    read = list_of(reader, most)
    return lambda name, value, limits: list(dict.fromkeys(read(name, value, limits)))


def _row(*readers: Reader) -> Reader:
    def read(name: str, value: Any, limits: Limits) -> list[Any]:
        if not isinstance(value, list) or len(value) != len(readers):
            raise _expected(name, f"a list of {len(readers)} values", value)
        return [reader(name, each, limits) for reader, each in zip(readers, value, strict=True)]

    return read


def _label_or_null(name: str, value: Any, limits: Limits) -> Any:
    return None if value is None else label(name, value, limits)


_OBSERVED = {
    "wording": label,
    "mentions": list_of(_row(label, _label_or_null), MAX_MENTIONS),
    "statements": list_of(_row(label, label, label, flag), MAX_STATEMENTS),
}


def observation(name: str, value: Any, limits: Limits) -> Document:
    given = _object(name, value)
    return {key: read(f"{name}.{key}", given.get(key), limits) for key, read in _OBSERVED.items()}


def levels(name: str, value: Any, limits: Limits) -> dict[str, float]:
    if len(_object(name, value)) > (most := 1000):
        raise LimitExceeded(f"{name}: at most {most} memories, got {len(value)}")
    memory_id, level = id_of(Memory), number(0, 10**12)
    return {memory_id(name, key, limits): level(name, each, limits) for key, each in value.items()}

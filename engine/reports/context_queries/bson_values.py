"""BSON values as plain JSON, and filters that match them by that JSON."""

import base64
import json
import math
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from functools import partial
from uuid import UUID

import bson
from bson import Binary, DBRef, Decimal128, ObjectId, json_util
from bson.binary import UUID_SUBTYPE
from bson.errors import BSONError

from engine.core.clock import format_time, parse_time
from engine.core.errors import BadInput
from engine.records import Document

_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")
_NOT_FINITE = ("NaN", "Infinity", "-Infinity")
# Generic, function, old UUID, MD5 and the first that users may define.
_BINARY_SUBTYPES = (0, 1, 3, 5, 128)


def as_json(value: object) -> object:
    match value:
        case None | bool() | int():
            return value
        case str():
            return str(value)
        case float():
            return value if math.isfinite(value) else json.dumps(value)
        case dict():
            return {key: as_json(each) for key, each in value.items()}
        case list():
            return [as_json(each) for each in value]
        case datetime():
            return format_time(value)
        case ObjectId() | Decimal128():
            return str(value)
        case Binary() if value.subtype == UUID_SUBTYPE and len(value) == 16:
            return str(value.as_uuid())
        case bytes():
            return base64.b64encode(value).decode()
        case DBRef():
            return as_json(value.as_doc())
        case _:
            return json.loads(json_util.dumps(value))


def is_field_name(field: str) -> bool:
    steps = field.split(".")
    return len(steps) <= 100 and all(s and s[0] != "$" and "\0" not in s for s in steps)


def equals(name: str, field: str, value: object) -> Document:
    """The value is only ever an operand of $eq or $in, so it cannot inject an operator."""
    try:
        bson.encode({"value": value})
    except (BSONError, OverflowError):
        raise BadInput(
            f"{name}: MongoDB cannot store a key with a NUL, or an integer of more than 64 bits"
        ) from None
    if isinstance(value, float):
        return {field: {"$in": [value, Decimal128(repr(value))]}}
    if not isinstance(value, str):
        return {field: {"$eq": value}}
    choices: list[Document] = [{field: {"$in": [value, *_typed_values(value)]}}]
    # Numbers of all types equal each other, but only these two come out as strings.
    if value in _NOT_FINITE:
        choices.append({field: {"$eq": float(value)}})
    else:
        with suppress(ArithmeticError, ValueError):
            if str(decimal := Decimal128(value)) == value:
                choices.append({field: {"$eq": decimal, "$type": "decimal"}})
    return {"$or": choices}


def equals_segment(field: str, segment: str) -> Document:
    """Each stored value matches only one spelling, or two scopes would share its records."""
    choices = [each for each in _typed_values(segment) if as_json(each) == segment]
    if _INTEGER.fullmatch(segment):
        choices.append(int(segment))
    return {field: {"$in": [segment, *choices]}}


def _typed_values(text: str) -> Iterator[object]:
    """The BSON values of other types that this string may represent."""
    parsers: list[Callable[[str], object]] = [ObjectId, _uuid]
    parsers += [partial(_binary, subtype) for subtype in _BINARY_SUBTYPES]
    if _DATE.match(text):
        parsers.append(parse_time)
    for parse in parsers:
        with suppress(BSONError, ValueError):
            yield parse(text)


def _uuid(text: str) -> Binary:
    return Binary.from_uuid(UUID(text))


def _binary(subtype: int, text: str) -> Binary:
    return Binary(base64.b64decode(text, validate=True), subtype)

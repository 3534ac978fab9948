"""LangGraph's filters. The server narrows by what it can, and `matches` has the last word."""

import operator
from collections.abc import Iterator, Mapping
from typing import Any

from reverie.inputs import MetadataCondition

_ORDERINGS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}


def conditions(wanted: Any, path: tuple[str, ...] = ()) -> Iterator[MetadataCondition]:
    """Conditions that every match meets. An unknown operator is refused."""
    if path and _is_operators(wanted):
        for name, operand in wanted.items():
            if name not in (*_ORDERINGS, "$eq", "$ne"):
                raise ValueError(f"Unsupported operator: {name}")
            if name == "$eq" and _is_scalar(operand):
                yield _equal(path, operand)
            elif name in ("$gt", "$gte"):
                yield {"path": path, "gte": _bound(operand)}
            elif name in ("$lt", "$lte"):
                yield {"path": path, "lte": _bound(operand)}
    elif isinstance(wanted, Mapping):
        for key, each in wanted.items():
            yield from conditions(each, (*path, key))
    elif _is_scalar(wanted):
        yield _equal(path, wanted)


def matches(value: Mapping[str, Any], wanted: Mapping[str, Any]) -> bool:
    return all(_agrees(value.get(key), each) for key, each in wanted.items())


def _agrees(value: Any, wanted: Any) -> bool:
    if _is_operators(wanted):
        return all(_holds(value, name, operand) for name, operand in wanted.items())
    if isinstance(wanted, Mapping):
        return isinstance(value, dict) and matches(value, wanted)
    if isinstance(wanted, list | tuple):
        is_alike = isinstance(value, list) and len(value) == len(wanted)
        return is_alike and all(map(_agrees, value, wanted))
    return bool(value == wanted)


def _holds(value: Any, name: str, operand: Any) -> bool:
    if name not in _ORDERINGS:
        return bool(value == operand) == (name == "$eq")
    kinds = (str,) if isinstance(operand, str) else (int, float)
    return type(value) in kinds and bool(_ORDERINGS[name](value, operand))


def _equal(path: tuple[str, ...], scalar: Any) -> MetadataCondition:
    """To Python, and not to the server, True equals 1."""
    return {"path": path, "in": [int(scalar), bool(scalar)] if scalar in (0, 1) else [scalar]}


def _bound(operand: Any) -> Any:
    if type(operand) not in (str, int, float):
        raise ValueError(f"Expected a number or a string to compare with, got {operand!r}")
    return operand


def _is_operators(wanted: Any) -> bool:
    return isinstance(wanted, Mapping) and any(key.startswith("$") for key in wanted)


def _is_scalar(value: Any) -> bool:
    return isinstance(value, str | int | float)

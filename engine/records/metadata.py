"""Callers' JSON, and the flat form of it that filters search.

Each value is stored as a facet, {p: hash of its path, v: the value}, so that nothing a
caller writes is ever a MongoDB field name or operator.
"""

import json
from collections.abc import Iterator, Sequence
from hashlib import blake2b
from typing import Any

from engine.core.errors import BadInput, LimitExceeded
from engine.core.limits import Limits

_INT64 = range(-(2**63), 2**63)


def to_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))


def same_json(left: object, right: object) -> bool:
    """Unlike ==, this tells true from 1."""
    return _canonical(left) == _canonical(right)


def check_metadata(name: str, metadata: object, limits: Limits) -> int:
    """Returns how many values it holds."""
    if metadata is None:
        return 0
    if not isinstance(metadata, dict):
        raise BadInput(f"{name}: expected a JSON object, got {type(metadata).__name__}")
    return check_json(name, metadata, limits)


def check_json(name: str, value: object, limits: Limits) -> int:
    return check_bounded_json(name, value, limits.max_metadata_bytes, limits.max_metadata_depth)


def check_bounded_json(name: str, value: object, most_bytes: int, most_depth: int) -> int:
    try:
        size = len(to_json(value).encode())
    except (ValueError, TypeError):
        raise BadInput(f"{name}: holds a value that is not JSON, such as NaN") from None
    except RecursionError:
        size = 0
    if size > most_bytes:
        raise LimitExceeded(f"{name}: at most {most_bytes} bytes, got {size}")
    count, level = 0, [value]
    for _ in range(most_depth + 1):
        containers = [each for each in level if isinstance(each, dict | list)]
        if not containers:
            return count
        level = [
            v for each in containers for v in (each.values() if isinstance(each, dict) else each)
        ]
        count += len(level)
    raise LimitExceeded(f"{name}: nested more than {most_depth} deep")


def facets(metadata: dict[str, Any]) -> list[dict[str, Any]]:
    return [
        {"p": path, "v": facet_value(value)}
        for key, child in metadata.items()
        for path, value in _walk(_extend(b"", key), child)
    ]


def facet_path(path: Sequence[str]) -> bytes:
    digest = b""
    for key in path:
        digest = _extend(digest, key)
    return digest


def facet_value(value: object) -> object:
    """Scalars stay comparable; anything else is known by its hash."""
    if isinstance(value, dict | list) or (isinstance(value, int) and value not in _INT64):
        return blake2b(_canonical(value).encode(), digest_size=16).digest()
    return value


def _walk(path: bytes, value: object) -> Iterator[tuple[bytes, object]]:
    yield path, value
    if isinstance(value, dict):
        for key, child in value.items():
            yield from _walk(_extend(path, key), child)
    elif isinstance(value, list):
        for element in value:
            yield from _walk(path, element)


def _extend(path: bytes, key: str) -> bytes:
    return blake2b(key.encode(), digest_size=12, key=path).digest()


def _canonical(value: object) -> str:
    return json.dumps(value, sort_keys=True)

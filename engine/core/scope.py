"""A scope is a path of segments, stored as one string in which a prefix means an ancestor."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any

from engine.core.errors import BadInput, LimitExceeded

ROOT = "/"
MAX_SEGMENTS = 8
MAX_SEGMENT_LENGTH = 512

_ESCAPES = str.maketrans({"%": "%25", "/": "%2F", "\0": "%00"})
_ESCAPED = re.compile("%(25|2F|00)")


class Reach(Enum):
    """Whether a call also covers the scopes above or below the one named."""

    EXACT = "EXACT"
    WITH_ANCESTORS = "WITH_ANCESTORS"
    WITH_DESCENDANTS = "WITH_DESCENDANTS"


def encode(segments: Sequence[str]) -> str:
    """["acme", "a/b"] becomes "/acme/a%2Fb/"."""
    if len(segments) > MAX_SEGMENTS:
        raise LimitExceeded(f"scope: at most {MAX_SEGMENTS} segments, got {len(segments)}")
    for position, segment in enumerate(segments):
        if not segment:
            raise BadInput(f"scope[{position}]: a segment cannot be empty")
        if len(segment) > MAX_SEGMENT_LENGTH:
            raise LimitExceeded(
                f"scope[{position}]: at most {MAX_SEGMENT_LENGTH} characters, got {len(segment)}"
            )
    return ROOT + "".join(f"{segment.translate(_ESCAPES)}/" for segment in segments)


def decode(scope: str) -> list[str]:
    return [
        _ESCAPED.sub(lambda match: chr(int(match[1], 16)), segment)
        for segment in scope.split("/")[1:-1]
    ]


def lineage(scope: str) -> list[str]:
    """The root, each scope on the way down, and the scope itself."""
    return [scope[: end + 1] for end, character in enumerate(scope) if character == "/"]


def beyond(scope: str) -> str:
    """The first string that sorts after a scope and all its descendants."""
    return scope[:-1] + "0"


@dataclass(frozen=True, slots=True)
class ScopeSet:
    """The scopes that a read covers: those listed, or one scope and all below it."""

    scopes: tuple[str, ...]
    descendants: bool = False

    def __contains__(self, scope: str) -> bool:
        return scope.startswith(self.scopes[0]) if self.descendants else scope in self.scopes

    def query(self) -> dict[str, Any]:
        first = self.scopes[0]
        if self.descendants:
            return {"scope": {"$gte": first, "$lt": beyond(first)}}
        return {"scope": first if len(self.scopes) == 1 else {"$in": list(self.scopes)}}

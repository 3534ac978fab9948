"""How a passage is kept as a memory. The scope is the only record of what was synced."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any, Self

from server.remote.client import Json
from server.sync.location import FILE_FIELD, place_of

_KEY = re.compile(r"sync:([0-9a-f]{24}):[0-9a-f]{24}")


def digest(*values: object) -> str:
    return blake2b(json.dumps(values, sort_keys=True).encode(), digest_size=12).hexdigest()


def new_key(text: str, folder: str, repeat: int) -> str:
    """It holds no path, so that a passage keeps its memory when it moves."""
    return f"sync:{digest(text)}:{digest(folder, repeat)}"


@dataclass
class Stored:
    """A passage's memory, less its text."""

    key: str
    tags: list[str]
    metadata: Json

    @classmethod
    def of(cls, memory: Json) -> Self | None:
        """None for a memory that no sync wrote, though it may have copied one's metadata."""
        if _KEY.fullmatch(memory["key"] or "") and place_of(memory):
            return cls(memory["key"], memory["tags"], memory["metadata"])
        return None

    @property
    def text_digest(self) -> str:
        return self.key.split(":")[1]

    @property
    def place(self) -> Json:
        place: Json = self.metadata[FILE_FIELD]
        return place

    def state(self, name: str) -> Any:
        """A file's first passage holds what is known of the whole file."""
        state = self.place.get("state")
        return state.get(name) if isinstance(state, dict) else None


Files = dict[str, list[Stored]]
"""Passages, by their file's path."""


def checksum(passages: Iterable[Stored]) -> str:
    """Of a file's passages. It shows one that is missing, left over or changed, as by a crash."""
    return digest(
        *(
            [each.key, each.tags, each.metadata | {FILE_FIELD: each.place | {"state": None}}]
            for each in sorted(passages, key=lambda each: each.key)
        )
    )

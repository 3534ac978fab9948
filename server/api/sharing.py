"""Executes and encodes an event once for all the subscribers who select the same thing."""

import asyncio
import json
import time
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, TypeAlias

from strawberry.types import ExecutionResult

Shown: TypeAlias = ExecutionResult | asyncio.Future[ExecutionResult]

KEPT_SECONDS = 0.5
SHELVED_SECONDS = 30
SHELF_BYTES = 32 * 2**20


class EncodedData(dict[str, Any]):
    """A result's data that carries its own JSON, which the view sends as it is."""

    __slots__ = ("json",)

    def __init__(self, data: dict[str, Any]) -> None:
        super().__init__(data)
        self.json = json.dumps(data, separators=(",", ":"))


@dataclass(slots=True)
class Shelf:
    """Room for results that read no links, which can serve a crowd's replays for longer."""

    room: int = SHELF_BYTES


class Audience:
    """Subscribers with the same selection and the same rights, wherever each is in the feed."""

    def __init__(self, shelf: Shelf) -> None:
        self.size = 0
        self._shelf = shelf
        self._results: dict[Hashable, tuple[float, Shown]] = {}

    def find(self, event: Hashable, begun_since: float) -> Shown | None:
        """A result that read links is of its moment. One that read nothing suits everybody."""
        begun_at, result = self._results.get(event, (0.0, None))
        return result if type(result) is ExecutionResult or begun_at > begun_since else None

    def keep(self, event: Hashable, result: Shown) -> None:
        self._results[event] = time.monotonic(), result
        size = 0
        if isinstance(result, ExecutionResult) and isinstance(result.data, EncodedData):
            # Near enough to the bytes of the text, its objects and its timer.
            size = 1500 + 2 * len(result.data.json)
        if size > self._shelf.room:
            size = 0
        self._shelf.room -= size
        seconds = SHELVED_SECONDS if size else KEPT_SECONDS
        asyncio.get_running_loop().call_later(seconds, self._drop, event, size)

    def _drop(self, event: Hashable, size: int) -> None:
        self._results.pop(event, None)
        self._shelf.room += size

"""Executes and encodes an event once for all the subscribers who select the same thing."""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable, Hashable
from typing import Any

from strawberry.types import ExecutionResult

KEPT_SECONDS = 0.5


class EncodedData(dict[str, Any]):
    """A result's data that carries its own JSON, which the view sends as it is."""

    __slots__ = ("json",)

    def __init__(self, data: dict[str, Any]) -> None:
        super().__init__(data)
        self.json = json.dumps(data, separators=(",", ":"))


class Audience:
    """Subscribers with the same selection and the same rights, wherever each is in the feed."""

    def __init__(self) -> None:
        self.size = 0
        self._results: dict[Hashable, tuple[float, asyncio.Future[ExecutionResult]]] = {}

    def find(self, event: Hashable, joined_at: float) -> asyncio.Future[ExecutionResult] | None:
        """A result begun before a subscriber joined could show links from before its own writes."""
        begun_at, result = self._results.get(event, (0.0, None))
        return result if begun_at >= joined_at else None

    def begin(
        self, event: Hashable, execute: Callable[[], Awaitable[ExecutionResult]]
    ) -> asyncio.Future[ExecutionResult]:
        result = asyncio.ensure_future(execute())
        self._results[event] = time.monotonic(), result
        asyncio.get_running_loop().call_later(KEPT_SECONDS, self._results.pop, event, None)
        return result

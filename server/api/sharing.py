"""Executes and encodes an event once for all the subscribers who select the same thing."""

import asyncio
import json
import time
from collections.abc import Hashable
from typing import Any, TypeAlias

from strawberry.types import ExecutionResult

Shown: TypeAlias = ExecutionResult | asyncio.Future[ExecutionResult]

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
        self._results: dict[Hashable, tuple[float, Shown]] = {}

    def find(self, event: Hashable, begun_since: float) -> Shown | None:
        """A result that read links is of its moment. One that read nothing suits everybody."""
        begun_at, result = self._results.get(event, (0.0, None))
        return result if type(result) is ExecutionResult or begun_at > begun_since else None

    def keep(self, event: Hashable, result: Shown) -> None:
        self._results[event] = time.monotonic(), result
        asyncio.get_running_loop().call_later(KEPT_SECONDS, self._results.pop, event, None)

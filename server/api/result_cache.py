"""Executes and encodes an event once for all the subscribers who select the same thing."""

import asyncio
import time
from collections.abc import Hashable
from dataclasses import dataclass
from typing import TypeAlias

from strawberry.types import ExecutionResult

from server.api.encoding import EncodedData

EventResult: TypeAlias = ExecutionResult | asyncio.Future[ExecutionResult]
"""A future if the selection has to read related records."""

SHORT_TTL_SECONDS = 0.5
LONG_TTL_SECONDS = 30
BUDGET_BYTES = 32 * 2**20


@dataclass(slots=True)
class CacheBudget:
    """Bounds the memory of results that are cached for longer, to serve many replays."""

    free_bytes: int = BUDGET_BYTES


class ResultCache:
    """Recent events' results, shared by subscribers with the same selection and rights."""

    def __init__(self, budget: CacheBudget) -> None:
        self.subscribers = 0
        self._budget = budget
        self._results: dict[Hashable, tuple[float, EventResult]] = {}

    def get(self, event: Hashable, not_before: float) -> EventResult | None:
        """A future read the database, so it can be stale. A plain result read nothing."""
        started_at, result = self._results.get(event, (0.0, None))
        return result if type(result) is ExecutionResult or started_at > not_before else None

    def put(self, event: Hashable, result: EventResult) -> None:
        self._results[event] = time.monotonic(), result
        size = 0
        if isinstance(result, ExecutionResult) and isinstance(result.data, EncodedData):
            # An estimate of the JSON, its objects and the timer.
            size = 1500 + 2 * len(result.data.json)
        if size > self._budget.free_bytes:
            size = 0
        self._budget.free_bytes -= size
        seconds = LONG_TTL_SECONDS if size else SHORT_TTL_SECONDS
        asyncio.get_running_loop().call_later(seconds, self._evict, event, size)

    def _evict(self, event: Hashable, size: int) -> None:
        self._results.pop(event, None)
        self._budget.free_bytes += size

"""Pauses bulk work while a short call is served, for at most half of the time.

A short call is dozens of brief steps, and each would wait for a core or the GIL behind an import.
"""

import asyncio
import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

LONGEST_PAUSE_SECONDS = 0.3
POLL_SECONDS = 0.005


class Foreground:
    """Bulk work earns each pause by running for as long."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._calls = 0
        self._earned = 0.0
        self._changed_at = self._paused_until = -math.inf

    @contextmanager
    def call(self) -> Iterator[None]:
        self._change(+1)
        try:
            yield
        finally:
            self._change(-1)

    @property
    def is_pausing(self) -> bool:
        return self._clock() < self._paused_until

    async def wait(self) -> None:
        while self.is_pausing:  # noqa: ASYNC110
            await asyncio.sleep(POLL_SECONDS)

    def block(self) -> None:
        while self.is_pausing:
            time.sleep(POLL_SECONDS)

    def _change(self, calls: int) -> None:
        now = self._clock()
        paused = min(now, self._paused_until) - self._changed_at if self._calls else 0
        ran = now - self._changed_at - paused
        self._earned = min(self._earned + ran - paused, LONGEST_PAUSE_SECONDS)
        self._calls += calls
        self._changed_at = now
        self._paused_until = now + self._earned if self._calls else now


foreground = Foreground()
"""One for the process, as the GIL is."""

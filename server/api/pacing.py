"""Lets other requests run while a large answer is resolved."""

import asyncio
from time import monotonic

SLICE_SECONDS = 0.005
MAX_WOKEN = 32


class Pacer:
    """Gives all the tasks of one answer a shared slice of each turn of the event loop."""

    def __init__(self) -> None:
        self._ends_at = monotonic() + SLICE_SECONDS
        self._is_renewing = False
        # Thousands of tasks can wait, and waking them all on each turn would itself stall.
        self._woken = asyncio.Semaphore(MAX_WOKEN)

    def is_spent(self) -> bool:
        return monotonic() > self._ends_at

    async def wait(self) -> None:
        """Returns once there is time left in a slice."""
        async with self._woken:
            while self.is_spent():
                if not self._is_renewing:
                    self._is_renewing = True
                    asyncio.get_running_loop().call_soon(self._renew)
                await asyncio.sleep(0)

    def _renew(self) -> None:
        self._is_renewing = False
        self._ends_at = monotonic() + SLICE_SECONDS

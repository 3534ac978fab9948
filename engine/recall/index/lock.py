"""The lock on one index, which searches of the scopes below it can hold together."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class IndexLock:
    """First come, first served, so that a flow of searches cannot hold back a write."""

    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._sharing = 0
        self._unshared = asyncio.Event()

    @asynccontextmanager
    async def exclusive(self) -> AsyncIterator[None]:
        async with self._turn:
            if self._sharing:
                self._unshared.clear()
                await self._unshared.wait()
            yield

    @asynccontextmanager
    async def shared(self) -> AsyncIterator[None]:
        async with self._turn:
            self._sharing += 1
        try:
            yield
        finally:
            self._sharing -= 1
            if not self._sharing:
                self._unshared.set()

"""MongoDB's latest committed time, asked for once on behalf of all who subscribe together."""

import asyncio

from bson import Timestamp

from engine.core.background import Background
from engine.core.outages import retry_outages
from engine.store.store import Store


class CommittedTime:
    def __init__(self, store: Store, background: Background) -> None:
        self._store = store
        self._background = background
        self._asking = asyncio.Lock()
        self._next: asyncio.Task[Timestamp] | None = None

    async def time(self) -> Timestamp:
        """A question already on its way may miss the caller's last write, so it takes the next."""
        if self._next is None:
            self._next = self._background.spawn(self._ask())
        return await asyncio.shield(self._next)

    async def _ask(self) -> Timestamp:
        async with self._asking:
            self._next = None
            return await retry_outages(self._store.committed_time)

"""MongoDB's latest committed time, at which a new subscription starts."""

import asyncio

from bson import Timestamp

from engine.core.background import Background
from engine.core.outages import retry_outages
from engine.store.store import Store


class CommittedTime:
    """Shares one query for the time among all who subscribe at the same moment."""

    def __init__(self, store: Store, background: Background) -> None:
        self._store = store
        self._background = background
        self._querying = asyncio.Lock()
        self._next: asyncio.Task[Timestamp] | None = None

    async def time(self) -> Timestamp:
        """Don't reuse an in-flight query: it may predate the caller's write."""
        if self._next is None:
            self._next = self._background.spawn(self._query())
        return await asyncio.shield(self._next)

    async def _query(self) -> Timestamp:
        async with self._querying:
            self._next = None
            return await retry_outages(self._store.committed_time)

"""The erasures of whole scopes that have begun and not ended, on any server.

Each is a document in META with the scope's name and a lease. It needs no progress, since what is
left to do is whatever the scopes still hold. Callers' writes to those scopes wait until it is
deleted, so an erasure that resumes never takes what was written after it began.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, suppress
from datetime import timedelta
from math import inf

from pymongo.errors import PyMongoError

from engine.core import clock
from engine.core.errors import Unavailable
from engine.records import Document, new_id
from engine.store.driver import Session
from engine.store.layout import META
from engine.store.store import Store

POLL_SECONDS = 1
LEASE = timedelta(seconds=4)
"""Short, because writes wait meanwhile, and two servers on one erasure do no harm."""
WAIT_SECONDS = 0.05

_PREFIX = "erasure"
_ALL: Document = {"_id": {"$regex": f"^{_PREFIX}_"}}


class UnfinishedErasures:
    """Stores and leases the documents, and keeps a copy of them for writes to check."""

    def __init__(self, store: Store, longest_wait_seconds: float) -> None:
        self._store = store
        self._meta = store[META]
        self._longest_wait_seconds = longest_wait_seconds
        self._known: list[Document] = []
        self._read_at = -inf
        self._polling: asyncio.Task[None] | None = None

    async def begin(self, scope: str) -> str:
        await self._store.check_format()
        erasure_id = new_id(_PREFIX)
        await self._meta.insert_one({"_id": erasure_id, "scope": scope} | _new_lease())
        await self._refresh()
        return erasure_id

    async def end(self, erasure_id: str) -> None:
        await self._meta.delete_one({"_id": erasure_id})
        await self._refresh()

    async def exists(self, erasure_id: str, session: Session | None = None) -> bool:
        return await self._meta.find_one({"_id": erasure_id}, session=session) is not None

    async def take_abandoned(self) -> dict[str, str]:
        """Lease those whose server has stopped or failed, and give each one's scope by its id."""
        await self._refresh()
        taken = {}
        for erasure in self._known:
            if erasure["until"] > clock.now() or self._store.is_outdated:
                continue
            if (await self._meta.update_one(erasure, {"$set": _new_lease()})).modified_count:
                taken[erasure["_id"]] = erasure["scope"]
        return taken

    @asynccontextmanager
    async def keep_lease(self, erasure_id: str) -> AsyncIterator[None]:
        renewing = asyncio.create_task(self._renew(erasure_id))
        try:
            yield
        finally:
            renewing.cancel()

    async def wait_for(self, scopes: Collection[str]) -> None:
        """Return when none of the scopes is being erased. It seldom needs to ask MongoDB."""
        deadline = time.monotonic() + self._longest_wait_seconds
        if time.monotonic() - self._read_at > 2 * POLL_SECONDS:
            await self._refresh()
        while any(scope.startswith(each["scope"]) for each in self._known for scope in scopes):
            if time.monotonic() > deadline:
                raise Unavailable(
                    "scope: forgetScope is still erasing it or a scope above it; try again shortly"
                )
            # However many writes wait, they share one read, and wake in the order that they came.
            if self._polling is None or self._polling.done():
                self._polling = asyncio.create_task(self._poll())
            await asyncio.wait([self._polling], timeout=POLL_SECONDS)

    async def _poll(self) -> None:
        await asyncio.sleep(WAIT_SECONDS)
        with suppress(PyMongoError):
            await self._refresh()

    async def _refresh(self) -> None:
        began = time.monotonic()
        found = await self._store.documents(META, _ALL)
        # Reads can end out of order.
        if began >= self._read_at:
            self._known, self._read_at = found, began

    async def _renew(self, erasure_id: str) -> None:
        while True:
            await asyncio.sleep(LEASE.total_seconds() / 4)
            with suppress(PyMongoError):
                await self._meta.update_one({"_id": erasure_id}, {"$set": _new_lease()})


def _new_lease() -> Document:
    return {"until": clock.now() + LEASE}

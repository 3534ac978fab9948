"""Lets one server at a time consolidate a scope. A lease names the scope only by a hash."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import timedelta
from hashlib import blake2b

from pymongo.errors import DuplicateKeyError, PyMongoError

from engine.core import clock
from engine.core.errors import Conflict
from engine.store.layout import LEASES
from engine.store.store import Store

TERM = timedelta(seconds=15)
REMEMBERED_FOR = timedelta(days=400)


class Leases:
    def __init__(self, store: Store) -> None:
        self._leases = store[LEASES]

    @asynccontextmanager
    async def hold(self, scope: str, rest: timedelta | None = None) -> AsyncIterator[None]:
        """With `rest`, it is also refused until that long after the last run ended."""
        now = clock.now()
        mine = {
            "_id": blake2b(scope.encode(), digest_size=16).hexdigest(),
            "holder": secrets.token_hex(),
        }
        free = {"_id": mine["_id"], "until": {"$lte": now - (rest or timedelta())}}
        try:
            taken = mine | {"until": now + TERM, "kept_until": now + REMEMBERED_FOR}
            await self._leases.replace_one(free, taken, upsert=True)
        except DuplicateKeyError:
            raise Conflict("scope: it is being consolidated; try again when that is done") from None
        renewing = asyncio.create_task(self._renew(mine))
        try:
            yield
        finally:
            renewing.cancel()
            with suppress(PyMongoError):
                await self._leases.update_one(
                    mine, {"$set": {"until": clock.now(), "holder": None}}
                )

    async def _renew(self, mine: dict[str, str]) -> None:
        while True:
            await asyncio.sleep(TERM.total_seconds() / 3)
            with suppress(PyMongoError):
                await self._leases.update_one(mine, {"$set": {"until": clock.now() + TERM}})

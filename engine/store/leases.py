"""Named leases, which let one server at a time do a long piece of work."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import timedelta
from hashlib import blake2b

from pymongo.errors import DuplicateKeyError, PyMongoError

from engine.core import clock
from engine.store.driver import Database
from engine.store.layout import LEASES

DURATION = timedelta(seconds=15)
"""How soon a dead server's lease can be taken."""
KEPT_FOR = timedelta(days=400)


class LeaseHeld(Exception):
    """Another caller has the lease."""


class Leases:
    """Takes and renews leases. Names are stored hashed, since one may be a scope's."""

    def __init__(self, database: Database) -> None:
        self._leases = database[LEASES]

    @asynccontextmanager
    async def hold(self, name: str, interval: timedelta | None = None) -> AsyncIterator[None]:
        """With `interval`, it is also refused until that long after its last release."""
        now = clock.now()
        mine = {
            "_id": blake2b(name.encode(), digest_size=16).hexdigest(),
            "holder": secrets.token_hex(),
        }
        free = {"_id": mine["_id"], "until": {"$lte": now - (interval or timedelta())}}
        try:
            taken = mine | {"until": now + DURATION, "kept_until": now + KEPT_FOR}
            await self._leases.replace_one(free, taken, upsert=True)
        except DuplicateKeyError:
            raise LeaseHeld from None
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
            await asyncio.sleep(DURATION.total_seconds() / 3)
            with suppress(PyMongoError):
                await self._leases.update_one(mine, {"$set": {"until": clock.now() + DURATION}})

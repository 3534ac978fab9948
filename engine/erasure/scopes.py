"""Erases a scope and all below it, and finishes what a stopped server left."""

import logging
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import TypeAlias

from engine.core.background import Background
from engine.core.outages import is_outage
from engine.core.scope import ScopeSet, beyond
from engine.erasure.emptying import Emptying
from engine.erasure.erased import Erased
from engine.erasure.unfinished import POLL_SECONDS, UnfinishedErasures
from engine.store.batching import BATCH
from engine.store.layout import JOBS, SCOPES
from engine.store.store import Store, without_waiting
from engine.store.transaction import Transaction

logger = logging.getLogger(__name__)

SCOPES_AT_ONCE = 32

OnBegun: TypeAlias = Callable[[], Awaitable[None]]
"""Awaited once the erasure is on record, before anything is erased."""


class _Ended(Exception):
    """Another server has finished this erasure, so what the scopes hold now is new."""


class ScopeErasure:
    """Runs `forgetScope`: first the jobs, then each scope after all those below it."""

    def __init__(self, store: Store, unfinished: UnfinishedErasures) -> None:
        self._store = store
        self._unfinished = unfinished
        self._background = Background()

    def start(self) -> None:
        self._background.repeat("Resuming erasures", self._resume_abandoned, POLL_SECONDS)

    async def stop(self) -> None:
        await self._background.stop()

    async def erase(self, scope: str, on_begun: OnBegun | None) -> Erased:
        """What this call erased; it counts memories. If it fails, some server goes on with it."""
        erasure_id = await self._unfinished.begin(scope)
        if on_begun:
            await on_begun()
        return await self._finish(erasure_id, scope)

    async def _resume_abandoned(self) -> None:
        for erasure_id, scope in (await self._unfinished.take_abandoned()).items():
            self._background.spawn(self._resume(erasure_id, scope))

    async def _resume(self, erasure_id: str, scope: str) -> None:
        logger.info("Resuming a forgetScope that was cut short")
        try:
            await self._finish(erasure_id, scope)
        except Exception as error:
            if not is_outage(error):
                logger.exception("A forgetScope failed and will be resumed again")

    async def _finish(self, erasure_id: str, scope: str) -> Erased:
        erased, has_scopes = Erased(), True
        async with self._unfinished.keep_lease(erasure_id):
            # A job that was running may store more, so go on until a pass finds no scope.
            while has_scopes:
                await self._drop_jobs(erasure_id, scope)
                has_scopes = await self._empty_scopes(erasure_id, scope, erased)
        await self._unfinished.end(erasure_id)
        return erased

    async def _drop_jobs(self, erasure_id: str, scope: str) -> None:
        below = ScopeSet((scope,), descendants=True).query()
        while jobs := await self._store.documents(JOBS, below, ["_id"], limit=BATCH):
            if not await self._unfinished.exists(erasure_id):
                return
            these = {"_id": {"$in": [job["_id"] for job in jobs]}}
            await self._store[JOBS].delete_many(these, hint="_id_")

    async def _empty_scopes(self, erasure_id: str, top: str, erased: Erased) -> bool:
        """One pass, which adds to `erased`. Returns whether another is needed."""
        has_scopes, before, width = False, beyond(top), SCOPES_AT_ONCE
        # A scope sorts before those below it, which its settings govern, so go backwards.
        while guards := await self._store.documents(
            SCOPES, {"scope": {"$gte": top, "$lt": before}}, ["scope"], [("scope", -1)], width
        ):
            scopes = [guard["scope"] for guard in guards]
            try:
                with without_waiting():
                    step = await self._store.write_across(scopes, partial(self._step, erasure_id))
            except _Ended:
                erased.truncated = True
                return False
            erased.add(step.erased)
            has_scopes = True
            if step.has_more:
                # Each guard costs a command, so hold few scopes where they are large.
                width = max(width // 2, 1)
            else:
                before, width = scopes[-1], min(width * 2, SCOPES_AT_ONCE)
        return has_scopes

    async def _step(self, erasure_id: str, held: Mapping[str, Transaction]) -> Emptying:
        emptying = Emptying(self._store.database, held)
        if not await self._unfinished.exists(erasure_id, emptying.session):
            raise _Ended
        await emptying.run()
        return emptying

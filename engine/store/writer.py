"""One writer per scope at a time.

Transactions alone allow write skew: a job could read a memory, `forget` could commit, and the job
could then write the erased text back. So each transaction first advances its scope's guard
document, which makes any two in a scope conflict.
"""

import asyncio
import logging
import random
import time
from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import ExitStack, suppress
from typing import TypeAlias, TypeVar
from weakref import WeakValueDictionary

from bson import Int64
from pymongo import ReadPreference, ReturnDocument
from pymongo.errors import (
    DuplicateKeyError,
    OperationFailure,
    PyMongoError,
    ServerSelectionTimeoutError,
)
from pymongo.read_concern import ReadConcern

from engine.core.background import Background
from engine.core.errors import Unavailable
from engine.core.outages import is_starting
from engine.records import Document
from engine.store.driver import MAJORITY, Database, Session, application_name, new_session
from engine.store.layout import SCOPES
from engine.store.transaction import Transaction

T = TypeVar("T")
Work: TypeAlias = Callable[[Mapping[str, Transaction]], Awaitable[T]]
"""Is given its view of the one transaction for each scope that it holds."""
CommitListener: TypeAlias = Callable[[str, Document], None]
logger = logging.getLogger(__name__)

RETRY_SECONDS = 20
ABANDONED_SECONDS = 4


class Writer:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._running = Background()
        self._next_abort = 0.0
        self._unreachable_at = 0.0
        self.listeners: list[CommitListener] = []

    async def write(self, scopes: Iterable[str], work: Work[T]) -> T:
        # Always taken in one order, so that two writers cannot each wait for the other.
        ordered = sorted(set(scopes))
        asked = time.monotonic()
        with ExitStack() as locks:
            for scope in ordered:
                lock = self._locks.setdefault(scope, asyncio.Lock())
                await lock.acquire()
                locks.callback(lock.release)
            if self._unreachable_at > asked:
                # Or each writer in a scope's queue would spend seconds on learning the same.
                raise Unavailable("MongoDB is not available; try again shortly")
            held = locks.pop_all()
        deadline = time.monotonic() + RETRY_SECONDS
        # A caller that gives up must not abandon an open transaction, which would hold the scope.
        task = self._running.spawn(self._retry(ordered, work, deadline))
        task.add_done_callback(lambda _: held.close())
        task.add_done_callback(lambda done: done.cancelled() or done.exception())
        return await asyncio.shield(task)

    async def stop(self) -> None:
        await self._running.stop()

    async def _retry(self, scopes: list[str], work: Work[T], deadline: float) -> T:
        began = time.monotonic()
        while True:
            try:
                return await self._attempt(scopes, work, deadline)
            except PyMongoError as error:
                if isinstance(error, ServerSelectionTimeoutError):
                    self._unreachable_at = time.monotonic()
                if not (error.has_error_label("TransientTransactionError") or is_starting(error)):
                    raise
                busy = isinstance(error, OperationFailure)
                waited = time.monotonic() - began
                if time.monotonic() > deadline or (not busy and waited > ABANDONED_SECONDS):
                    raise
                if busy and waited > 1:
                    await self._abort_abandoned()
            except _GuardRace:
                if time.monotonic() > deadline:
                    raise Unavailable("the scope is busy; try again") from None
            await asyncio.sleep(random.uniform(0.001, 0.015))

    async def _attempt(self, scopes: list[str], work: Work[T], deadline: float) -> T:
        session = new_session(self._database)
        try:
            session.start_transaction(ReadConcern("snapshot"), MAJORITY, ReadPreference.PRIMARY)
            held, any_new = {}, False
            for scope in scopes:
                clock, is_new = await self._take_guard(session, scope)
                held[scope] = Transaction(self._database, session, scope, clock)
                any_new |= is_new
            result = await work(held)
            # Without this, a job that ran late would write a forgotten scope's name back.
            if not any_new or any(transaction.has_written for transaction in held.values()):
                await _commit(session, deadline)
                for transaction in held.values():
                    self._announce(transaction)
            return result
        finally:
            await session.end_session()

    async def _take_guard(self, session: Session, scope: str) -> tuple[int, bool]:
        """The guard is a clock in microseconds that never goes back: the order of arrival."""
        wall = Int64(time.time_ns() // 1000)
        try:
            before = await self._database[SCOPES].find_one_and_update(
                {"scope": scope},
                [{"$set": {"clock": {"$max": [{"$add": ["$clock", 1]}, wall]}}}],
                upsert=True,
                return_document=ReturnDocument.BEFORE,
                session=session,
            )
        except DuplicateKeyError:
            raise _GuardRace from None
        return (wall, True) if before is None else (max(before["clock"] + 1, wall), False)

    def _announce(self, transaction: Transaction) -> None:
        try:
            for listener in self.listeners:
                for collection, document in transaction.announced:
                    listener(collection, document)
            for callback in transaction.on_commit:
                callback()
        except Exception:
            logger.exception("A listener failed; the write itself is stored")

    async def _abort_abandoned(self) -> None:
        """End the open transactions of Reverie servers that died or froze.

        MongoDB would let them hold their scopes for a minute. A server that was only slow
        gets a transient error and tries again.
        """
        if time.monotonic() < self._next_abort:
            return
        self._next_abort = time.monotonic() + 1
        admin = self._database.client.admin
        abandoned = {
            "appName": application_name(self._database.name),
            "active": False,
            "transaction.timeInactiveMicros": {"$gt": ABANDONED_SECONDS * 1_000_000},
            "lsid": {"$exists": True},
        }
        with suppress(OperationFailure):
            cursor = admin.aggregate(
                [{"$currentOp": {"idleSessions": True}}, {"$match": abandoned}]
            )
            if sessions := [{"id": found["lsid"]["id"]} for found in await cursor.to_list(None)]:
                await admin.command("killSessions", sessions)


class _GuardRace(Exception):
    """Another server made the scope's guard first."""


async def _commit(session: Session, deadline: float) -> None:
    while True:
        try:
            return await session.commit_transaction()
        except PyMongoError as error:
            unknown = error.has_error_label("UnknownTransactionCommitResult")
            if not unknown or time.monotonic() > deadline:
                raise
            await asyncio.sleep(0.05)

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
from contextlib import ExitStack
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
from engine.store.abandoned import ABANDONED_SECONDS, abort_abandoned
from engine.store.driver import MAJORITY, Database, Session, new_session
from engine.store.format import FORMAT_VERSION
from engine.store.layout import FORMAT, META, SCOPES
from engine.store.transaction import Transaction

T = TypeVar("T")
Work: TypeAlias = Callable[[Mapping[str, Transaction]], Awaitable[T]]
"""Gets the transaction, as one `Transaction` for each scope that it holds."""
CommitListener: TypeAlias = Callable[[str, Document], None]
logger = logging.getLogger(__name__)

RETRY_SECONDS = 20
FIRST_PAUSE_SECONDS = 0.015
LONGEST_PAUSE_SECONDS = 0.1
"""With longer ones, a writer would seldom hit a gap between another server's transactions."""


class FormatTooNew(Unavailable):
    """A newer Reverie has migrated the database since this server started."""

    def __init__(self) -> None:
        super().__init__(
            f"the database has been migrated past format {FORMAT_VERSION}, so this server "
            "no longer writes to it; upgrade it"
        )


class Writer:
    """The writing half of `Store`: transactions that each have their scopes to themselves."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._running = Background()
        self._next_abort = 0.0
        self._unreachable_at = 0.0
        self._listeners: list[CommitListener] = []
        self.is_outdated = False
        """Whether this server has found the database in a newer format than its own."""

    def on_commit(self, listener: CommitListener) -> None:
        """Call it for each document that this server inserts or replaces, ahead of the feed."""
        self._listeners.append(listener)

    async def write(self, scope: str, work: Callable[[Transaction], Awaitable[T]]) -> T:
        """Run `work` as the scope's only writer, all or nothing. It may run more than once."""
        return await self.write_across([scope], lambda held: work(held[scope]))

    async def write_across(self, scopes: Iterable[str], work: Work[T]) -> T:
        """Like `write`, holding several scopes in one transaction."""
        ordered = sorted(set(scopes))
        return await self._run(await self._lock(ordered), ordered, work)

    async def write_prepared(
        self, scope: str, prepare: Callable[[], Callable[[Transaction], Awaitable[T]] | None]
    ) -> T | None:
        """Like `write`, with work that is chosen once the scope is free. There may be none."""
        with await self._lock([scope]) as locks:
            if (work := prepare()) is None:
                return None
            return await self._run(locks.pop_all(), [scope], lambda held: work(held[scope]))

    async def _lock(self, ordered: list[str]) -> ExitStack:
        """Always taken in one order, so that two writers cannot each wait for the other."""
        asked = time.monotonic()
        with ExitStack() as locks:
            for scope in ordered:
                lock = self._locks.setdefault(scope, asyncio.Lock())
                await lock.acquire()
                locks.callback(lock.release)
            if self._unreachable_at > asked:
                # Fail at once, or each queued writer would wait for its own timeout.
                raise Unavailable("MongoDB is not available; try again shortly")
            return locks.pop_all()

    async def _run(self, held: ExitStack, scopes: list[str], work: Work[T]) -> T:
        deadline = time.monotonic() + RETRY_SECONDS
        # A caller that gives up must not abandon an open transaction, which would hold the scope.
        task = self._running.spawn(self._retry(scopes, work, deadline))
        task.add_done_callback(lambda _: held.close())
        task.add_done_callback(lambda done: done.cancelled() or done.exception())
        return await asyncio.shield(task)

    async def check_format(self) -> None:
        stored = await self.database[META].find_one(FORMAT)
        self._check_version(stored["version"] if stored else FORMAT_VERSION)

    def _check_version(self, version: int) -> None:
        if version > FORMAT_VERSION:
            if not self.is_outdated:
                logger.error("The database now has format %d: upgrade this server", version)
            self.is_outdated = True
            raise FormatTooNew

    async def _retry(self, scopes: list[str], work: Work[T], deadline: float) -> T:
        began, pause = time.monotonic(), FIRST_PAUSE_SECONDS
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
                if busy and waited > 1 and time.monotonic() > self._next_abort:
                    self._next_abort = time.monotonic() + 1
                    await abort_abandoned(self.database)
            except _GuardRace:
                if time.monotonic() > deadline:
                    raise Unavailable("the scope is busy; try again") from None
            await asyncio.sleep(random.uniform(0.001, pause))
            pause = min(pause * 1.25, LONGEST_PAUSE_SECONDS)

    async def _attempt(self, scopes: list[str], work: Work[T], deadline: float) -> T:
        session = new_session(self.database)
        try:
            session.start_transaction(ReadConcern("snapshot"), MAJORITY, ReadPreference.PRIMARY)
            held, any_new = {}, False
            for scope in scopes:
                clock, is_new = await self._take_guard(session, scope)
                held[scope] = Transaction(self.database, session, scope, clock)
                any_new |= is_new
            result = await work(held)
            # Don't commit a new guard alone: a late job would recreate a forgotten scope.
            if not any_new or any(transaction.has_written for transaction in held.values()):
                if any_new:
                    # A migration marks only the guards that exist.
                    await self.check_format()
                await _commit(session, deadline)
                self._notify(held.values())
            return result
        finally:
            await session.end_session()

    async def _take_guard(self, session: Session, scope: str) -> tuple[int, bool]:
        """The scope's clock, in microseconds and never going back, and whether it is new."""
        wall = Int64(time.time_ns() // 1000)
        advanced = {
            "clock": {"$max": [{"$add": ["$clock", 1]}, wall]},
            "format": {"$max": ["$format", FORMAT_VERSION]},
        }
        try:
            before = await self.database[SCOPES].find_one_and_update(
                {"scope": scope},
                [{"$set": advanced}],
                upsert=True,
                return_document=ReturnDocument.BEFORE,
                session=session,
            )
        except DuplicateKeyError:
            raise _GuardRace from None
        if before is None:
            return wall, True
        self._check_version(before.get("format", 1))
        return max(before["clock"] + 1, wall), False

    def _notify(self, transactions: Iterable[Transaction]) -> None:
        written = [each for transaction in transactions for each in transaction.written]
        for listener in self._listeners:
            try:
                for collection, document in written:
                    listener(collection, document)
            except Exception:
                logger.exception("A commit listener failed; the write itself is stored")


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

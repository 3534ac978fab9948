"""Queries and mutations on session logs and shared state."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from engine.core import scope as scopes
from engine.core.clock import sortable
from engine.core.errors import BadInput
from engine.core.limits import Limits
from engine.core.rights import Rights
from engine.core.scope import Reach
from engine.erasure import erase_records
from engine.records import Document, ScopeState, SessionEvent, SessionLog
from engine.sessions.append import Append
from engine.store.batching import BATCH, sized, take_batch
from engine.store.layout import SESSION_EVENTS
from engine.store.paging import ListQuery, Page, PageRequest
from engine.store.store import Store
from engine.store.transaction import Transaction


class SessionLogs:
    """Appends to and reads the event logs and state that agent frameworks keep."""

    def __init__(self, store: Store, limits: Limits) -> None:
        self._store = store
        self._limits = limits

    async def append(
        self, rights: Rights, scope: Sequence[str], append: Append
    ) -> tuple[SessionLog, int]:
        """The log as it is now, and the revision that this append made."""
        target = rights.writable(scope)
        append.check(self._limits)
        shared = [rights.writable(patch.scope) for patch in append.scope_states]
        for position, each in enumerate(shared):
            if not target.startswith(each):
                raise BadInput(
                    f"scopeStates[{position}].scope: expected the session's scope or one above it, "
                    f"got {scopes.decode(each)!r:.100}"
                )

        async def write(transactions: Mapping[str, Transaction]) -> tuple[SessionLog, int]:
            by_position = {position: transactions[each] for position, each in enumerate(shared)}
            return await append.write(transactions[target], by_position, self._limits)

        return await self._store.write_across([target, *shared], write)

    async def get(self, rights: Rights, scope: Sequence[str], session: str) -> SessionLog | None:
        query = rights.readable(scope).query() | {"session": session}
        return next(iter(await self._store.find(SessionLog, query)), None)

    async def page(
        self, rights: Rights, scope: Sequence[str], reach: Reach, request: PageRequest
    ) -> Page[SessionLog]:
        query = rights.readable(scope, reach).query()
        return (await self._store.pages(SessionLog, [query], request))[0]

    async def events(
        self, since: datetime | None, logs: Sequence[SessionLog], request: PageRequest
    ) -> list[Page[SessionEvent]]:
        """Each log's events as of the given revision of that log."""
        recent: Document = {"sort_key": {"$gte": sortable(since)}} if since else {}
        queries = [
            {"scope": log.scope, "log_id": log.id, "position": {"$lt": log.event_count}} | recent
            for log in logs
        ]
        lists = [ListQuery(SESSION_EVENTS, query) for query in queries]
        return await self._store.pages_of(lists, request, SessionEvent.from_document)

    async def scope_state(self, rights: Rights, scope: Sequence[str]) -> ScopeState | None:
        return next(iter(await self._store.find(ScopeState, rights.readable(scope).query())), None)

    async def scope_states(
        self, rights: Rights, logs: Sequence[SessionLog]
    ) -> list[list[ScopeState]]:
        """For each log, the states from the root down to its scope that the caller may read."""
        lineages = [list(filter(rights.can_read, scopes.lineage(log.scope))) for log in logs]
        query = {"scope": {"$in": list({each for lineage in lineages for each in lineage})}}
        found = {state.scope: state for state in await self._store.find(ScopeState, query)}
        return [[found[each] for each in lineage if each in found] for lineage in lineages]


async def erase_session_logs(ids: list[str], transaction: Transaction) -> tuple[int, bool]:
    """Erase the log after its events, so that a retry can still find them."""
    candidates = await sized(transaction, SESSION_EVENTS, {"log_id": {"$in": ids}})
    if taken := take_batch(candidates):
        await transaction.delete(SESSION_EVENTS, {"_id": {"$in": taken}})
    if len(taken) < len(candidates) or len(taken) == BATCH:
        return 0, True
    return await erase_records(SessionLog, ids, transaction)

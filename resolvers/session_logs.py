"""Root fields for session logs and shared state."""

from functools import partial

import strawberry

from engine.sessions import append as drafts
from schema.connection import Connection
from schema.context import Info
from schema.fields import provided_fields, resolver
from schema.paging import Paging, paged
from schema.record import Reach
from schema.session_log import (
    SESSION_LOGS,
    AppendPayload,
    ScopeState,
    ScopeStatePatch,
    SessionEventInput,
    SessionLog,
    StatePatch,
)


@strawberry.type
class SessionLogQuery:
    """Queries that read session logs and shared state."""

    @resolver("A session's log; null if nothing was ever appended to it.")
    async def session_log(self, info: Info, scope: list[str], session: str) -> SessionLog | None:
        log = await info.context.engine.session_logs.get(info.context.rights, scope, session)
        return None if log is None else SessionLog.of(log)

    @paged("Session logs, the latest to begin first.")
    async def session_logs(
        self,
        info: Info,
        paging: Paging,
        scope: list[str],
        reach: Reach = Reach.EXACT,
    ) -> Connection[SessionLog]:
        engine, rights = info.context.engine, info.context.rights
        fetch = partial(engine.session_logs.page, rights, scope, reach)
        return await SESSION_LOGS.page(info, paging, fetch)

    @resolver("A scope's shared state; null if none was ever set.")
    async def scope_state(self, info: Info, scope: list[str]) -> ScopeState | None:
        state = await info.context.engine.session_logs.scope_state(info.context.rights, scope)
        return None if state is None else ScopeState.of(state)


@strawberry.type
class SessionLogMutation:
    """The mutation that appends events and patches state."""

    @resolver(
        "Appends events to a session's log, creating it if needed, and changes the session's "
        "state and shared states: all of it or none. With `ifRevision` or `ifId` it is a CONFLICT "
        "if the log has another, and NOT_FOUND if there is no log; `ifRevision: 0` asks that there "
        "be none. An `idempotencyKey` that one of the log's last 100 appends had writes nothing."
    )
    async def append_events(
        self,
        info: Info,
        scope: list[str],
        session: str,
        events: list[SessionEventInput] | None = None,
        state: StatePatch | None = None,
        scope_states: list[ScopeStatePatch] | None = None,
        if_revision: int | None = None,
        if_id: strawberry.ID | None = None,
        idempotency_key: str | None = None,
    ) -> AppendPayload:
        append = drafts.Append(
            session=session,
            events=[drafts.EventDraft(**provided_fields(event)) for event in events or ()],
            state=drafts.StatePatch(**provided_fields(state or StatePatch())),
            scope_states=[drafts.ScopeStatePatch(**provided_fields(p)) for p in scope_states or ()],
            if_revision=if_revision,
            if_id=if_id,
            idempotency_key=idempotency_key,
        )
        engine, rights = info.context.engine, info.context.rights
        log, revision = await engine.session_logs.append(rights, scope, append)
        return AppendPayload(log=SessionLog.of(log), revision=revision)

"""Session logs and the states that they share."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

from reverie._calls.call import (
    PAGED,
    SCOPE,
    SPAN,
    Call,
    Operation,
    field_of,
    given,
    new_idempotency_key,
)
from reverie._calls.shapes import counted, maybe, one, page
from reverie._conversion import camel_keys, listed
from reverie.errors import NotFound
from reverie.inputs import (
    Order,
    Reach,
    Scope,
    ScopeStatePatch,
    SessionEventInput,
    StatePatch,
)
from reverie.models import (
    Appended,
    Page,
    ScopeState,
    SessionEvent,
    SessionLog,
)

APPEND_EVENTS = Operation(
    "mutation",
    "appendEvents",
    one(Appended),
    **SCOPE,
    session="String!",
    events="[SessionEventInput!]",
    state="StatePatch",
    scopeStates="[ScopeStatePatch!]",
    ifRevision="Int",
    ifId="ID",
    idempotencyKey="String",
)
SESSION_LOG = Operation("query", "sessionLog", maybe(SessionLog), **SCOPE, session="String!")
SESSION_LOGS = Operation("query", "sessionLogs", page(SessionLog), **SPAN, **PAGED)
SCOPE_STATE = Operation("query", "scopeState", maybe(ScopeState), **SCOPE)
_EVENTS = PAGED | {"since": "DateTime", "order": "Order"}
_EVENT_PAGE = page(SessionEvent)


def append_events(
    session: str,
    events: Iterable[SessionEventInput] = (),
    *,
    scope: Scope,
    state: StatePatch | None = None,
    scope_states: Sequence[ScopeStatePatch] = (),
    if_revision: int | None = None,
    if_id: str | None = None,
    idempotency_key: str | None = None,
) -> Call[Appended]:
    """Append to a session's log and change its own and shared states, all or nothing."""
    return APPEND_EVENTS(
        scope=scope,
        session=session,
        events=[camel_keys(event) for event in listed(events)],
        state=state,
        scope_states=scope_states,
        if_revision=if_revision,
        if_id=if_id,
        idempotency_key=idempotency_key or new_idempotency_key(),
        repeatable=True,
    )


def session_log(session: str, *, scope: Scope) -> Call[SessionLog | None]:
    """A session's log, without its events."""
    return SESSION_LOG(scope=scope, session=session)


def session_logs(
    *,
    scope: Scope,
    reach: Reach = "EXACT",
    first: int = 20,
    after: str | None = None,
    last: int | None = None,
    before: str | None = None,
    total_count: bool = False,
) -> Call[Page[SessionLog]]:
    """A page of session logs, the latest to begin first."""
    return SESSION_LOGS(
        scope=scope,
        reach=reach,
        first=first,
        after=after,
        last=last,
        before=before,
        total_count=total_count,
    )


def session_events(
    log_id: str,
    *,
    since: datetime | None = None,
    order: Order = "OLDEST_FIRST",
    first: int = 20,
    after: str | None = None,
    last: int | None = None,
    before: str | None = None,
    total_count: bool = False,
) -> Call[Page[SessionEvent]]:
    """A page of a log's events, by when they occurred."""

    def read_events(data: Mapping[str, Any]) -> Page[SessionEvent]:
        if not data["node"]:
            raise NotFound(f"log_id: there is no session log {log_id!r}")
        return _EVENT_PAGE.read(data["node"]["events"])

    variables = given(
        id=log_id, since=since, order=order, first=first, after=after, last=last, before=before
    )
    selection = counted(_EVENT_PAGE.selection, total_count)
    declared, events = field_of("events", selection, _EVENTS, variables)
    node = f"node(id: $id) {{ ... on SessionLog {{ {events} }} }}"
    return Call(f"query sessionEvents($id: ID!, {declared}) {{ {node} }}", variables, read_events)


def scope_state(*, scope: Scope) -> Call[ScopeState | None]:
    """The state that the sessions in and below a scope share."""
    return SCOPE_STATE(scope=scope)

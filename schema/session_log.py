"""Types and inputs for session logs and shared state."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial

import strawberry

from engine import records
from schema.connection import Connection, Paginator, PlainConnection
from schema.context import Info
from schema.fields import described, from_attributes, optional, resolver
from schema.paging import Paging, paged
from schema.record import Order, ScopedRecord
from schema.scalars import JSON


@strawberry.type(description="State that all the sessions in and below a scope share.")
class ScopeState(ScopedRecord):
    @resolver("A JSON object.")
    def state(self) -> JSON:
        return JSON(self.sibling.item.state)


@strawberry.type(description="One entry of a session's log. It never changes.")
class SessionEvent:
    position: int = described("How many events were appended before it.")
    occurred_at: datetime = described("When it happened.")
    data: JSON = described("What was appended, unchanged.")

    @staticmethod
    def wrap(found: Sequence[records.SessionEvent]) -> list["SessionEvent"]:
        return [from_attributes(SessionEvent, event) for event in found]


_EVENTS: dict[Order, Paginator[PlainConnection[SessionEvent]]] = {
    Order.OLDEST_FIRST: Paginator("events, oldest first", PlainConnection, SessionEvent.wrap),
    Order.NEWEST_FIRST: Paginator("events, newest first", PlainConnection, SessionEvent.wrap, True),
}


@strawberry.type(
    description="A session's events and state, as an agent framework keeps them. Recall does not "
    "search it, and the session's memories are apart from it. Each append is a revision."
)
class SessionLog(ScopedRecord):
    session: str = described("The session's name, unique among the scope's logs.")
    event_count: int = described("How many events it has.")
    last_event_at: datetime | None = described("The `occurredAt` of the last event appended.")

    @resolver("The session's own state, a JSON object.")
    def state(self) -> JSON:
        return JSON(self.sibling.item.state)

    @resolver("The states that it shares, from the root down to its scope, where readable.")
    async def scope_states(self, info: Info) -> list[ScopeState]:
        engine, rights = info.context.engine, info.context.rights
        return await self.linked("states", partial(engine.session_logs.scope_states, rights))

    @paged("This revision's events, by when they occurred and then by position.")
    async def events(
        self,
        info: Info,
        paging: Paging,
        since: datetime | None = None,
        order: Order = Order.OLDEST_FIRST,
    ) -> PlainConnection[SessionEvent]:
        fetch = partial(info.context.engine.session_logs.events, since)
        key = ("events", since, order)
        return await _EVENTS[order].nested_page(info, self.sibling, key, paging, fetch)


SESSION_LOGS: Paginator[Connection[SessionLog]] = Paginator(
    "session logs", Connection, SessionLog.wrap, True
)


@strawberry.type(description="The result of `appendEvents`.")
class AppendPayload:
    log: SessionLog = described("The log as it is now.")
    revision: int = described(
        "The revision that this append made. After a retry, the log may be further on."
    )


@strawberry.input(description="An event to append.")
class SessionEventInput:
    data: JSON = described("Any JSON value but null.")
    occurred_at: datetime | None = optional("When it happened; now by default.")


@strawberry.input(description="A change to a state's top-level keys. Other keys stay.")
class StatePatch:
    set: JSON | None = optional("An object whose values replace those of its keys, null too.")
    remove: list[str] | None = optional("Keys to take out.")


@strawberry.input(description="A change to a scope's shared state.")
class ScopeStatePatch(StatePatch):
    scope: list[str] = described("The session's scope, or one above it.")

import json
from functools import partial
from typing import Any

from google.adk.errors import StaleSessionError
from google.adk.errors.already_exists_error import AlreadyExistsError
from google.adk.errors.session_not_found_error import SessionNotFoundError
from google.adk.events import Event
from google.adk.platform import uuid
from google.adk.sessions import BaseSessionService, Session
from google.adk.sessions.base_session_service import GetSessionConfig, ListSessionsResponse

from reverie._bulk import PAGE, every
from reverie._deadline import on_thread
from reverie.adk._digests import append_digest
from reverie.adk._serial import SerialRunner
from reverie.adk._service import Service, to_time, within_timeout
from reverie.adk._state import Delta, merged, without_temp
from reverie.errors import Conflict, NotFound
from reverie.inputs import Scope, ScopeStatePatch, SessionEventInput
from reverie.models import SessionEvent, SessionLog


class ReverieSessionService(Service, BaseSessionService):
    """Keeps each session as a log in the scope `[*scope, app_name, user_id]`.

    `timeout` is the most seconds that one call takes, with all its requests and retries.
    `uri` and `agents_dir` are what `services.yaml` passes.
    """

    def __init__(
        self,
        url: str | None = None,
        *,
        key: str | None = None,
        scope: Scope = (),
        timeout: float | None = None,
        uri: str | None = None,
        agents_dir: str | None = None,
    ) -> None:
        super().__init__(url, key, scope, timeout, uri)
        self._appends = SerialRunner()

    @within_timeout
    async def create_session(
        self,
        *,
        app_name: str,
        user_id: str,
        state: dict[str, Any] | None = None,
        session_id: str | None = None,
    ) -> Session:
        name = (session_id or "").strip() or uuid.new_uuid()
        scope, delta = self._scope(app_name, user_id), Delta()
        delta.add(state or {})
        try:
            appended = await on_thread(
                self._client.append_events,
                name,
                scope=scope,
                state={"set": delta.session},
                scope_states=_shared(scope, delta),
                if_revision=0,
            )
        except Conflict:
            raise AlreadyExistsError(f"Session with id {name} already exists.") from None
        return _session(appended.log, [])

    @within_timeout
    async def get_session(
        self,
        *,
        app_name: str,
        user_id: str,
        session_id: str,
        config: GetSessionConfig | None = None,
    ) -> Session | None:
        if (log := await self._log(app_name, user_id, session_id)) is None:
            return None
        try:
            return _session(log, await on_thread(self._events, log, config or GetSessionConfig()))
        except NotFound:
            return None

    @within_timeout
    async def list_sessions(
        self, *, app_name: str, user_id: str | None = None
    ) -> ListSessionsResponse:
        if user_id is None:
            scope = self._scope(app_name)
            fetch = partial(self._client.session_logs, scope=scope, reach="WITH_DESCENDANTS")
        else:
            fetch = partial(self._client.session_logs, scope=self._scope(app_name, user_id))
        logs = await on_thread(lambda: list(every(fetch)))
        sessions = [_session(log, []) for log in logs if len(log.scope) == len(self._prefix) + 2]
        sessions.sort(key=lambda session: (session.last_update_time, session.user_id, session.id))
        return ListSessionsResponse(sessions=sessions)

    @within_timeout
    async def delete_session(self, *, app_name: str, user_id: str, session_id: str) -> None:
        if log := await self._log(app_name, user_id, session_id):
            await on_thread(self._client.forget, log.id)

    @within_timeout
    async def get_user_state(self, *, app_name: str, user_id: str) -> dict[str, Any]:
        shared = await on_thread(self._client.scope_state, scope=self._scope(app_name, user_id))
        return shared.state if shared else {}

    async def append_event(self, session: Session, event: Event) -> Event:
        return (await self.append_events(session, [event]))[0]

    @within_timeout
    async def append_events(self, session: Session, events: list[Event]) -> list[Event]:
        if whole := [event for event in events if not event.partial]:
            await self._appends.run(session, partial(self._append, session, whole))
        return list(events)

    async def _append(self, session: Session, events: list[Event]) -> None:
        """An event that the session has is a retry, as after a caller's own timeout."""
        known = {event.id: event for event in session.events}
        if new := [event for event in events if known.get(event.id) != event]:
            await self._store(session, new)
            session.last_update_time = new[-1].timestamp
        for event in new:
            await BaseSessionService.append_event(self, session, event)

    async def _store(self, session: Session, events: list[Event]) -> None:
        scope, delta = self._scope(session.app_name, session.user_id), Delta()
        for event in events:
            delta.add(event.actions.state_delta)
        stored = [(_as_json(event), to_time(event.timestamp)) for event in events]
        inputs: list[SessionEventInput] = [{"data": data, "occurred_at": at} for data, at in stored]
        try:
            marker = await self._marker_of(session)
            log_id, _, revision = marker.partition("@")
            appended = await on_thread(
                self._client.append_events,
                session.id,
                inputs,
                scope=scope,
                state={"set": delta.session},
                scope_states=_shared(scope, delta),
                if_id=log_id,
                if_revision=int(revision),
                # So that a caller too can repeat an append whose answer was lost.
                idempotency_key=append_digest(marker, stored),
            )
        except NotFound:
            raise SessionNotFoundError(f"Session {session.id} not found.") from None
        except Conflict:
            raise StaleSessionError(
                f"Session {session.id} has changed since it was read; get it again."
            ) from None
        session._storage_update_marker = _marker(appended.log, appended.revision)

    async def _marker_of(self, session: Session) -> str:
        """A session that was rebuilt from JSON has lost its marker, and is judged by its time."""
        if (marker := session._storage_update_marker) and "@" in marker:
            return marker
        if (log := await self._log(session.app_name, session.user_id, session.id)) is None:
            raise NotFound
        if (log.last_event_at or log.created_at) > to_time(session.last_update_time):
            raise Conflict
        return _marker(log, log.revision)

    async def _log(self, app_name: str, user_id: str, session_id: str) -> SessionLog | None:
        if not (name := session_id.strip()):
            return None
        return await on_thread(self._client.session_log, name, scope=self._scope(app_name, user_id))

    def _events(self, log: SessionLog, config: GetSessionConfig) -> list[Event]:
        most, after = config.num_recent_events, config.after_timestamp
        if most == 0 or log.event_count == 0:
            return []
        since = None if after is None else to_time(after)
        fetch = partial(self._client.session_events, log.id, since=since, order="NEWEST_FIRST")
        found: list[SessionEvent] = []
        for event in every(fetch, PAGE if most is None else most + 1):
            # The server orders by the millisecond, so all of the last one is needed.
            if most and len(found) >= most and event.occurred_at < found[-1].occurred_at:
                break
            # An event that came after the log was read would not match the state.
            if event.position < log.event_count:
                found.append(event)
        events = [Event.model_validate_json(json.dumps(each.data)) for each in reversed(found)]
        events = [event for event in events if after is None or event.timestamp >= after]
        return sorted(events, key=lambda event: event.timestamp)[-(most or 0) :]


def _marker(log: SessionLog, revision: int) -> str:
    return f"{log.id}@{revision}"


def _session(log: SessionLog, events: list[Event]) -> Session:
    *_, app_name, user_id = log.scope
    session = Session(
        id=log.session,
        app_name=app_name,
        user_id=user_id,
        state=merged(log),
        events=events,
        last_update_time=(log.last_event_at or log.created_at).timestamp(),
    )
    session._storage_update_marker = _marker(log, log.revision)
    return session


def _shared(scope: list[str], delta: Delta) -> list[ScopeStatePatch]:
    levels = ((scope[:-1], delta.app), (scope, delta.user))
    return [{"scope": level, "set": changes} for level, changes in levels if changes]


def _as_json(event: Event) -> object:
    lasting = {"state_delta": without_temp(event.actions.state_delta)}
    stored = event.model_copy(update={"actions": event.actions.model_copy(update=lasting)})
    return json.loads(stored.model_dump_json(exclude_none=True))

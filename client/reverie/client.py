"""The blocking client."""

import time
from collections.abc import Callable, Generator
from functools import partial
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

import httpx

from reverie import _calls, _watch
from reverie._calls.call import Call, as_method
from reverie._deadline import in_time
from reverie._http import Backoff, Endpoint, encode
from reverie.errors import ReverieError, Unavailable
from reverie.models import Change

P = ParamSpec("P")
T = TypeVar("T")


def _blocking(describe: Callable[P, Call[T]]) -> Callable[Concatenate["Client", P], T]:
    def method(self: "Client", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return self._send(describe(*args, **kwargs))

    return as_method(method, describe)


def _following(
    describe: Callable[P, _watch.Request],
) -> Callable[Concatenate["Client", P], Generator[Change]]:
    def method(self: "Client", /, *args: P.args, **kwargs: P.kwargs) -> Generator[Change]:
        return self._follow(describe(*args, **kwargs))

    return as_method(method, describe)


class Client:
    """Talks to one Reverie server. Threads may share it.

    `url` and `key` default to REVERIE_URL and REVERIE_KEY. `timeout` bounds the wait for each
    answer, and `retry_seconds` how long an outage is waited out before `Unavailable` is raised.
    """

    def __init__(
        self,
        url: str | None = None,
        *,
        key: str | None = None,
        timeout: float = 90,
        retry_seconds: float = 20,
    ) -> None:
        self._endpoint = Endpoint(url, key)
        self._timeout, self._retry_seconds = timeout, retry_seconds
        self._http = httpx.Client(**self._endpoint.http_options(timeout))

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    remember = _blocking(_calls.memories.remember)
    remember_many = _blocking(_calls.memories.remember_many)
    revise = _blocking(_calls.memories.revise)
    edit_block = _blocking(_calls.memories.edit_block)
    forget = _blocking(_calls.memories.forget)
    forget_memories = _blocking(_calls.memories.forget_memories)
    get = _blocking(_calls.memories.get)
    memories = _blocking(_calls.memories.memories)

    recall = _blocking(_calls.prompts.recall)
    context = _blocking(_calls.prompts.context)
    profile = _blocking(_calls.prompts.profile)
    session_window = _blocking(_calls.prompts.session_window)
    compact_session = _blocking(_calls.prompts.compact_session)

    entities = _blocking(_calls.graph.entities)
    relations = _blocking(_calls.graph.relations)
    graph = _blocking(_calls.graph.graph)
    episodes = _blocking(_calls.graph.episodes)
    upsert_entity = _blocking(_calls.graph.upsert_entity)
    relate = _blocking(_calls.graph.relate)
    end_relation = _blocking(_calls.graph.end_relation)

    remind = _blocking(_calls.reminders.remind)
    reminders = _blocking(_calls.reminders.reminders)
    fire_event = _blocking(_calls.reminders.fire_event)

    remember_procedure = _blocking(_calls.learning.remember_procedure)
    procedures = _blocking(_calls.learning.procedures)
    record_outcome = _blocking(_calls.learning.record_outcome)
    give_feedback = _blocking(_calls.learning.give_feedback)
    mark_used = _blocking(_calls.learning.mark_used)
    consolidate = _blocking(_calls.learning.consolidate)
    resolve_conflict = _blocking(_calls.learning.resolve_conflict)

    stats = _blocking(_calls.scopes.stats)
    scopes = _blocking(_calls.scopes.scopes)
    forget_scope = _blocking(_calls.scopes.forget_scope)
    create_token = _blocking(_calls.scopes.create_token)

    append_events = _blocking(_calls.sessions.append_events)
    session_log = _blocking(_calls.sessions.session_log)
    session_logs = _blocking(_calls.sessions.session_logs)
    session_events = _blocking(_calls.sessions.session_events)
    scope_state = _blocking(_calls.sessions.scope_state)

    execute = _blocking(_calls.call.execute)
    watch = _following(_watch.watch)

    def _send(self, call: Call[T]) -> T:
        body, backoff = encode(call.document, call.variables), Backoff(self._retry_seconds)
        while True:
            timeout = self._endpoint.time_for_request(self._timeout)
            try:
                return call.read(in_time(partial(self._post, body, timeout)))
            except ReverieError as error:
                if simpler := call.for_older_server(error):
                    return self._send(simpler)
                time.sleep(backoff.pause_after(error, repeatable=call.repeatable))

    def _post(self, body: bytes, timeout: httpx.Timeout) -> dict[str, Any]:
        endpoint, answer = self._endpoint, bytearray()
        with (
            endpoint.connection_errors(),
            self._http.stream("POST", endpoint.url, content=body, timeout=timeout) as response,
        ):
            for chunk in response.iter_bytes():
                # Or an answer that nobody waits for could hold its thread for ever.
                endpoint.time_left()
                answer += chunk
        return endpoint.data_of(response.status_code, bytes(answer))

    def _follow(self, wanted: _watch.Request) -> Generator[Change]:
        endpoint = self._endpoint
        watch = _watch.Watch(wanted, endpoint, self._retry_seconds)
        while True:
            try:
                with (
                    endpoint.connection_errors(),
                    self._http.stream("POST", endpoint.url, **watch.begin()) as response,
                ):
                    if not _watch.is_stream(response):
                        endpoint.data_of(response.status_code, response.read())
                    for chunk in response.iter_bytes():
                        for each in watch.receive(chunk):
                            yield self._send(each) if isinstance(each, Call) else each
                raise Unavailable(f"{endpoint.url} ended the subscription")
            except ReverieError as error:
                time.sleep(watch.pause_after(error))

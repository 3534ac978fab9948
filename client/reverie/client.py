"""The blocking client."""

import time
from collections.abc import Callable, Generator
from typing import Concatenate, ParamSpec, Self, TypeVar

import httpx

from reverie import _calls, _watch
from reverie._calls import Call, as_method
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
        self._retry_seconds = retry_seconds
        self._http = httpx.Client(**self._endpoint.http_options(timeout))

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    remember = _blocking(_calls.remember)
    remember_many = _blocking(_calls.remember_many)
    revise = _blocking(_calls.revise)
    edit_block = _blocking(_calls.edit_block)
    forget = _blocking(_calls.forget)
    forget_memories = _blocking(_calls.forget_memories)
    forget_scope = _blocking(_calls.forget_scope)
    recall = _blocking(_calls.recall)
    context = _blocking(_calls.context)
    get = _blocking(_calls.get)
    memories = _blocking(_calls.memories)
    entities = _blocking(_calls.entities)
    graph = _blocking(_calls.graph)
    stats = _blocking(_calls.stats)
    scopes = _blocking(_calls.scopes)
    append_events = _blocking(_calls.append_events)
    session_log = _blocking(_calls.session_log)
    session_logs = _blocking(_calls.session_logs)
    session_events = _blocking(_calls.session_events)
    scope_state = _blocking(_calls.scope_state)
    execute = _blocking(_calls.execute)
    watch = _following(_watch.watch)

    def _send(self, call: Call[T]) -> T:
        body, backoff = encode(call.document, call.variables), Backoff(self._retry_seconds)
        while True:
            try:
                with self._endpoint.connection_errors():
                    response = self._http.post(self._endpoint.url, content=body)
                return call.read(self._endpoint.data_of(response.status_code, response.content))
            except ReverieError as error:
                time.sleep(backoff.pause_after(error, repeatable=call.repeatable))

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
                        yield from watch.receive(chunk)
                raise Unavailable(f"{endpoint.url} ended the subscription")
            except ReverieError as error:
                time.sleep(watch.pause_after(error))

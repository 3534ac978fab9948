"""The client for asyncio."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Coroutine
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

import httpx

from reverie import _calls, _watch
from reverie._calls import Call, as_method
from reverie._http import Backoff, Endpoint, encode
from reverie.errors import ReverieError, Unavailable
from reverie.models import Change

P = ParamSpec("P")
T = TypeVar("T")


def _awaitable(
    describe: Callable[P, Call[T]],
) -> Callable[Concatenate["AsyncClient", P], Coroutine[Any, Any, T]]:
    async def method(self: "AsyncClient", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await self._send(describe(*args, **kwargs))

    return as_method(method, describe)


def _following(
    describe: Callable[P, _watch.Request],
) -> Callable[Concatenate["AsyncClient", P], AsyncGenerator[Change]]:
    def method(self: "AsyncClient", /, *args: P.args, **kwargs: P.kwargs) -> AsyncGenerator[Change]:
        return self._follow(describe(*args, **kwargs))

    return as_method(method, describe)


class AsyncClient:
    """`Client`, with methods to await. It belongs to the event loop that first uses it."""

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
        self._http = httpx.AsyncClient(**self._endpoint.http_options(timeout))

    async def aclose(self) -> None:
        await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.aclose()

    remember = _awaitable(_calls.remember)
    remember_many = _awaitable(_calls.remember_many)
    revise = _awaitable(_calls.revise)
    edit_block = _awaitable(_calls.edit_block)
    forget = _awaitable(_calls.forget)
    forget_memories = _awaitable(_calls.forget_memories)
    forget_scope = _awaitable(_calls.forget_scope)
    recall = _awaitable(_calls.recall)
    context = _awaitable(_calls.context)
    get = _awaitable(_calls.get)
    memories = _awaitable(_calls.memories)
    entities = _awaitable(_calls.entities)
    graph = _awaitable(_calls.graph)
    stats = _awaitable(_calls.stats)
    scopes = _awaitable(_calls.scopes)
    append_events = _awaitable(_calls.append_events)
    session_log = _awaitable(_calls.session_log)
    session_logs = _awaitable(_calls.session_logs)
    session_events = _awaitable(_calls.session_events)
    scope_state = _awaitable(_calls.scope_state)
    execute = _awaitable(_calls.execute)
    watch = _following(_watch.watch)

    async def _send(self, call: Call[T]) -> T:
        body, backoff = encode(call.document, call.variables), Backoff(self._retry_seconds)
        while True:
            try:
                with self._endpoint.connection_errors():
                    response = await self._http.post(self._endpoint.url, content=body)
                return call.read(self._endpoint.data_of(response.status_code, response.content))
            except ReverieError as error:
                await asyncio.sleep(backoff.pause_after(error, repeatable=call.repeatable))

    async def _follow(self, wanted: _watch.Request) -> AsyncGenerator[Change]:
        endpoint = self._endpoint
        watch = _watch.Watch(wanted, endpoint, self._retry_seconds)
        while True:
            try:
                with endpoint.connection_errors():
                    async with self._http.stream("POST", endpoint.url, **watch.begin()) as response:
                        if not _watch.is_stream(response):
                            endpoint.data_of(response.status_code, await response.aread())
                        async for chunk in response.aiter_bytes():
                            for change in watch.receive(chunk):
                                yield change
                raise Unavailable(f"{endpoint.url} ended the subscription")
            except ReverieError as error:
                await asyncio.sleep(watch.pause_after(error))

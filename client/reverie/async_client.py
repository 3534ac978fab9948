"""The client for asyncio."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Coroutine
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

import httpx

from reverie import _calls, _watch
from reverie._calls.call import Call, as_method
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

    remember = _awaitable(_calls.memories.remember)
    remember_many = _awaitable(_calls.memories.remember_many)
    revise = _awaitable(_calls.memories.revise)
    edit_block = _awaitable(_calls.memories.edit_block)
    forget = _awaitable(_calls.memories.forget)
    forget_memories = _awaitable(_calls.memories.forget_memories)
    get = _awaitable(_calls.memories.get)
    memories = _awaitable(_calls.memories.memories)

    recall = _awaitable(_calls.prompts.recall)
    context = _awaitable(_calls.prompts.context)
    profile = _awaitable(_calls.prompts.profile)
    session_window = _awaitable(_calls.prompts.session_window)
    compact_session = _awaitable(_calls.prompts.compact_session)

    entities = _awaitable(_calls.graph.entities)
    relations = _awaitable(_calls.graph.relations)
    graph = _awaitable(_calls.graph.graph)
    episodes = _awaitable(_calls.graph.episodes)
    upsert_entity = _awaitable(_calls.graph.upsert_entity)
    relate = _awaitable(_calls.graph.relate)
    end_relation = _awaitable(_calls.graph.end_relation)

    remind = _awaitable(_calls.reminders.remind)
    reminders = _awaitable(_calls.reminders.reminders)
    fire_event = _awaitable(_calls.reminders.fire_event)

    remember_procedure = _awaitable(_calls.learning.remember_procedure)
    procedures = _awaitable(_calls.learning.procedures)
    record_outcome = _awaitable(_calls.learning.record_outcome)
    give_feedback = _awaitable(_calls.learning.give_feedback)
    mark_used = _awaitable(_calls.learning.mark_used)
    consolidate = _awaitable(_calls.learning.consolidate)
    resolve_conflict = _awaitable(_calls.learning.resolve_conflict)

    stats = _awaitable(_calls.scopes.stats)
    scopes = _awaitable(_calls.scopes.scopes)
    forget_scope = _awaitable(_calls.scopes.forget_scope)
    create_token = _awaitable(_calls.scopes.create_token)

    append_events = _awaitable(_calls.sessions.append_events)
    session_log = _awaitable(_calls.sessions.session_log)
    session_logs = _awaitable(_calls.sessions.session_logs)
    session_events = _awaitable(_calls.sessions.session_events)
    scope_state = _awaitable(_calls.sessions.scope_state)

    execute = _awaitable(_calls.call.execute)
    watch = _following(_watch.watch)

    async def _send(self, call: Call[T]) -> T:
        body, backoff = encode(call.document, call.variables), Backoff(self._retry_seconds)
        while True:
            try:
                with self._endpoint.connection_errors():
                    response = await self._http.post(self._endpoint.url, content=body)
                return call.read(self._endpoint.data_of(response.status_code, response.content))
            except ReverieError as error:
                if simpler := call.for_older_server(error):
                    return await self._send(simpler)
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
                            for each in watch.receive(chunk):
                                yield await self._send(each) if isinstance(each, Call) else each
                raise Unavailable(f"{endpoint.url} ended the subscription")
            except ReverieError as error:
                await asyncio.sleep(watch.pause_after(error))

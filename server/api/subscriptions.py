"""Turns a subscription's events into results."""

import asyncio
import time
from collections.abc import AsyncGenerator, Hashable
from contextlib import aclosing
from inspect import isawaitable
from weakref import WeakValueDictionary

import graphql
from graphql.execution import Executor, create_source_event_stream, execute_subscription_event
from strawberry.types.execution import ExecutionResult

from engine.errors import Unavailable
from schema.context import Context
from server.api.operation import InvalidOperation, Operation, presented, refusal
from server.api.sharing import Audience, EncodedData, Shelf, Shown

RETRY_SECONDS = 0.25


class Subscriptions:
    def __init__(self) -> None:
        self._audiences: WeakValueDictionary[Hashable, Audience] = WeakValueDictionary()
        self._shelf = Shelf()

    async def run(self, operation: Operation) -> AsyncGenerator[ExecutionResult]:
        executor, audience = operation.executor, self._audience(operation)
        joined_at, has_begun = time.monotonic(), False
        audience.size += 1
        try:
            async with aclosing(await _open(executor)) as events:
                async for event in events:
                    result = _shared(executor, event, audience, joined_at)
                    if not isinstance(result, ExecutionResult) or result.errors:
                        result = await _whole(executor, event, audience, result)
                    has_begun = True
                    yield result
        except Exception as error:
            refused = refusal(error)
            yield ExecutionResult(None, refused.errors) if has_begun else refused
        finally:
            audience.size -= 1

    def _audience(self, operation: Operation) -> Audience:
        executor = operation.executor
        text, names = operation.document.selection
        values = [executor.variable_values.coerced.get(name, ...) for name in names]
        name = executor.operation.name.value if executor.operation.name else None
        key = text, name, repr(values), executor.context_value.rights
        return self._audiences.setdefault(key, Audience(self._shelf))


async def _open(executor: Executor[Context]) -> AsyncGenerator[object]:
    opened = create_source_event_stream(executor)
    events = await opened if isawaitable(opened) else opened
    if isinstance(events, graphql.ExecutionResult):
        raise InvalidOperation(events.errors or [])
    assert isinstance(events, AsyncGenerator)
    return events


def _shared(executor: Executor[Context], event: object, audience: Audience, since: float) -> Shown:
    """A result begun before `since` could show links from before the subscriber's own writes."""
    key = getattr(event, "share_key", None) if audience.size > 1 else None
    if key is None:
        return _show(executor, event)
    if (result := audience.find(key, since)) is None:
        result = _show(executor, event)
        if not _met_outage(result):
            audience.keep(key, result)
    return result


async def _whole(
    executor: Executor[Context], event: object, audience: Audience, shown: Shown
) -> ExecutionResult:
    """Wait out an outage, or the subscriber's cursor would pass a change that it saw in part."""
    while True:
        if not isinstance(shown, ExecutionResult):
            shown = shown.result() if shown.done() else await asyncio.shield(shown)
        if not _met_outage(shown):
            return shown
        failed_at = time.monotonic()
        await asyncio.sleep(RETRY_SECONDS)
        shown = _shared(executor, event, audience, failed_at)


def _met_outage(shown: Shown) -> bool:
    errors = shown.errors if isinstance(shown, ExecutionResult) else None
    return any((error.extensions or {})["code"] == Unavailable.code for error in errors or ())


def _show(executor: Executor[Context], event: object) -> Shown:
    per_event = executor.build_per_event_executor(event)
    per_event.context_value = Context(executor.context_value.engine, executor.context_value.rights)
    executed = execute_subscription_event(per_event)
    if isinstance(executed, graphql.ExecutionResult):
        return _encoded(executed)

    async def finish() -> ExecutionResult:
        return _encoded(await executed)

    return asyncio.create_task(finish())


def _encoded(executed: graphql.ExecutionResult) -> ExecutionResult:
    result = presented(executed)
    if result.data is not None:
        result.data = EncodedData(result.data)
    return result

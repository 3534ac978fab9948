"""Turns a subscription's events into results."""

import asyncio
import time
from collections.abc import AsyncGenerator, Hashable
from contextlib import aclosing
from functools import partial
from inspect import isawaitable
from weakref import WeakValueDictionary

import graphql
from graphql.execution import Executor, create_source_event_stream, execute_subscription_event
from strawberry.types.execution import ExecutionResult

from schema.context import Context
from server.api.operation import InvalidOperation, Operation, presented, refusal
from server.api.sharing import Audience, EncodedData


class Subscriptions:
    def __init__(self) -> None:
        self._audiences: WeakValueDictionary[Hashable, Audience] = WeakValueDictionary()

    async def run(self, operation: Operation) -> AsyncGenerator[ExecutionResult]:
        executor, audience = operation.executor, self._audience(operation)
        joined_at, has_begun = time.monotonic(), False
        audience.size += 1
        try:
            async with aclosing(await _open(executor)) as events:
                async for event in events:
                    key = getattr(event, "share_key", None) if audience.size > 1 else None
                    if key is None:
                        result = await _show(executor, event)
                    else:
                        shared = audience.find(key, joined_at) or audience.begin(
                            key, partial(_show, executor, event)
                        )
                        done = shared.done()
                        result = shared.result() if done else await asyncio.shield(shared)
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
        return self._audiences.setdefault(key, Audience())


async def _open(executor: Executor[Context]) -> AsyncGenerator[object]:
    opened = create_source_event_stream(executor)
    events = await opened if isawaitable(opened) else opened
    if isinstance(events, graphql.ExecutionResult):
        raise InvalidOperation(events.errors or [])
    assert isinstance(events, AsyncGenerator)
    return events


async def _show(executor: Executor[Context], event: object) -> ExecutionResult:
    per_event = executor.build_per_event_executor(event)
    per_event.context_value = Context(executor.context_value.engine, executor.context_value.rights)
    executed = execute_subscription_event(per_event)
    result = presented(await executed if isawaitable(executed) else executed)
    if result.data is not None:
        result.data = EncodedData(result.data)
    return result

"""Turns a subscription's events into results."""

import asyncio
import time
from collections.abc import AsyncGenerator, Hashable, Iterator
from contextlib import aclosing, contextmanager
from inspect import isawaitable
from weakref import WeakValueDictionary

import graphql
from graphql.execution import create_source_event_stream, execute_subscription_event
from strawberry.types.execution import ExecutionResult

from engine.core.errors import Unavailable
from schema.context import Context
from server.api.encoding import EncodedData, LargeData, encode, is_large
from server.api.errors import InvalidOperation, error_result, format_result
from server.api.execution import BoundedExecutor
from server.api.metrics import Metrics
from server.api.operations import Operation
from server.api.quotas import Quotas
from server.api.result_cache import CacheBudget, EventResult, ResultCache

RETRY_SECONDS = 0.25


class SubscriptionRunner:
    """Streams a result for each event, executing it once for subscribers who ask alike."""

    def __init__(self, quotas: Quotas, metrics: Metrics) -> None:
        self._quotas = quotas
        self._metrics = metrics
        self._caches: WeakValueDictionary[Hashable, ResultCache] = WeakValueDictionary()
        self._budget = CacheBudget()

    async def run(self, operation: Operation) -> AsyncGenerator[ExecutionResult]:
        executor = operation.executor
        joined_at, has_started = time.monotonic(), False
        try:
            with (
                self._quotas.subscription(executor.context_value.rights.key_id),
                self._join_cache(operation) as cache,
            ):
                async with aclosing(await _source_events(executor)) as events:
                    async for event in events:
                        result = _cached_or_execute(executor, event, cache, joined_at)
                        if not isinstance(result, ExecutionResult) or result.errors:
                            result = await _retry_while_unavailable(executor, event, cache, result)
                        if not has_started:
                            has_started = True
                            self._metrics.count(operation.kind.value, operation.first_field, result)
                        yield result
        except Exception as error:
            refused = error_result(error)
            if has_started:
                yield ExecutionResult(None, refused.errors)
            else:
                self._metrics.count(operation.kind.value, operation.first_field, refused)
                yield refused

    @contextmanager
    def _join_cache(self, operation: Operation) -> Iterator[ResultCache]:
        executor = operation.executor
        text, names = operation.query.selection
        values = [executor.variable_values.coerced.get(name, ...) for name in names]
        name = executor.operation.name.value if executor.operation.name else None
        key = text, name, repr(values), executor.context_value.rights
        cache = self._caches.setdefault(key, ResultCache(self._budget))
        cache.subscribers += 1
        try:
            yield cache
        finally:
            cache.subscribers -= 1


async def _source_events(executor: BoundedExecutor) -> AsyncGenerator[object]:
    opened = create_source_event_stream(executor)
    events = await opened if isawaitable(opened) else opened
    if isinstance(events, graphql.ExecutionResult):
        raise InvalidOperation(events.errors or [])
    assert isinstance(events, AsyncGenerator)
    return events


def _cached_or_execute(
    executor: BoundedExecutor, event: object, cache: ResultCache, since: float
) -> EventResult:
    """Don't reuse a database read from before `since`: it may predate the caller's write."""
    key = getattr(event, "share_key", None) if cache.subscribers > 1 else None
    if key is None:
        return _execute_event(executor, event)
    if (result := cache.get(key, since)) is None:
        result = _execute_event(executor, event)
        if not _is_unavailable(result):
            cache.put(key, result)
    return result


async def _retry_while_unavailable(
    executor: BoundedExecutor, event: object, cache: ResultCache, result: EventResult
) -> ExecutionResult:
    """A partial result would move the subscriber's cursor past a change that it never saw."""
    while True:
        if not isinstance(result, ExecutionResult):
            result = result.result() if result.done() else await asyncio.shield(result)
        if not _is_unavailable(result):
            return result
        failed_at = time.monotonic()
        await asyncio.sleep(RETRY_SECONDS)
        result = _cached_or_execute(executor, event, cache, failed_at)


def _is_unavailable(result: EventResult) -> bool:
    errors = result.errors if isinstance(result, ExecutionResult) else None
    return any((error.extensions or {})["code"] == Unavailable.code for error in errors or ())


def _execute_event(executor: BoundedExecutor, event: object) -> EventResult:
    per_event = executor.build_per_event_executor(event)
    per_event.context_value = Context(executor.context_value.engine, executor.context_value.rights)
    executed = execute_subscription_event(per_event)
    if isinstance(executed, graphql.ExecutionResult) and not is_large(per_event.size):
        return _encoded(executed)

    async def finish() -> ExecutionResult:
        finished = await executed if isawaitable(executed) else executed
        if finished.data is None or not is_large(per_event.size):
            return _encoded(finished)
        result = format_result(finished)
        result.data = await LargeData(finished.data, per_event.size).encoded()
        return result

    return asyncio.create_task(finish())


def _encoded(executed: graphql.ExecutionResult) -> ExecutionResult:
    result = format_result(executed)
    if result.data is not None:
        result.data = EncodedData(result.data, encode(result.data))
    return result

"""The executable schema."""

import asyncio
import time
from collections.abc import AsyncGenerator, Hashable, Iterable
from contextlib import aclosing
from dataclasses import dataclass
from functools import partial
from inspect import isawaitable
from typing import Any, cast
from weakref import WeakValueDictionary

import graphql
import strawberry
from graphql.execution import (
    Executor,
    create_source_event_stream,
    execute_root_selection_set,
    execute_subscription_event,
)
from strawberry.execution.is_awaitable import optimized_is_awaitable
from strawberry.schema.config import StrawberryConfig
from strawberry.types.execution import ExecutionResult, PreExecutionError
from strawberry.types.graphql import OperationType

from engine.errors import BadInput
from resolvers.roots import Mutation, Query, Subscription
from schema.context import Context
from schema.nodes import NODE_TYPES
from schema.scalars import SCALARS
from server.api.caller import Caller
from server.api.documents import Document, Documents
from server.api.errors import present
from server.api.sharing import Audience, EncodedData
from server.api.variables import check_unicode


@dataclass(frozen=True, slots=True)
class _Operation:
    document: Document
    executor: Executor[Context]

    @property
    def kind(self) -> OperationType:
        return OperationType(self.executor.operation.operation.value)


class _Invalid(Exception):
    def __init__(self, errors: list[graphql.GraphQLError]) -> None:
        self.errors = errors


class ApiSchema(strawberry.Schema):
    """Strawberry's schema, with cached documents, coded errors and shared subscription results."""

    def __init__(self) -> None:
        config = StrawberryConfig(scalar_map=SCALARS)
        super().__init__(Query, Mutation, Subscription, types=NODE_TYPES.values(), config=config)
        self._documents = Documents(self._schema)
        self._audiences: WeakValueDictionary[Hashable, Audience] = WeakValueDictionary()

    async def execute(
        self,
        query: str | None,
        variable_values: dict[str, Any] | None = None,
        context_value: Any = None,
        root_value: Any = None,
        operation_name: str | None = None,
        allowed_operation_types: Iterable[OperationType] | None = None,
        operation_extensions: dict[str, Any] | None = None,
    ) -> ExecutionResult:
        try:
            operation = self._prepare(
                query, variable_values, context_value, operation_name, allowed_operation_types
            )
            if operation.kind is OperationType.SUBSCRIPTION:
                raise BadInput("a subscription needs a WebSocket, or Accept: text/event-stream")
            return await _run(operation.executor)
        except Exception as error:
            return _refusal(error)

    async def stream(
        self,
        query: str | None,
        variable_values: dict[str, Any] | None = None,
        context_value: Any = None,
        root_value: Any = None,
        operation_name: str | None = None,
        operation_extensions: dict[str, Any] | None = None,
        allowed_operation_types: Iterable[OperationType] | None = None,
    ) -> AsyncGenerator[ExecutionResult]:
        try:
            operation = self._prepare(
                query, variable_values, context_value, operation_name, allowed_operation_types
            )
            if operation.kind is OperationType.SUBSCRIPTION:
                return self._subscribe(operation, context_value)
            return _only(await _run(operation.executor))
        except Exception as error:
            return _only(_refusal(error))

    def _prepare(
        self,
        query: object,
        variables: object,
        caller: Caller,
        name: str | None,
        allowed: Iterable[OperationType] | None,
    ) -> _Operation:
        if not isinstance(query, str) or not query:
            raise BadInput("query: the request needs a GraphQL document, as a string")
        if not isinstance(variables, dict | None):
            raise BadInput("variables: expected a JSON object")
        check_unicode(variables or {})
        document = self._documents.read(query)
        if document.node is None or document.errors:
            raise _Invalid(document.errors)
        executor = self.execution_context_class.build(
            self._schema,
            document.node,
            context_value=caller.new_context(),
            raw_variable_values=variables,
            operation_name=name,
            max_coercion_errors=10,
            is_awaitable=cast("Any", optimized_is_awaitable),
        )
        if isinstance(executor, list):
            raise _Invalid(executor)
        operation = _Operation(document, executor)
        if operation.kind is OperationType.MUTATION and allowed and operation.kind not in allowed:
            raise BadInput("a mutation must be sent by POST")
        return operation

    async def _subscribe(
        self, operation: _Operation, caller: Caller
    ) -> AsyncGenerator[ExecutionResult]:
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
                        result = shared.result() if shared.done() else await asyncio.shield(shared)
                    has_begun = True
                    yield result
        except Exception as error:
            refusal = _refusal(error)
            yield ExecutionResult(None, refusal.errors) if has_begun else refusal
        finally:
            audience.size -= 1

    def _audience(self, operation: _Operation) -> Audience:
        executor = operation.executor
        text, names = operation.document.selection
        values = [executor.variable_values.coerced.get(name, ...) for name in names]
        name = executor.operation.name.value if executor.operation.name else None
        key = text, name, repr(values), executor.context_value.rights
        return self._audiences.setdefault(key, Audience())


async def _run(executor: Executor[Context]) -> ExecutionResult:
    result = execute_root_selection_set(executor)
    return _presented(await result if isawaitable(result) else result)


async def _open(executor: Executor[Context]) -> AsyncGenerator[object]:
    opened = create_source_event_stream(executor)
    events = await opened if isawaitable(opened) else opened
    if isinstance(events, graphql.ExecutionResult):
        raise _Invalid(events.errors or [])
    assert isinstance(events, AsyncGenerator)
    return events


async def _show(executor: Executor[Context], event: object) -> ExecutionResult:
    per_event = executor.build_per_event_executor(event)
    per_event.context_value = Context(executor.context_value.engine, executor.context_value.rights)
    executed = execute_subscription_event(per_event)
    result = _presented(await executed if isawaitable(executed) else executed)
    if result.data is not None:
        result.data = EncodedData(result.data)
    return result


def _presented(result: graphql.ExecutionResult) -> ExecutionResult:
    return ExecutionResult(result.data, [present(error) for error in result.errors or ()] or None)


def _refusal(error: Exception) -> PreExecutionError:
    errors = error.errors if isinstance(error, _Invalid) else [error]
    return PreExecutionError(data=None, errors=[present(each) for each in errors])


async def _only(result: ExecutionResult) -> AsyncGenerator[ExecutionResult]:
    yield result

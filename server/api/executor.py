"""The executable schema."""

from collections.abc import AsyncGenerator, Iterable
from inspect import isawaitable
from typing import Any, cast

import strawberry
from graphql.execution import (
    Executor,
    execute_root_selection_set,
)
from strawberry.execution.is_awaitable import optimized_is_awaitable
from strawberry.schema.config import StrawberryConfig
from strawberry.types.execution import ExecutionResult
from strawberry.types.graphql import OperationType

from engine.errors import BadInput
from resolvers.roots import Mutation, Query, Subscription
from schema.context import Context
from schema.record import NODE_TYPES
from schema.scalars import SCALARS
from server.api.caller import Caller
from server.api.documents import Documents
from server.api.operation import InvalidOperation, Operation, presented, refusal
from server.api.subscriptions import Subscriptions
from server.api.variables import check_unicode


class ApiSchema(strawberry.Schema):
    """Strawberry's schema, with cached documents, coded errors and shared subscription results."""

    def __init__(self) -> None:
        config = StrawberryConfig(scalar_map=SCALARS)
        super().__init__(Query, Mutation, Subscription, types=NODE_TYPES.values(), config=config)
        self._documents = Documents(self._schema)
        self._subscriptions = Subscriptions()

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
            return refusal(error)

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
                return self._subscriptions.run(operation)
            return _only(await _run(operation.executor))
        except Exception as error:
            return _only(refusal(error))

    def _prepare(
        self,
        query: object,
        variables: object,
        caller: Caller,
        name: str | None,
        allowed: Iterable[OperationType] | None,
    ) -> Operation:
        if not isinstance(query, str) or not query:
            raise BadInput("query: the request needs a GraphQL document, as a string")
        if not isinstance(variables, dict | None):
            raise BadInput("variables: expected a JSON object")
        check_unicode(variables or {})
        document = self._documents.read(query)
        if document.node is None or document.errors:
            raise InvalidOperation(document.errors)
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
            raise InvalidOperation(executor)
        operation = Operation(document, executor)
        if operation.kind is OperationType.MUTATION and allowed and operation.kind not in allowed:
            raise BadInput("a mutation must be sent by POST")
        return operation


async def _run(executor: Executor[Context]) -> ExecutionResult:
    result = execute_root_selection_set(executor)
    return presented(await result if isawaitable(result) else result)


async def _only(result: ExecutionResult) -> AsyncGenerator[ExecutionResult]:
    yield result

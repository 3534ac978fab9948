"""The executable schema: checks an operation, runs it under a deadline, and counts it."""

import asyncio
import time
from collections.abc import AsyncGenerator, Iterable
from contextlib import aclosing
from inspect import isawaitable
from typing import Any, cast

from graphql.execution import execute_root_selection_set
from strawberry.execution.is_awaitable import optimized_is_awaitable
from strawberry.types.execution import ExecutionResult
from strawberry.types.graphql import OperationType

from engine.background import Background
from engine.errors import BadInput, LimitExceeded, Unavailable
from engine.limits import MAX_LIST_LENGTH
from resolvers.roots import RootSchema
from server.api.caller import Caller
from server.api.cost import check_cost
from server.api.documents import Documents
from server.api.metrics import Metrics
from server.api.operation import InvalidOperation, Operation, presented, refusal
from server.api.quotas import Quotas
from server.api.subscriptions import Subscriptions
from server.api.variables import check_variables
from server.core.settings import ApiLimits


class ApiSchema(RootSchema):
    def __init__(self, limits: ApiLimits, metrics: Metrics) -> None:
        super().__init__()
        self._limits = limits
        self._metrics = metrics
        self._documents = Documents(self._schema, limits)
        self.quotas = Quotas(limits)
        self._subscriptions = Subscriptions()
        self._mutations = Background()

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
        allowed = set(allowed_operation_types or OperationType) - {OperationType.SUBSCRIPTION}
        prepared = self._prepare(query, variable_values, context_value, operation_name, allowed)
        return await self._answer(prepared)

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
        allowed = {*(allowed_operation_types or OperationType), OperationType.SUBSCRIPTION}
        prepared = self._prepare(query, variable_values, context_value, operation_name, allowed)
        if isinstance(prepared, Operation) and prepared.kind is OperationType.SUBSCRIPTION:
            return self._subscribe(prepared)
        return _only(await self._answer(prepared))

    def _prepare(
        self,
        query: object,
        variables: object,
        caller: Caller,
        name: object,
        allowed: set[OperationType],
    ) -> Operation | ExecutionResult:
        try:
            operation = self._check(query, variables, caller, name)
            if operation.kind not in allowed:
                raise BadInput(
                    "a mutation must be sent by POST"
                    if operation.kind is OperationType.MUTATION
                    else "a subscription needs a WebSocket, or Accept: text/event-stream"
                )
        except Exception as error:
            refused = refusal(error)
            self._metrics.count("refused", "", _outcome(refused))
            return refused
        return operation

    def _check(self, query: object, variables: object, caller: Caller, name: object) -> Operation:
        context = caller.new_context()
        self.quotas.spend_request(context.rights.key_id)
        if not isinstance(query, str) or not query:
            raise BadInput("query: the request needs a GraphQL document, as a string")
        if not isinstance(variables, dict | None) or not isinstance(name, str | None):
            raise BadInput("expected variables to be an object and operationName a string")
        document = self._documents.read(query)
        if document.node is None or document.errors:
            raise InvalidOperation(document.errors)
        longest_list = max(caller.engine.limits.max_batch, MAX_LIST_LENGTH)
        check_variables(document.variables, variables or {}, longest_list)
        executor = self.execution_context_class.build(
            self._schema,
            document.node,
            context_value=context,
            raw_variable_values=variables,
            operation_name=name or None,
            max_coercion_errors=10,
            is_awaitable=cast("Any", optimized_is_awaitable),
        )
        if isinstance(executor, list):
            raise InvalidOperation(executor)
        return Operation(document, executor, check_cost(executor, self._limits))

    async def _answer(self, operation: Operation | ExecutionResult) -> ExecutionResult:
        if not isinstance(operation, Operation):
            return operation
        began = time.perf_counter()
        seconds = operation.executor.context_value.engine.limits.max_operation_seconds
        try:
            async with asyncio.timeout(seconds):
                if operation.kind is OperationType.MUTATION:
                    # A long erasure should run to its end even when nobody waits for it.
                    result = await asyncio.shield(self._mutations.spawn(_run(operation)))
                else:
                    result = await _run(operation)
        except TimeoutError:
            result = refusal(Unavailable(f"no answer in {seconds} seconds; a write may yet finish"))
        except Exception as error:
            result = refusal(error)
        spent = time.perf_counter() - began
        self._metrics.count(operation.kind.value, operation.field, _outcome(result), spent)
        return result

    async def _subscribe(self, operation: Operation) -> AsyncGenerator[ExecutionResult]:
        try:
            with self.quotas.subscription(operation.executor.context_value.rights.key_id):
                async with aclosing(self._subscriptions.run(operation)) as results:
                    first = await anext(results)
                    self._metrics.count(operation.kind.value, operation.field, _outcome(first))
                    yield first
                    async for result in results:
                        yield result
        except LimitExceeded as error:
            self._metrics.count(operation.kind.value, operation.field, error.code)
            yield refusal(error)


async def _run(operation: Operation) -> ExecutionResult:
    result = execute_root_selection_set(operation.executor)
    return presented(await result if isawaitable(result) else result)


async def _only(result: ExecutionResult) -> AsyncGenerator[ExecutionResult]:
    yield result


def _outcome(result: ExecutionResult) -> str:
    return str((result.errors[0].extensions or {})["code"]) if result.errors else "OK"

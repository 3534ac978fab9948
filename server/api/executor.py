"""The executable schema: checks an operation, runs it under a deadline, and counts it."""

import asyncio
import time
from collections.abc import AsyncGenerator, Iterable
from inspect import isawaitable
from typing import Any

from graphql.execution import execute_root_selection_set
from strawberry.types.execution import ExecutionResult
from strawberry.types.graphql import OperationType

from engine.core.background import Background
from engine.core.errors import BadInput, Unavailable
from resolvers.roots import RootSchema
from server.api.connections import Caller
from server.api.encoding import LargeData, is_large
from server.api.errors import MutationByGet, Refusal, error_result, format_result, refusal
from server.api.metrics import Metrics
from server.api.operations import Operation, OperationBuilder
from server.api.quotas import Quotas
from server.api.subscriptions import SubscriptionRunner
from server.core.settings import ApiLimits

MAX_NAME_LENGTH = 200


class ApiSchema(RootSchema):
    """Runs operations for every transport, in place of Strawberry's own execution."""

    def __init__(self, limits: ApiLimits, metrics: Metrics) -> None:
        super().__init__()
        self._metrics = metrics
        self._builder = OperationBuilder(self._schema, limits)
        self.quotas = Quotas(limits)
        self._subscriptions = SubscriptionRunner(self.quotas, metrics)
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
        prepared = await self.prepare(
            query, variable_values, context_value, operation_name, allowed
        )
        return await self.result_of(prepared)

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
        prepared = await self.prepare(
            query, variable_values, context_value, operation_name, allowed
        )
        return await self.results_of(prepared)

    async def prepare(
        self,
        query: object,
        variables: object,
        caller: Caller,
        name: object,
        allowed: set[OperationType],
    ) -> Operation | Refusal:
        """The operation, or the result that refuses it."""
        try:
            context = caller.new_context()
            self.quotas.count_request(context.rights.key_id)
            operation = await self._builder.build(query, variables, name, context)
            if operation.kind not in allowed:
                if operation.kind is OperationType.MUTATION:
                    raise MutationByGet("a mutation must be sent by POST")
                raise BadInput("a subscription needs a WebSocket, or Accept: text/event-stream")
        except Exception as error:
            refused = refusal(error)
            self._metrics.count("refused", "", refused)
            return refused
        return operation

    async def result_of(self, prepared: Operation | Refusal) -> ExecutionResult:
        """Run a query or a mutation."""
        return await self._run(prepared) if isinstance(prepared, Operation) else prepared

    async def results_of(self, prepared: Operation | Refusal) -> AsyncGenerator[ExecutionResult]:
        """Run an operation of any kind, for a transport that streams."""
        if isinstance(prepared, Operation) and prepared.kind is OperationType.SUBSCRIPTION:
            return self._subscriptions.run(prepared)
        result = await self.result_of(prepared)
        if isinstance(result.data, LargeData):
            result.data = await result.data.encoded()
        return _stream_of(result)

    async def _run(self, operation: Operation) -> ExecutionResult:
        started = time.perf_counter()
        seconds = operation.executor.context_value.engine.limits.max_operation_seconds
        try:
            async with asyncio.timeout(seconds):
                if operation.kind is OperationType.MUTATION:
                    # A mutation, such as a long erasure, finishes even if its caller has gone.
                    result = await asyncio.shield(self._mutations.spawn(_resolve(operation)))
                else:
                    result = await _resolve(operation)
        except TimeoutError:
            result = error_result(
                Unavailable(f"no answer in {seconds} seconds; a write may yet finish")
            )
        except Exception as error:
            result = error_result(error)
        _report_writes(result, operation.executor.written)
        elapsed = time.perf_counter() - started
        self._metrics.count(operation.kind.value, operation.first_field, result, elapsed)
        return result


async def _resolve(operation: Operation) -> ExecutionResult:
    executed = execute_root_selection_set(operation.executor)
    result = format_result(await executed if isawaitable(executed) else executed)
    if result.data is not None and is_large(operation.executor.size):
        result.data = LargeData(result.data, operation.executor.size)
    return result


def _report_writes(result: ExecutionResult, written: list[str]) -> None:
    """Most codes mean that nothing was written, which is untrue of an error after a write."""
    if not written or not result.errors:
        return
    names = [name[:MAX_NAME_LENGTH] for name in written]
    for error in result.errors:
        error.message += f" (already written: {', '.join(names)})"
        error.extensions = {**(error.extensions or {}), "written": names}


async def _stream_of(result: ExecutionResult) -> AsyncGenerator[ExecutionResult]:
    yield result

"""A validated operation, and the results that running one gives."""

from dataclasses import dataclass

import graphql
from graphql.execution import Executor
from strawberry.types.execution import ExecutionResult, PreExecutionError
from strawberry.types.graphql import OperationType

from schema.context import Context
from server.api.documents import Document
from server.api.errors import present


@dataclass(frozen=True, slots=True)
class Operation:
    document: Document
    executor: Executor[Context]
    field: str
    """The name of its first field."""

    @property
    def kind(self) -> OperationType:
        return OperationType(self.executor.operation.operation.value)


class InvalidOperation(Exception):
    def __init__(self, errors: list[graphql.GraphQLError]) -> None:
        self.errors = errors


def presented(result: graphql.ExecutionResult) -> ExecutionResult:
    return ExecutionResult(result.data, [present(error) for error in result.errors or ()] or None)


def refusal(error: Exception) -> PreExecutionError:
    errors = error.errors if isinstance(error, InvalidOperation) else [error]
    return PreExecutionError(data=None, errors=[present(each) for each in errors])

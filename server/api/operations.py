"""Turns a request's query and variables into an operation that is ready to run."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, cast

from graphql import (
    DocumentNode,
    FieldNode,
    GraphQLError,
    GraphQLSchema,
    GraphQLType,
    OperationDefinitionNode,
    VariableNode,
    Visitor,
    parse,
    print_ast,
    type_from_ast,
    validate,
    visit,
)
from graphql.execution import Executor
from graphql.validation.validate import ValidationAbortedError
from strawberry.execution.is_awaitable import optimized_is_awaitable
from strawberry.types.graphql import OperationType

from engine.core.errors import BadInput, LimitExceeded
from engine.core.limits import MAX_LIST_LENGTH
from schema.context import Context
from server.api.cost import check_cost
from server.api.errors import InvalidOperation
from server.api.variables import check_variables
from server.core.settings import ApiLimits

CACHED_DOCUMENTS = 512
MAX_CACHED_LENGTH = 16_000
MAX_ERRORS = 10

_PARSER_LIMIT = re.compile("Syntax Error: Document (contains more than|is nested too deeply)")


@dataclass(frozen=True)
class ParsedDocument:
    """A GraphQL document with the outcome of its validation, cached by its text."""

    node: DocumentNode | None
    errors: list[GraphQLError]
    variables: list[tuple[str, GraphQLType]]

    @cached_property
    def selection(self) -> tuple[str, tuple[str, ...]]:
        """What shapes an event's result: the text without root arguments, and its variables."""
        assert self.node is not None
        visitor = _RootArgumentRemover()
        return print_ast(visit(self.node, visitor)), tuple(sorted(visitor.variables))


@dataclass(frozen=True, slots=True)
class Operation:
    """A query, mutation or subscription that passed every check, with its variables bound."""

    query: ParsedDocument
    executor: Executor[Context]
    first_field: str

    @property
    def kind(self) -> OperationType:
        return OperationType(self.executor.operation.operation.value)


class OperationBuilder:
    """Parses and validates a request, and checks it against the limits."""

    def __init__(
        self, schema: GraphQLSchema, executor_class: type[Executor[Any]], limits: ApiLimits
    ) -> None:
        self._schema = schema
        self._executor_class = executor_class
        self._limits = limits
        self._parse_cached = lru_cache(CACHED_DOCUMENTS)(self._parse)

    def build(self, query: object, variables: object, name: object, context: Context) -> Operation:
        if not isinstance(query, str) or not query:
            raise BadInput("query: the request needs a GraphQL document, as a string")
        if not isinstance(variables, dict | None) or not isinstance(name, str | None):
            raise BadInput("expected variables to be an object and operationName a string")
        is_short = len(query) <= MAX_CACHED_LENGTH
        parsed = self._parse_cached(query) if is_short else self._parse(query)
        if parsed.node is None or parsed.errors:
            raise InvalidOperation(parsed.errors)
        longest_list = max(context.engine.limits.max_batch, MAX_LIST_LENGTH)
        check_variables(parsed.variables, variables or {}, longest_list)
        executor = self._executor_class.build(
            self._schema,
            parsed.node,
            context_value=context,
            raw_variable_values=variables,
            operation_name=name or None,
            max_coercion_errors=MAX_ERRORS,
            is_awaitable=cast("Any", optimized_is_awaitable),
        )
        if isinstance(executor, list):
            raise InvalidOperation(executor)
        return Operation(parsed, executor, check_cost(executor, self._limits))

    def _parse(self, query: str) -> ParsedDocument:
        if len(query) > (limit := self._limits.max_query_length):
            raise LimitExceeded(
                f"query: more than {limit} characters, got {len(query)}; "
                "send long values as variables"
            )
        try:
            node = parse(query, max_tokens=self._limits.max_query_tokens)
            if errors := validate(self._schema, node, max_errors=MAX_ERRORS):
                return ParsedDocument(node, [_explain_abort(error) for error in errors], [])
            return ParsedDocument(node, [], _declared_variables(self._schema, node))
        except GraphQLError as error:
            if _PARSER_LIMIT.match(error.message):
                raise LimitExceeded(f"query: {error.message}") from None
            return ParsedDocument(None, [error.with_traceback(None)], [])
        except RecursionError:
            raise LimitExceeded("the document is nested too deeply") from None


def _explain_abort(error: GraphQLError) -> GraphQLError:
    """graphql-core gives up on a costly document without saying why."""
    if not isinstance(error, ValidationAbortedError):
        return error
    if error.message.startswith("Too many"):
        return GraphQLError(f"query: has more errors; only the first {MAX_ERRORS} are listed")
    return GraphQLError(
        "query: too complex to validate; select each field fewer times, "
        "or use fewer or less deeply nested fragments"
    )


def _declared_variables(
    schema: GraphQLSchema, document: DocumentNode
) -> list[tuple[str, GraphQLType]]:
    return list(
        dict.fromkeys(
            (variable.variable.name.value, declared)
            for definition in document.definitions
            if isinstance(definition, OperationDefinitionNode)
            for variable in definition.variable_definitions or ()
            if (declared := type_from_ast(schema, variable.type))
        )
    )


class _RootArgumentRemover(Visitor):
    def __init__(self) -> None:
        super().__init__()
        self.variables: set[str] = set()

    def enter_variable_definition(self, *_: object) -> object:
        return self.REMOVE

    def enter_argument(
        self, _node: object, _key: object, _parent: object, _path: object, ancestors: list[object]
    ) -> object:
        at_root = any(isinstance(node, OperationDefinitionNode) for node in ancestors)
        fields = [node for node in ancestors if isinstance(node, FieldNode)]
        return self.REMOVE if at_root and fields == ancestors[-1:] else None

    def enter_variable(self, node: VariableNode, *_: object) -> None:
        self.variables.add(node.name.value)

"""Parses and validates GraphQL documents, once for each distinct text."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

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
    validate,
    visit,
)

from engine.errors import LimitExceeded
from server.api.variables import declared_variables
from server.core.settings import ApiLimits

CACHED_DOCUMENTS = 512
LONGEST_CACHED = 16_000

_PARSER_LIMIT = re.compile("Syntax Error: Document (contains more than|is nested too deeply)")


@dataclass(frozen=True)
class Document:
    node: DocumentNode | None
    errors: list[GraphQLError]
    variables: list[tuple[str, GraphQLType]]

    @cached_property
    def selection(self) -> tuple[str, tuple[str, ...]]:
        """What decides how an event is shown: the text less root arguments, and its variables."""
        assert self.node is not None
        shape = _Shape()
        return print_ast(visit(self.node, shape)), tuple(sorted(shape.variables))


class _Shape(Visitor):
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


class Documents:
    def __init__(self, schema: GraphQLSchema, limits: ApiLimits) -> None:
        self._limits = limits
        self._schema = schema
        self._cached = lru_cache(CACHED_DOCUMENTS)(self._read)

    def read(self, query: str) -> Document:
        return self._cached(query) if len(query) <= LONGEST_CACHED else self._read(query)

    def _read(self, query: str) -> Document:
        if len(query) > (most := self._limits.max_query_length):
            raise LimitExceeded(
                f"query: more than {most} characters; send long values as variables"
            )
        try:
            node = parse(query, max_tokens=self._limits.max_query_tokens)
            errors = validate(self._schema, node, max_errors=10)
            return Document(node, errors, [] if errors else declared_variables(self._schema, node))
        except GraphQLError as error:
            if _PARSER_LIMIT.match(error.message):
                raise LimitExceeded(f"query: {error.message}") from None
            return Document(None, [error.with_traceback(None)], [])
        except RecursionError:
            raise LimitExceeded("the document is nested too deeply") from None

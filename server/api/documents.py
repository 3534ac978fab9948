"""Parses and validates GraphQL documents, in a time that grows only with their size."""

from dataclasses import dataclass, replace

from graphql import (
    DocumentNode,
    FieldNode,
    GraphQLError,
    GraphQLSchema,
    GraphQLType,
    NameNode,
    OperationDefinitionNode,
    OperationType,
    OverlappingFieldsCanBeMergedRule,
    SelectionNode,
    SelectionSetNode,
    ValidationContext,
    VariableNode,
    Visitor,
    print_ast,
    specified_rules,
    type_from_ast,
    validate,
    visit,
)
from graphql.language.parser import Parser
from graphql.validation.validate import ValidationAbortedError

from engine.core.errors import LimitExceeded
from server.api.merging import fields_can_merge
from server.core.settings import ApiLimits

MAX_ERRORS = 10
STEPS_PER_TOKEN = 5
"""Times the limit on tokens, this bounds the check that fields can merge."""
PAIRWISE_BUDGET = 20_000
"""What graphql-core may spend on naming a conflict, in its own units: two for a pair of fields."""
MAX_LOCATED_LENGTH = 100_000
MAX_LOCATED_LINES = 5000
MAX_COMPARED_LENGTH = 1000

_RULES = [rule for rule in specified_rules if rule is not OverlappingFieldsCanBeMergedRule]


@dataclass(frozen=True)
class ParsedDocument:
    """A GraphQL document with the outcome of its validation."""

    node: DocumentNode | None
    errors: list[GraphQLError]
    variables: list[tuple[str, GraphQLType]]
    selection: tuple[str, tuple[str, ...]] = ("", ())
    """What shapes a subscription's results: the text without root arguments, and its variables."""


def parse_document(schema: GraphQLSchema, query: str, limits: ApiLimits) -> ParsedDocument:
    if len(query) > (limit := limits.max_query_length):
        raise LimitExceeded(
            f"query: more than {limit} characters, got {len(query)}; send long values as variables"
        )
    # graphql-core scans the text to find the line of each error.
    is_long = (
        len(query) > MAX_LOCATED_LENGTH or query.count("\n") + query.count("\r") > MAX_LOCATED_LINES
    )
    try:
        node = _Parser(
            query, no_location=is_long, max_tokens=limits.max_query_tokens
        ).parse_document()
        if errors := _validate(schema, node, STEPS_PER_TOKEN * limits.max_query_tokens):
            return ParsedDocument(node, [_explain_abort(error) for error in errors], [])
        return ParsedDocument(node, [], _declared_variables(schema, node), _selection(node))
    except GraphQLError as error:
        if error.message.startswith("Syntax Error: Document contains more than"):
            raise LimitExceeded(f"query: {error.message}") from None
        shown = GraphQLError(error.message) if is_long else error.with_traceback(None)
        return ParsedDocument(None, [shown], [])
    except RecursionError:
        raise LimitExceeded("the document is nested too deeply") from None


class _Parser(Parser):
    """Drops a field that repeats a sibling letter for letter, since it changes no answer."""

    def parse_selection_set(self) -> SelectionSetNode:
        outer = getattr(self, "_siblings", {})
        siblings: dict[int, str] = {}
        self._siblings = siblings
        node = super().parse_selection_set()
        self._siblings = outer
        kept: dict[object, SelectionNode] = {}
        for selection in node.selections:
            kept.setdefault(siblings.get(id(selection), id(selection)), selection)
        return replace(node, selections=tuple(kept.values()))

    def parse_field(self) -> FieldNode:
        start = self._lexer.token.start
        node = _respelled(super().parse_field())
        if (end := self._lexer.last_token.end) - start <= MAX_COMPARED_LENGTH:
            self._siblings[id(node)] = self._lexer.source.body[start:end]
        return node


def _respelled(field: FieldNode) -> FieldNode:
    """graphql-js 15 introspects `specifiedByURL` by the name that it had as a draft."""
    if field.name.value != "specifiedByUrl":
        return field
    return replace(field, alias=field.alias or field.name, name=NameNode(value="specifiedByURL"))


class _BoundedOverlapRule(OverlappingFieldsCanBeMergedRule):
    def __init__(self, context: ValidationContext) -> None:
        super().__init__(context)
        self.rule_context.remaining_complexity_budget = PAIRWISE_BUDGET


def _validate(schema: GraphQLSchema, document: DocumentNode, max_steps: int) -> list[GraphQLError]:
    errors = validate(schema, document, _RULES, MAX_ERRORS)
    if errors or fields_can_merge(schema, document, max_steps):
        return errors
    return validate(schema, document, [_BoundedOverlapRule], MAX_ERRORS)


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


def _operations(document: DocumentNode) -> list[OperationDefinitionNode]:
    return [each for each in document.definitions if isinstance(each, OperationDefinitionNode)]


def _declared_variables(
    schema: GraphQLSchema, document: DocumentNode
) -> list[tuple[str, GraphQLType]]:
    declared = {
        (variable.variable.name.value, str(kind)): kind
        for operation in _operations(document)
        for variable in operation.variable_definitions or ()
        if (kind := type_from_ast(schema, variable.type))
    }
    return [(name, kind) for (name, _), kind in declared.items()]


def _selection(document: DocumentNode) -> tuple[str, tuple[str, ...]]:
    if all(each.operation is not OperationType.SUBSCRIPTION for each in _operations(document)):
        return "", ()
    visitor = _RootArgumentRemover()
    return print_ast(visit(document, visitor)), tuple(sorted(visitor.variables))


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

"""Bounds an operation's depth, aliases, arguments and worst-case size before it runs."""

from collections.abc import Mapping

from graphql import (
    FieldNode,
    FragmentSpreadNode,
    GraphQLField,
    GraphQLNamedType,
    InlineFragmentNode,
    IntValueNode,
    ListValueNode,
    NullValueNode,
    SelectionSetNode,
    VariableNode,
    get_named_type,
    get_nullable_type,
    is_list_type,
)

from engine.core.errors import LimitExceeded
from engine.core.limits import MAX_LIST_LENGTH
from engine.graph.traversal import RELATIONS_PER_ENTITY
from schema.paging import DEFAULT_PAGE
from server.api.execution import BoundedExecutor
from server.api.variables import VALUES_PER_ITEM, ValueSize, variables_in
from server.core.settings import ApiLimits

UNPAGED_LIST = 10
"""The length assumed for the short lists that take no `first`, such as a hit's signals."""
OBJECTS_PER_ITEM = 4
"""Times the longest allowed list, this bounds the input objects in a field's variables."""
BODIES_PER_FIELD = 4
"""Times the largest request, this bounds their text. A batch may share one large metadata."""
_SIZING_ARGUMENTS = ("last", "first", "memories")
"""The first of these that has a value gives the length of a field's lists."""
_PER_ITEM = {("Subgraph", "relations"): RELATIONS_PER_ENTITY}


def check_cost(
    executor: BoundedExecutor, limits: ApiLimits, variables: Mapping[str, ValueSize]
) -> str:
    """Refuse an operation whose worst case is too large. Returns its first field's name."""
    counter = _CostCounter(executor, limits, variables)
    root = executor.schema.get_root_type(executor.operation.operation)
    assert root is not None
    counter.selections(executor.operation.selection_set, root, count=1, page=None, depth=1)
    return counter.first_field


class _CostCounter:
    def __init__(
        self, executor: BoundedExecutor, limits: ApiLimits, variables: Mapping[str, ValueSize]
    ) -> None:
        self._variables = variables
        self._checked_fields: set[int] = set()
        self._executor = executor
        self._limits = limits
        self._steps = self._aliases = self._nodes = 0
        self.first_field = ""

    def selections(
        self,
        selection_set: SelectionSetNode,
        parent: GraphQLNamedType,
        count: int,
        page: int | None,
        depth: int,
    ) -> None:
        """Count a selection set that runs for `count` parents, with lists of up to `page` items."""
        for selection in selection_set.selections:
            self._steps += 1
            _check_limit(
                self._steps, self._limits.max_query_tokens, "selections once fragments are spread"
            )
            if isinstance(selection, FieldNode):
                self._field(selection, parent, count, page, depth)
                continue
            if isinstance(selection, FragmentSpreadNode):
                definition = self._executor.fragment_definitions[selection.name.value]
                condition, inner = definition.type_condition, definition.selection_set
            else:
                assert isinstance(selection, InlineFragmentNode)
                condition, inner = selection.type_condition or None, selection.selection_set  # type: ignore[assignment]
            narrowed = self._executor.schema.type_map[condition.name.value] if condition else parent
            self.selections(inner, narrowed, count, page, depth)

    def _field(
        self, node: FieldNode, parent: GraphQLNamedType, count: int, page: int | None, depth: int
    ) -> None:
        name = node.name.value
        self.first_field = self.first_field or name
        self._aliases += node.alias is not None
        _check_limit(self._aliases, self._limits.max_aliases, "aliases")
        _check_limit(depth, self._limits.max_depth, "levels of depth")
        if node.arguments and id(node) not in self._checked_fields:
            self._checked_fields.add(id(node))
            self._check_arguments(node)
        if node.selection_set is None:
            return None
        field = self._executor.schema.get_field(parent, name)  # type: ignore[arg-type]
        assert field is not None
        named = get_named_type(field.type)
        size = self._size(node, field)
        if named.name.startswith("__"):
            # Introspection is counted as it runs, and validation limits its recursion.
            return self.selections(node.selection_set, named, 0, None, depth)
        if is_list_type(get_nullable_type(field.type)):
            length = next(each for each in (size, page, UNPAGED_LIST) if each is not None)
            count, size = count * length * _PER_ITEM.get((parent.name, name), 1), None
        self._nodes += count
        _check_limit(self._nodes, self._limits.max_nodes, "nodes at worst; ask for smaller pages")
        return self.selections(node.selection_set, named, count, size, depth + 1)

    def _check_arguments(self, node: FieldNode) -> None:
        """A variable that is used many times is larger than the request that carried it."""
        values = objects = characters = 0
        for name in variables_in(node.arguments or ()):
            if size := self._variables.get(name):
                values += size.values
                objects += size.objects
                characters += size.characters
        limits = self._executor.context_value.engine.limits
        longest_list = max(limits.max_batch, MAX_LIST_LENGTH)
        for amount, limit, what in (
            (values, longest_list * VALUES_PER_ITEM, "values"),
            (objects, longest_list * OBJECTS_PER_ITEM, "input objects"),
            (characters, limits.max_body_bytes * BODIES_PER_FIELD, "characters"),
        ):
            if amount > limit:
                raise LimitExceeded(
                    f"{node.name.value}: its arguments have more than {limit} {what}, "
                    "counting each use of a variable"
                )

    def _size(self, node: FieldNode, field: GraphQLField) -> int | None:
        for name in ("ids",) if node.name.value == "nodes" else _SIZING_ARGUMENTS:
            if name in field.args and (size := self._length(node, field, name)) is not None:
                return size
        # A connection takes a null `first` as the default.
        return DEFAULT_PAGE if "last" in field.args else None

    def _length(self, node: FieldNode, field: GraphQLField, name: str) -> int | None:
        given = next((a.value for a in node.arguments or () if a.name.value == name), None)
        value = field.args[name].default_value
        if isinstance(given, VariableNode):
            value = self._executor.variable_values.coerced.get(given.name.value, value)
        elif isinstance(given, IntValueNode):
            value = int(given.value)
        elif isinstance(given, ListValueNode):
            value = given.values
        elif isinstance(given, NullValueNode):
            value = None
        if value is None:
            return None
        if isinstance(value, list | tuple):
            return len(value)
        return max(value, 0) if isinstance(value, int) else 1


def _check_limit(amount: int, limit: int, what: str) -> None:
    if amount > limit:
        raise LimitExceeded(f"the operation has more than {limit} {what}")

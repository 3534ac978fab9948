"""Bounds an operation's depth, aliases and worst-case size before it runs."""

from graphql import (
    FieldNode,
    FragmentSpreadNode,
    GraphQLField,
    GraphQLNamedType,
    InlineFragmentNode,
    IntValueNode,
    ListValueNode,
    SelectionSetNode,
    VariableNode,
    get_named_type,
    get_nullable_type,
    is_list_type,
)
from graphql.execution import Executor

from engine.core.errors import LimitExceeded
from engine.graph.traversal import RELATIONS_PER_ENTITY
from schema.context import Context
from server.core.settings import ApiLimits

UNPAGED_LIST = 10
"""The length assumed for the short lists that take no `first`, such as a hit's signals."""
_SIZING_ARGUMENTS = ("first", "memories")
_PER_ITEM = {("Subgraph", "relations"): RELATIONS_PER_ENTITY}


def check_cost(executor: Executor[Context], limits: ApiLimits) -> str:
    """Refuse an operation whose worst case is too large. Returns its first field's name."""
    counter = _CostCounter(executor, limits)
    root = executor.schema.get_root_type(executor.operation.operation)
    assert root is not None
    counter.selections(executor.operation.selection_set, root, count=1, page=None, depth=1)
    return counter.first_field


class _CostCounter:
    def __init__(self, executor: Executor[Context], limits: ApiLimits) -> None:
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
        if node.selection_set is None:
            return None
        field = self._executor.schema.get_field(parent, name)  # type: ignore[arg-type]
        assert field is not None
        named = get_named_type(field.type)
        size = self._size(node, field)
        if named.name.startswith("__"):
            # Introspection is bounded by the schema, and validation limits its recursion.
            return self.selections(node.selection_set, named, 0, None, depth)
        if is_list_type(get_nullable_type(field.type)):
            length = next(each for each in (size, page, UNPAGED_LIST) if each is not None)
            count, size = count * length * _PER_ITEM.get((parent.name, name), 1), None
        self._nodes += count
        _check_limit(self._nodes, self._limits.max_nodes, "nodes at worst; ask for smaller pages")
        return self.selections(node.selection_set, named, count, size, depth + 1)

    def _size(self, node: FieldNode, field: GraphQLField) -> int | None:
        name = next((each for each in _SIZING_ARGUMENTS if each in field.args), None)
        if name is None:
            return None
        given = next((a.value for a in node.arguments or () if a.name.value == name), None)
        value = field.args[name].default_value
        if isinstance(given, VariableNode):
            value = self._executor.variable_values.coerced.get(given.name.value, value)
        elif isinstance(given, IntValueNode):
            value = int(given.value)
        elif isinstance(given, ListValueNode):
            value = given.values
        if isinstance(value, list | tuple):
            return len(value)
        return max(value, 0) if isinstance(value, int) else 1


def _check_limit(amount: int, limit: int, what: str) -> None:
    if amount > limit:
        raise LimitExceeded(f"the operation has more than {limit} {what}")

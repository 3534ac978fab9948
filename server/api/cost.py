"""The limits checked before an operation runs: each key's quotas, variables, and cost."""

import json
import re
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from graphql import (
    FieldNode,
    FragmentSpreadNode,
    GraphQLField,
    GraphQLInputObjectType,
    GraphQLList,
    GraphQLNamedType,
    GraphQLType,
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

from engine.core.errors import BadInput, LimitExceeded
from engine.core.limits import check_length
from engine.graph.traversal import RELATIONS_PER_ENTITY
from schema.context import Context
from server.core.settings import ApiLimits

VALUES_PER_ITEM = 1000
"""Times the longest allowed list, this bounds the values in one request."""

_SURROGATE = re.compile("[\ud800-\udfff]")

UNPAGED_LIST = 10
"""The length assumed for the short lists that take no `first`, such as a hit's signals."""
_SIZING_ARGUMENTS = ("first", "memories")
_PER_ITEM = {("Subgraph", "relations"): RELATIONS_PER_ENTITY}


class Quotas:
    """Limits each key's request rate and subscriptions. A token counts towards its key."""

    def __init__(self, limits: ApiLimits) -> None:
        self._limits = limits
        self._subscriptions: Counter[str] = Counter()
        self._drained_at: dict[str, float] = {}

    def count_request(self, key_id: str) -> None:
        """Count one request. This is a leaky bucket that holds a minute's requests."""
        now, limit = time.monotonic(), self._limits.max_requests_per_minute
        drained_at = max(self._drained_at.get(key_id, now), now) + 60 / limit
        if (wait := drained_at - now - 60) > 1e-6:
            raise LimitExceeded(
                f"this key may make {limit} requests a minute; try again in {wait:.3f} seconds"
            )
        self._drained_at[key_id] = drained_at

    @contextmanager
    def subscription(self, key_id: str) -> Iterator[None]:
        if self._subscriptions[key_id] >= (limit := self._limits.max_subscriptions_per_key):
            raise LimitExceeded(f"this key may have {limit} open subscriptions")
        self._subscriptions[key_id] += 1
        try:
            yield
        finally:
            self._subscriptions[key_id] -= 1


def check_variables(
    declared: list[tuple[str, GraphQLType]], variables: dict[str, object], longest_list: int
) -> None:
    """Runs before coercion, which is slow on long lists and accepts lone surrogates."""
    pending = [(f"${name}", kind, variables[name]) for name, kind in declared if name in variables]
    for _ in range(longest_list * VALUES_PER_ITEM):
        if not pending:
            return
        path, kind, value = pending.pop()
        kind = get_nullable_type(kind)  # type: ignore[call-overload]
        if isinstance(kind, GraphQLList) and isinstance(value, list):
            check_length(path, value, longest_list)
            pending += [(f"{path}[{n}]", kind.of_type, item) for n, item in enumerate(value)]
        elif isinstance(kind, GraphQLList):
            pending.append((path, kind.of_type, value))
        elif isinstance(kind, GraphQLInputObjectType) and isinstance(value, dict):
            check_length(path, value)
            given = kind.fields.keys() & value.keys()
            pending += [(f"{path}.{name}", kind.fields[name].type, value[name]) for name in given]
        elif isinstance(value, str | dict | list):
            _check_unicode(path, value)
    raise LimitExceeded(f"variables: more than {longest_list * VALUES_PER_ITEM} values")


def _check_unicode(path: str, value: object) -> None:
    """JSON can carry half of a surrogate pair, which is not text and which nothing can store."""
    try:
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    except RecursionError:
        raise LimitExceeded(f"{path}: is nested too deeply") from None
    if not text.isascii() and (found := _SURROGATE.search(text)):
        raise BadInput(
            f"{path}: has a lone surrogate, \\u{ord(found[0]):04x}; "
            "the text was probably cut in the middle of an emoji"
        )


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

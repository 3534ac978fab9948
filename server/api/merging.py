"""Checks that fields with one response name can be merged, without comparing every pair.

graphql-core's rule is quadratic. This groups the fields instead, as in
https://tech.new-work.se/graphql-overlapping-fields-can-be-merged-fast-ea6e92e0a01
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias

from graphql import (
    ArgumentNode,
    DocumentNode,
    FieldNode,
    FragmentDefinitionNode,
    FragmentSpreadNode,
    GraphQLList,
    GraphQLNamedType,
    GraphQLNonNull,
    GraphQLObjectType,
    GraphQLOutputType,
    GraphQLSchema,
    ListValueNode,
    ObjectFieldNode,
    ObjectValueNode,
    OperationDefinitionNode,
    SelectionSetNode,
    ValueNode,
    VariableNode,
    get_named_type,
    is_leaf_type,
)

_Selections: TypeAlias = list[tuple[GraphQLNamedType, SelectionSetNode]]


class _Field(NamedTuple):
    parent: GraphQLNamedType
    node: FieldNode
    type: GraphQLOutputType


def fields_can_merge(schema: GraphQLSchema, document: DocumentNode, max_steps: int) -> bool:
    """For an otherwise valid document. Also false if finding out takes more than `max_steps`."""
    check = _MergeCheck(schema, document, max_steps)
    for definition in document.definitions:
        if isinstance(definition, OperationDefinitionNode):
            root = schema.get_root_type(definition.operation)
            assert root is not None
            selections: _Selections = [(root, definition.selection_set)]
            if not (check.same_shapes(selections) and check.same_calls(selections)):
                return False
    return check.steps_left >= 0


class _MergeCheck:
    def __init__(self, schema: GraphQLSchema, document: DocumentNode, max_steps: int) -> None:
        self.steps_left = max_steps
        self._schema = schema
        self._fragments = {
            each.name.value: each
            for each in document.definitions
            if isinstance(each, FragmentDefinitionNode)
        }
        self._checked: set[Hashable] = set()
        self._calls: dict[Hashable, int] = {}
        self._call_of: dict[int, int] = {}

    def same_shapes(self, selections: _Selections) -> bool:
        """Fields with one response name must give the same kind of JSON."""
        for group in self._groups("shapes", selections):
            # graphql-core lets `__typename` merge with any shape.
            types = {field.type for field in group if field.node.name.value != "__typename"}
            shapes = set(map(_shape, types))
            if len(shapes) > 1 or not self.same_shapes(_children(group)):
                return False
        return True

    def same_calls(self, selections: _Selections) -> bool:
        """Those that can apply to one object must also have the same name and arguments."""
        for group in self._groups("calls", selections):
            for fields in _by_object_type(group):
                if len(fields) > 1 and len({self._call(field.node) for field in fields}) > 1:
                    return False
                if not self.same_calls(_children(fields)):
                    return False
        return True

    def _groups(self, check: str, selections: _Selections) -> Iterable[list[_Field]]:
        """The fields by response name, or none if this check has already seen them."""
        if not selections or self.steps_left < 0:
            return ()
        key = check, frozenset(id(each) for _, each in selections)
        self.steps_left -= len(selections)
        if key in self._checked:
            return ()
        self._checked.add(key)
        groups: defaultdict[str, list[_Field]] = defaultdict(list)
        pending, spread = list(selections), set()
        while pending:
            parent, selection_set = pending.pop()
            self.steps_left -= len(selection_set.selections)
            for node in selection_set.selections:
                if isinstance(node, FieldNode):
                    field = self._schema.get_field(parent, node.name.value)  # type: ignore[arg-type]
                    assert field is not None
                    groups[(node.alias or node.name).value].append(_Field(parent, node, field.type))
                    continue
                fragment: Any = node
                if isinstance(node, FragmentSpreadNode):
                    if node.name.value in spread:
                        continue
                    spread.add(node.name.value)
                    fragment = self._fragments[node.name.value]
                condition = fragment.type_condition
                narrowed = self._schema.type_map[condition.name.value] if condition else parent
                pending.append((narrowed, fragment.selection_set))
        return groups.values()

    def _call(self, node: FieldNode) -> int:
        """A number that is equal for fields with the same name and arguments."""
        if id(node) not in self._call_of:
            call = node.name.value, _named_values(node.arguments or ())
            self._call_of[id(node)] = self._calls.setdefault(call, len(self._calls))
        return self._call_of[id(node)]


def _children(fields: list[_Field]) -> _Selections:
    return [
        (get_named_type(field.type), field.node.selection_set)
        for field in fields
        if field.node.selection_set
    ]


def _by_object_type(fields: list[_Field]) -> list[list[_Field]]:
    """A field of an interface can meet those of any object type."""
    groups: defaultdict[GraphQLNamedType | None, list[_Field]] = defaultdict(list)
    for field in fields:
        groups[field.parent if isinstance(field.parent, GraphQLObjectType) else None].append(field)
    abstract = groups.pop(None, [])
    return [group + abstract for group in groups.values()] or [abstract]


def _shape(kind: GraphQLOutputType) -> Hashable:
    if isinstance(kind, GraphQLList | GraphQLNonNull):
        return isinstance(kind, GraphQLList), _shape(kind.of_type)
    return kind if is_leaf_type(kind) else None


def _named_values(nodes: Sequence[ArgumentNode | ObjectFieldNode]) -> Hashable:
    return frozenset((node.name.value, _value(node.value)) for node in nodes)


def _value(node: ValueNode) -> Hashable:
    if isinstance(node, ObjectValueNode):
        return _named_values(node.fields)
    if isinstance(node, ListValueNode):
        return tuple(map(_value, node.values))
    value = node.name.value if isinstance(node, VariableNode) else getattr(node, "value", None)
    return node.kind, value

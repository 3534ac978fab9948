"""Reads scalar fields directly, where graphql-core and Strawberry would take a dozen calls."""

from collections.abc import Callable
from functools import cache, partial
from operator import attrgetter
from typing import Any, NamedTuple

from graphql import (
    GraphQLField,
    GraphQLList,
    GraphQLNonNull,
    GraphQLObjectType,
    GraphQLSchema,
    GraphQLString,
    get_named_type,
    get_nullable_type,
    is_leaf_type,
)
from graphql.execution.collect_fields import GroupedFieldSet
from strawberry.schema.schema_converter import GraphQLCoreConverter
from strawberry.types.field import StrawberryField


class Leaf(NamedTuple):
    """A field that holds a scalar, an enum or a list of them."""

    read: Callable[[Any], Any] | None
    """Gives its value from the parent alone. None if that takes arguments, context or a wait."""
    serialize: Callable[[Any], Any]
    is_nullable: bool
    is_slow: bool = False
    """It is computed or is a list, so that each read can take as long as the value is."""


class ObjectPlan:
    """The fields selected on one type, split into those to read directly and the others."""

    __slots__ = ("direct", "fields", "key_bytes", "others")

    def __init__(
        self, schema: GraphQLSchema, parent: GraphQLObjectType, fields: GroupedFieldSet
    ) -> None:
        self.fields = fields
        self.key_bytes = sum(len(key) + len('"":,') for key in fields)
        self.direct: list[tuple[str, Callable[[Any], Any], Callable[[Any], Any], bool]] = []
        self.others: GroupedFieldSet = {}
        leaves = leaves_of(schema)[parent.name]
        for key, details in fields.items():
            leaf = leaves.get(name := details[0].node.name.value)
            # The executor can pause between the others, and aliases can repeat a slow read.
            if leaf and leaf.read and (key == name or not leaf.is_slow):
                self.direct.append((key, leaf.read, leaf.serialize, leaf.is_nullable))
            else:
                self.others[key] = details[:1] if leaf else details


@cache
def leaves_of(schema: GraphQLSchema) -> dict[str, dict[str, Leaf]]:
    """By the name of an object type, and then of its field."""
    return {
        kind.name: {"__typename": Leaf(partial(_constant, kind.name), str, False)}
        | {name: leaf for name, field in kind.fields.items() if (leaf := _leaf(field))}
        for kind in schema.type_map.values()
        if isinstance(kind, GraphQLObjectType)
    }


def _leaf(field: GraphQLField) -> Leaf | None:
    if not is_leaf_type(named := get_named_type(field.type)):
        return None
    declared: StrawberryField | None = field.extensions.get(GraphQLCoreConverter.DEFINITION_BACKREF)
    read = None if field.args else _reader(field, declared)
    serialize = named.coerce_output_value
    is_slow = declared is not None and not declared.is_basic_field
    if isinstance(get_nullable_type(field.type), GraphQLList):
        read = read if named is GraphQLString else None
        serialize, is_slow = partial(_each, serialize), True
    return Leaf(read, serialize, not isinstance(field.type, GraphQLNonNull), is_slow)


def _reader(field: GraphQLField, declared: StrawberryField | None) -> Callable[[Any], Any] | None:
    if declared is None:
        # Introspection's own fields, whose resolvers ignore their `info`.
        resolve = field.resolve
        return resolve and (lambda source: resolve(source, None))
    if declared.is_basic_field:
        return attrgetter(declared.python_name)
    resolver = declared.base_resolver
    if resolver is None or declared.extensions or resolver.is_async:
        return None
    return resolver if list(resolver.signature.parameters) == ["self"] else None


def _constant(value: str, _source: object) -> str:
    return value


def _each(serialize: Callable[[Any], Any], values: list[Any]) -> list[Any]:
    return list(map(serialize, values))

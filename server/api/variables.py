"""Bounds an operation's variables, and checks that their strings are valid Unicode."""

import json
import re
from collections.abc import Iterable
from dataclasses import astuple, dataclass

from graphql import (
    ArgumentNode,
    GraphQLInputObjectType,
    GraphQLList,
    GraphQLType,
    ListValueNode,
    ObjectValueNode,
    VariableNode,
    get_nullable_type,
)

from engine.core.errors import BadInput, LimitExceeded
from engine.core.limits import check_length

VALUES_PER_ITEM = 1000
"""Times the longest allowed list, this bounds the values in one request."""
SMALL_VALUES = 1000

_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(slots=True)
class ValueSize:
    """What a variable holds. Strawberry and the engine go through it again at each use."""

    values: int = 0
    objects: int = 0
    characters: int = 0


def are_small(variables: object) -> bool:
    """Whether checking and coercing them takes only a few milliseconds."""
    pending, left = [variables], SMALL_VALUES
    while pending:
        value = pending.pop()
        if isinstance(value, dict | list):
            if (left := left - len(value)) < 0:
                return False
            pending += value.values() if isinstance(value, dict) else value
    return True


def check_variables(
    declared: list[tuple[str, GraphQLType]], variables: dict[str, object], longest_list: int
) -> dict[str, ValueSize]:
    """Runs before coercion, which is slow on long lists and accepts lone surrogates."""
    sizes: dict[str, ValueSize] = {}
    left = longest_list * VALUES_PER_ITEM
    for name, kind in declared:
        if name not in variables:
            continue
        size = _measure(f"${name}", kind, variables[name], longest_list, left)
        if (left := left - size.values) < 0:
            raise LimitExceeded(f"variables: more than {longest_list * VALUES_PER_ITEM} values")
        # Operations can declare one name with different types.
        other = sizes.get(name, size)
        sizes[name] = size if other is size else ValueSize(*map(max, astuple(size), astuple(other)))
    return sizes


def _measure(path: str, kind: GraphQLType, value: object, longest: int, most: int) -> ValueSize:
    size, pending = ValueSize(), [(path, kind, value)]
    while pending and size.values <= most:
        path, kind, value = pending.pop()
        size.values += 1
        kind = get_nullable_type(kind)  # type: ignore[call-overload]
        if isinstance(kind, GraphQLList) and isinstance(value, list):
            check_length(path, value, longest)
            pending += [(f"{path}[{n}]", kind.of_type, item) for n, item in enumerate(value)]
        elif isinstance(kind, GraphQLList):
            pending.append((path, kind.of_type, value))
        elif isinstance(kind, GraphQLInputObjectType) and isinstance(value, dict):
            check_length(path, value)
            size.objects += 1
            given = kind.fields.keys() & value.keys()
            pending += [(f"{path}.{name}", kind.fields[name].type, value[name]) for name in given]
        elif isinstance(value, str | dict | list):
            size.characters += len(_checked_text(path, value))
    return size


def variables_in(arguments: Iterable[ArgumentNode]) -> list[str]:
    """The name of a variable for each time that it is used."""
    names, pending = [], [argument.value for argument in arguments]
    while pending:
        value = pending.pop()
        if isinstance(value, VariableNode):
            names.append(value.name.value)
        elif isinstance(value, ObjectValueNode):
            pending += [field.value for field in value.fields]
        elif isinstance(value, ListValueNode):
            pending += value.values
    return names


def _checked_text(path: str, value: object) -> str:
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
    return text

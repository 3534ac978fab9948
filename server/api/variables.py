"""Bounds an operation's variables, and checks that their strings are valid Unicode."""

import json
import re

from graphql import (
    GraphQLInputObjectType,
    GraphQLList,
    GraphQLType,
    get_nullable_type,
)

from engine.core.errors import BadInput, LimitExceeded
from engine.core.limits import check_length

VALUES_PER_ITEM = 1000
"""Times the longest allowed list, this bounds the values in one request."""

_SURROGATE = re.compile("[\ud800-\udfff]")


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

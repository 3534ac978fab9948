"""A request that either client can send, and the operations that make one."""

import inspect
import re
import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Generic, Self, TypeVar

from reverie._calls.older_servers import lacks_a_field, without_later_fields
from reverie._calls.shapes import Shape, counted
from reverie._conversion import camel_keys
from reverie.errors import ReverieError

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])

SCOPE = {"scope": "[String!]!"}
SPAN = SCOPE | {"reach": "Reach"}
PAGED = {"first": "Int", "after": "String", "last": "Int", "before": "String"}


@dataclass(frozen=True)
class Call(Generic[T]):
    """A GraphQL request, with the function that turns its data into a result."""

    document: str
    variables: Mapping[str, Any]
    read: Callable[[dict[str, Any]], T]
    repeatable: bool = True
    """Whether it may be sent again when it is not known to have failed."""
    may_ask_for_less: bool = False

    def for_older_server(self, error: ReverieError) -> Self | None:
        """What to send instead, if the error is that the server lacks a field."""
        if not (self.may_ask_for_less and lacks_a_field(error)):
            return None
        return replace(self, document=without_later_fields(self.document), may_ask_for_less=False)


class Operation(Generic[T]):
    """One root field, with the GraphQL type of each of its arguments."""

    def __init__(self, kind: str, field: str, shape: Shape[T], /, **types: str) -> None:
        self._kind, self._field, self._shape = kind, field, shape
        self.types = types

    def __call__(
        self, *, repeatable: bool = False, total_count: bool = False, **arguments: Any
    ) -> Call[T]:
        """A query is always repeatable, and a mutation only where its caller says so."""
        variables = given(**arguments)
        return Call(
            self.document(variables, total_count),
            variables,
            lambda data: self._shape.read(data[self._field]),
            repeatable=repeatable or self._kind == "query",
            may_ask_for_less=True,
        )

    def document(self, variables: Mapping[str, Any], total_count: bool = False) -> str:
        selection = counted(self._shape.selection, total_count)
        declared, field = field_of(self._field, selection, self.types, variables)
        return f"{self._kind} {self._field}({declared}) {{ {field} }}"


def field_of(
    name: str, selection: str, types: Mapping[str, str], variables: Mapping[str, Any]
) -> tuple[str, str]:
    """The declarations of a field's variables, and the field.

    An argument that is not given is not named, for an older server may not have it.
    """
    used = {key: t for key, t in types.items() if key in variables or t.endswith("!")}
    declared = ", ".join(f"${key}: {each}" for key, each in used.items())
    passed = ", ".join(f"{key}: ${key}" for key in used)
    return declared, f"{name}({passed}) {selection}"


def given(**fields: Any) -> dict[str, Any]:
    """Those that are not None, under their GraphQL names."""
    return camel_keys({name: value for name, value in fields.items() if value is not None})


def new_idempotency_key() -> str:
    return secrets.token_urlsafe(16)


def as_method(method: F, describe: Callable[..., object]) -> F:
    """Give a method the name, text and parameters that `help` should show for it."""
    owner = inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)
    parameters = [owner, *inspect.signature(describe).parameters.values()]
    method.__name__ = method.__qualname__ = describe.__name__
    method.__doc__ = describe.__doc__
    vars(method)["__signature__"] = inspect.Signature(parameters)
    return method


def execute(document: str, variables: Mapping[str, Any] | None = None) -> Call[dict[str, Any]]:
    """Run any query or mutation, and return its `data`."""
    is_query = re.search(r"\bmutation\b", document) is None
    return Call(document, variables or {}, dict, repeatable=is_query)

"""From a model's annotations to its GraphQL selection, and from the answer back to the model."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import is_dataclass
from datetime import datetime
from functools import cache
from types import UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

from reverie import models
from reverie.errors import BadInput
from reverie.models import Page, Record

T = TypeVar("T")

_RECORDS = {
    cls.__name__: cls
    for cls in vars(models).values()
    if isinstance(cls, type) and Record in cls.__bases__
}


def camel(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.capitalize() for word in rest)


def camel_keys(fields: Mapping[str, Any]) -> dict[str, Any]:
    if not isinstance(fields, Mapping):
        raise BadInput(f"expected a dict of fields, got a value of type {type(fields).__name__}")
    return {camel(name): value for name, value in fields.items()}


def listed(given: Iterable[Any]) -> list[Any]:
    """As in GraphQL, one value is a list of one, and not of its characters or keys."""
    return [given] if isinstance(given, str | Mapping) else list(given)


def selection(cls: type, omit: Collection[str] = ()) -> str:
    """Fields with a name in `omit` are left out at every depth."""
    if cls is not Record:
        fields = (_field(n, hint, omit) for n, hint in _hints(cls).items() if n not in omit)
        return f"{{ {' '.join(fields)} }}"
    # Two types may not answer under one name with different types, so theirs get a prefix.
    common = _hints(Record)
    fragments = [
        f"... on {title} {{ "
        + " ".join(
            f"{title}_{camel(name)}: {_field(name, hint, omit)}"
            for name, hint in _hints(record).items()
            if name not in common and name not in omit
        )
        + " }"
        for title, record in _RECORDS.items()
    ]
    shared = " ".join(map(camel, common))
    return f"{{ __typename ... on ScopedRecord {{ {shared} }} {' '.join(fragments)} }}"


def page_selection(cls: type) -> str:
    cursor = "changesCursor" if issubclass(cls, Record) else ""
    place = "pageInfo { hasNextPage endCursor hasPreviousPage startCursor }"
    return f"{{ nodes {selection(cls)} {place} {cursor} }}"


def read(cls: type[T], data: Mapping[str, Any]) -> T:
    chosen: Any = cls
    if cls is Record:
        title = data["__typename"]
        chosen = _RECORDS.get(title, Record)
        data = {name.removeprefix(f"{title}_"): value for name, value in data.items()}
    # A field that was not asked for keeps its default.
    fields = ((name, camel(name), hint) for name, hint in _hints(chosen).items())
    model: T = chosen(**{name: _value(h, data[key]) for name, key, h in fields if key in data})
    return model


def read_page(cls: type[T], data: Mapping[str, Any]) -> Page[T]:
    place = data["pageInfo"]
    return Page(
        nodes=[read(cls, node) for node in data["nodes"]],
        next_cursor=place["endCursor"] if place["hasNextPage"] else None,
        changes_cursor=data.get("changesCursor"),
        previous_cursor=place["startCursor"] if place["hasPreviousPage"] else None,
        total_count=data.get("totalCount"),
    )


@cache
def _hints(cls: type) -> dict[str, Any]:
    """Each field's type, with `list` and `None` taken off."""
    return {name: _bare(hint) for name, hint in get_type_hints(cls).items()}


def _bare(hint: Any) -> Any:
    return _bare(get_args(hint)[0]) if get_origin(hint) in (list, UnionType) else hint


def _field(name: str, hint: Any, omit: Collection[str]) -> str:
    is_model = isinstance(hint, type) and is_dataclass(hint)
    return f"{camel(name)} {selection(hint, omit)}" if is_model else camel(name)


def _value(hint: Any, value: Any) -> Any:
    if value is None:
        return None
    if hint is datetime:
        return datetime.fromisoformat(value)
    if isinstance(hint, type) and is_dataclass(hint):
        return [read(hint, v) for v in value] if isinstance(value, list) else read(hint, value)
    return value

"""The forms that a field's value takes: what to select for each, and how to read it."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from operator import itemgetter
from typing import Any, Generic, TypeVar

from reverie._conversion import page_selection, read, read_page, selection
from reverie.models import Page

T = TypeVar("T")


@dataclass(frozen=True)
class Shape(Generic[T]):
    """A selection set, with the function that reads its answer."""

    selection: str
    read: Callable[[Any], T]


COUNT: Shape[int] = Shape("{ count }", itemgetter("count"))


def one(cls: type[T], omit: Collection[str] = ()) -> Shape[T]:
    return Shape(selection(cls, omit), partial(read, cls))


def maybe(cls: type[T]) -> Shape[T | None]:
    return Shape(selection(cls), lambda data: None if data is None else read(cls, data))


def many(cls: type[T]) -> Shape[list[T]]:
    return Shape(selection(cls), lambda data: [read(cls, each) for each in data])


def page(cls: type[T]) -> Shape[Page[T]]:
    return Shape(page_selection(cls), partial(read_page, cls))


def counted(page_fields: str, total_count: bool) -> str:
    """Only on request, since counting reads all that match."""
    return page_fields.replace("{", "{ totalCount", 1) if total_count else page_fields


def inside(field: str, shape: Shape[T]) -> Shape[T]:
    return Shape(f"{{ {field} {shape.selection} }}", lambda data: shape.read(data[field]))

"""The arguments that every connection takes."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

import strawberry
from strawberry.annotation import StrawberryAnnotation
from strawberry.extensions import FieldExtension
from strawberry.types.arguments import StrawberryArgument
from strawberry.types.field import StrawberryField

from engine.core.limits import Limits, check_range

DEFAULT_PAGE = 20


@dataclass(frozen=True, slots=True)
class Paging:
    """Which page of a list a caller asked for."""

    first: int | None
    after: str | None
    last: int | None
    before: str | None

    @property
    def is_backward(self) -> bool:
        """`last` wins, since `first` has a default and clients keep it when they turn back."""
        return self.last is not None

    def size(self, limits: Limits) -> int:
        name, size = ("last", self.last) if self.is_backward else ("first", self.first)
        size = DEFAULT_PAGE if size is None else size
        check_range(name, size, 0, limits.max_page)
        return size


def paged(description: str) -> Callable[[Callable[..., Any]], Any]:
    """Like `resolver`, for a function that takes `paging`, which stands for the four arguments."""
    return lambda function: strawberry.field(
        function, description=description, extensions=[_PagingArguments()]
    )


class _PagingArguments(FieldExtension):
    def apply(self, field: StrawberryField) -> None:
        # Each type that inherits the field applies this again.
        if any(each.python_name == "paging" for each in field.arguments):
            field.arguments = [
                *(each for each in field.arguments if each.python_name != "paging"),
                _argument("first", int, DEFAULT_PAGE),
                _argument("after", str),
                _argument("last", int),
                _argument("before", str),
            ]

    async def resolve_async(
        self, next_: Callable[..., Awaitable[Any]], source: Any, info: Any, **arguments: Any
    ) -> Any:
        paging = Paging(*(arguments.pop(name) for name in ("first", "after", "last", "before")))
        return await next_(source, info, paging=paging, **arguments)


def _argument(name: str, kind: type, default: object = None) -> StrawberryArgument:
    return StrawberryArgument(name, None, StrawberryAnnotation(kind | None), default=default)

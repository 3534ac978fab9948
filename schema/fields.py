"""Helpers that declare fields, and copy values between engine objects and GraphQL types."""

from collections.abc import Callable
from dataclasses import fields
from functools import cache
from typing import Any, TypeVar

import strawberry

T = TypeVar("T")


def described(description: str) -> Any:
    return strawberry.field(description=description)


def resolver(description: str) -> Callable[[Callable[..., Any]], Any]:
    """`strawberry.field` as a decorator, with a type that strict checking accepts."""
    return lambda function: strawberry.field(function, description=description)


def subscription(description: str) -> Callable[[Callable[..., Any]], Any]:
    return lambda function: strawberry.subscription(function, description=description)


def optional(description: str, name: str | None = None) -> Any:
    """An input field that may be left out, which is not the same as null."""
    return strawberry.field(description=description, name=name, default=strawberry.UNSET)


def provided_fields(value: object) -> dict[str, Any]:
    """The fields of an input that the caller gave, explicit nulls included."""
    return {name: each for name, each in vars(value).items() if each is not strawberry.UNSET}


def from_attributes(cls: Callable[..., T], source: object, **others: object) -> T:
    """Build `cls` from the same-named attributes of `source`, and from `others`.

    mypy cannot check this: renaming an attribute in the engine breaks the field of that name.
    """
    copied = {name: getattr(source, name) for name in _init_fields(cls) if name not in others}
    return cls(**copied, **others)


@cache
def _init_fields(cls: Any) -> list[str]:
    return [field.name for field in fields(cls) if field.init]

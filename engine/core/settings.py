"""Declaring settings as dataclass fields."""

from dataclasses import field, fields
from typing import Any, TypeVar

T = TypeVar("T")


def setting(default: T, description: str) -> T:
    """Declare a dataclass field that `reverie serve` offers as a flag and a REVERIE_* variable."""
    return field(default=default, metadata={"description": description})


def check_all_positive(settings: Any) -> None:
    for each in fields(settings):
        if not getattr(settings, each.name) > 0:
            raise ValueError(f"{each.name.replace('_', '-')} must be above 0")

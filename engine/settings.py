from dataclasses import field
from typing import TypeVar

T = TypeVar("T")


def setting(default: T, description: str) -> T:
    """Declare a dataclass field that `reverie serve` offers as a flag and a REVERIE_* variable."""
    return field(default=default, metadata={"description": description})

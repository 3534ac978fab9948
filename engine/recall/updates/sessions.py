"""A session often repeats a value, so the update model's reading is spread over sessions."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

from engine.recall.updates.reading import Reading

T = TypeVar("T")

REPEAT_DISCOUNT = 0.6


def session_of(reading: Reading) -> Hashable:
    return reading.memory.session or reading.memory.start.date()


def spread(chances: Iterable[tuple[float, T]], group: Callable[[T], Hashable]) -> list[T]:
    """The likeliest first, where each counts for less than the one before it in its group."""
    taken = Counter[Hashable]()
    worths: list[tuple[float, T]] = []
    for chance, each in sorted(chances, key=lambda pair: -pair[0]):
        key = group(each)
        worths.append((chance * REPEAT_DISCOUNT ** taken[key], each))
        taken[key] += 1
    return [each for _, each in sorted(worths, key=lambda pair: -pair[0])]

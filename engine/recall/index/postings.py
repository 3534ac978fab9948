"""The inverted index, in sorted segments that take writes without a rebuild."""

from array import array
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Rows: TypeAlias = NDArray[np.int32]

UNSORTED_ENTRIES = 2**14
# Bounds the pause that one merge causes.
LARGEST_SEGMENT = 2**19

NO_ROWS: Rows = np.empty(0, np.int32)


class Segment(NamedTuple):
    """Pairs of key and row, sorted by key for binary search."""

    keys: NDArray[np.int64]
    rows: Rows

    @staticmethod
    def sorted(keys: NDArray[np.int64], rows: Rows) -> "Segment":
        order = keys.argsort(kind="stable")
        return Segment(keys[order], rows[order])


class Postings:
    """Maps each key to the rows that have it. Writes are buffered, then merged into segments."""

    def __init__(self) -> None:
        self._segments: list[Segment] = []
        self._keys, self._rows = array("q"), array("i")

    @property
    def bytes(self) -> int:
        return 12 * len(self._keys) + sum(12 * len(each.keys) + 400 for each in self._segments)

    def add(self, row: int, keys: Sequence[int]) -> None:
        """Rows must be added in ascending order. A key given twice is found twice."""
        self._keys.extend(keys)
        self._rows.extend([row] * len(keys))
        if len(self._keys) >= UNSORTED_ENTRIES:
            self._flush()

    def find(self, keys: Sequence[int]) -> list[Rows]:
        """For each key, its rows in ascending order."""
        self._flush()
        sought = np.array(keys, np.int64)
        parts: list[list[Rows]] = [[] for _ in keys]
        for segment in self._segments:
            starts = segment.keys.searchsorted(sought).tolist()
            ends = segment.keys.searchsorted(sought, "right").tolist()
            for found, start, end in zip(parts, starts, ends, strict=True):
                if start < end:
                    found.append(segment.rows[start:end])
        return [np.concatenate(found) if found else NO_ROWS for found in parts]

    def renumber(self, new_rows: Rows) -> None:
        """Give row n the number `new_rows[n]`, or drop it where that is -1."""
        self._flush()
        for position, segment in enumerate(self._segments):
            rows = new_rows[segment.rows]
            self._segments[position] = Segment(segment.keys[rows >= 0], rows[rows >= 0])
        self._segments = [segment for segment in self._segments if len(segment.keys)]

    def _flush(self) -> None:
        if not self._keys:
            return
        newest = Segment.sorted(np.array(self._keys, np.int64), np.array(self._rows, np.int32))
        self._keys, self._rows = array("q"), array("i")
        while self._segments:
            size, before = len(newest.keys), self._segments[-1]
            if len(before.keys) > 2 * size or len(before.keys) + size > LARGEST_SEGMENT:
                break
            self._segments.pop()
            newest = Segment.sorted(
                np.concatenate([before.keys, newest.keys]),
                np.concatenate([before.rows, newest.rows]),
            )
        self._segments.append(newest)

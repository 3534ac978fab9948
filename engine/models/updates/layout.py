"""Lays out the update model's input: rows of a question and one text, or of a question and two."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

CLS, SEP = 1, 2
MAX_TEXT_TOKENS = 72
QUESTION, EARLIER, LAST = 0, 4, 8
"""A token's type is one of these, plus 1 and 2 for the other parts of its row that have it too."""

_APART = [*range(1, 21), 22, 25, 28, 32, 37, 43, 50, 60, 75, 100, 127]
DISTANCES = np.array([*(-each for each in reversed(_APART)), 0, *_APART])
"""Those that attention tells apart. The base knows each one, which costs more and adds little."""


class Tokens(NamedTuple):
    """A text's tokens, and their spellings without case or space."""

    ids: Sequence[int]
    spellings: Sequence[str]

    @staticmethod
    def of(ids: Sequence[int], pieces: Sequence[str]) -> "Tokens":
        spellings = [piece.lstrip("▁").lower() for piece in pieces[:MAX_TEXT_TOKENS]]
        return Tokens([*ids[:MAX_TEXT_TOKENS], SEP], [*spellings, ""])


Row = Sequence[Tokens]


@dataclass(frozen=True)
class UpdateInput:
    """Rows that are padded to one length. None of them sees another."""

    ids: NDArray[np.int64]
    types: NDArray[np.int64]
    mask: NDArray[np.float32]
    """Added to the attention that each token gets."""
    distances: NDArray[np.int64]
    """For each two positions, a place in `DISTANCES`."""
    pooling: NDArray[np.float32]
    """Each token's weight in the mean of all before the last text, and in that text's."""


def length_of(row: Row) -> int:
    return 1 + sum(len(part.ids) for part in row)


def lay_out(rows: Sequence[Row], length: int = 0) -> UpdateInput:
    length = max(length, *map(length_of, rows))
    ids, types = np.zeros((2, len(rows), length), np.int64)
    pooling = np.zeros((len(rows), 2, length), np.float32)
    for number, row in enumerate(rows):
        end = length_of(row)
        start = end - len(row[-1].ids)
        ids[number, :end] = [CLS, *(each for part in row for each in part.ids)]
        types[number, 1:end] = _types(row)
        pooling[number, 0, :start] = 1 / start
        pooling[number, 1, start:end] = 1 / (end - start)
    mask = np.where(pooling.any(axis=1), 0, -1e4).astype(np.float32)[:, None, None]
    apart = np.subtract.outer(np.arange(length), np.arange(length))
    distances = len(_APART) + np.sign(apart) * (1 + np.searchsorted(_APART[:-1], abs(apart)))
    return UpdateInput(ids, types, mask, distances, pooling)


def _types(row: Row) -> list[int]:
    parts = {QUESTION: row[0], EARLIER: row[1] if len(row) == 3 else Tokens([], []), LAST: row[-1]}
    known = {kind: set(part.spellings) - {""} for kind, part in parts.items()}
    types = []
    for kind, part in parts.items():
        first, second = (spellings for other, spellings in known.items() if other != kind)
        types += [kind + (each in first) + 2 * (each in second) for each in part.spellings]
    return types

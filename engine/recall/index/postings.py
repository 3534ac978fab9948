"""The inverted index, in sorted blocks that take writes without a rebuild."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Rows: TypeAlias = NDArray[np.signedinteger[Any]]

# So that a row's number within its block takes two bytes.
BLOCK_ROWS = 2**16

NO_ROWS: Rows = np.empty(0, np.intp)


@dataclass(frozen=True, slots=True)
class Block:
    """The postings of `size` adjacent rows. Those of `keys[n]` begin at `rows[starts[n]]`."""

    size: int
    keys: NDArray[np.uint32]
    starts: NDArray[np.uint32]
    rows: NDArray[np.unsignedinteger[Any]]
    first_row: int = 0
    """What `rows` count from."""

    @staticmethod
    def row_type(size: int) -> type[np.unsignedinteger[Any]]:
        return np.uint16 if size <= 2**16 else np.uint32

    @staticmethod
    def of(keys: NDArray[np.uint32], rows: NDArray[np.integer[Any]], size: int) -> "Block":
        """From pairs in any order. A pair given twice is found twice."""
        pairs = np.empty((len(keys), 2), "<u4")
        pairs[:, 0], pairs[:, 1] = rows, keys
        pairs.view("<u8").sort(axis=0)
        edges = np.ones(len(keys) + 1, np.bool_)
        np.not_equal(pairs[1:, 1], pairs[:-1, 1], out=edges[1:-1])
        starts = edges.nonzero()[0]
        rows_type = Block.row_type(size)
        return Block(
            size, pairs[starts[:-1], 1], starts.astype(np.uint32), pairs[:, 0].astype(rows_type)
        )

    @staticmethod
    def join(blocks: Sequence["Block"]) -> "Block":
        if len(blocks) == 1:
            return blocks[0]
        first = blocks[0].first_row
        keys = np.concatenate([block._each_key() for block in blocks])
        rows = np.concatenate([block.rows + np.uint32(block.first_row - first) for block in blocks])
        return replace(Block.of(keys, rows, sum(block.size for block in blocks)), first_row=first)

    @property
    def bytes(self) -> int:
        return self.keys.nbytes + self.starts.nbytes + self.rows.nbytes + 500

    def select(self, keep: NDArray[np.bool_]) -> "Block":
        """Without the other rows, and numbered from 0."""
        kept, numbers = keep.take(self.rows), keep.cumsum() - 1
        return Block.of(self._each_key()[kept], numbers.take(self.rows[kept]), int(keep.sum()))

    def ranges(self, sought: NDArray[np.uint32]) -> tuple[Rows, Rows]:
        """Where each key's rows begin and end."""
        at = self.keys.searchsorted(sought)
        after = at + (self.keys.take(at, mode="clip") == sought)
        return self.starts.take(at).astype(np.intp), self.starts.take(after).astype(np.intp)

    def _each_key(self) -> NDArray[np.uint32]:
        return self.keys.repeat(self.starts[1:] - self.starts[:-1])


class Postings:
    """Maps each key to the rows that have it."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []

    @property
    def bytes(self) -> int:
        return sum(block.bytes for block in self.blocks)

    def append(self, block: Block) -> None:
        if block.size:
            end = self.blocks[-1].first_row + self.blocks[-1].size if self.blocks else 0
            self.blocks.append(replace(block, first_row=end))

    def find(self, keys: Sequence[int]) -> list[Rows]:
        """For each key, its rows in ascending order."""
        sought = np.array(keys, np.uint32)
        parts: list[list[Rows]] = [[] for _ in keys]
        for block in self.blocks if keys else ():
            begins, ends = block.ranges(sought)
            first = np.intp(block.first_row)
            for found, begin, end in zip(parts, begins.tolist(), ends.tolist(), strict=True):
                if begin < end:
                    found.append(block.rows[begin:end] + first)
        return [np.concatenate(found) if found else NO_ROWS for found in parts]

    def find_any(self, keys: Sequence[int]) -> Rows:
        """The rows of all the keys, in no order. For many rare keys this is the faster."""
        sought, parts = np.sort(np.array(keys, np.uint32)), [NO_ROWS]
        for block in self.blocks:
            begins, ends = block.ranges(sought)
            if (counts := ends - begins).any():
                positions = ranges_of(begins, counts)
                parts.append(block.rows.take(positions) + np.intp(block.first_row))
        return np.concatenate(parts)

    @property
    def rows_to_merge(self) -> int:
        return sum(block.size for run in self._runs() if len(run) > 1 for block in run)

    def merge(self) -> None:
        """Changes no result, so it may run on another thread than the readers."""
        self.blocks = [Block.join(run) for run in self._runs()]

    def _runs(self) -> list[list[Block]]:
        """Joined, each is full or over twice the size of the next, so that there are few."""
        runs: list[list[Block]] = []
        for block in self.blocks:
            run, end = [block], block.first_row + block.size
            while runs and end - (start := runs[-1][0].first_row) <= BLOCK_ROWS:
                if run[0].first_row - start > 2 * (end - run[0].first_row):
                    break
                run = runs.pop() + run
            runs.append(run)
        return runs


def ranges_of(begins: Rows, counts: Rows) -> Rows:
    """`counts[0]` numbers from `begins[0]`, then `counts[1]` from `begins[1]`, and so on."""
    numbers: Rows = (begins - counts.cumsum() + counts).repeat(counts) + np.arange(counts.sum())
    return numbers

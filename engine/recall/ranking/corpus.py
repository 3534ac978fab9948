"""The rows that one recall searches: one or more indexes, concatenated and filtered."""

import os
from bisect import bisect_right
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from functools import partial
from itertools import accumulate, pairwise
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from engine.language.terms import Analyzer
from engine.memories import MemoryFilter
from engine.models.embedder import Floats
from engine.recall.index import posting_keys
from engine.recall.index.columns import NONE, Columns, milliseconds
from engine.recall.index.postings import Rows
from engine.recall.index.scope_index import ScopeIndex

LARGE = 30_000
"""From this many rows on, a search is worth the cost of handing work to another thread."""

_SCANNED = 2**16
_SCANS = ThreadPoolExecutor(min(os.cpu_count() or 1, 4), "vector-scan")


class Corpus:
    """A filtered view of some indexes, valid only while they do not change.

    Like `Columns`, its arrays end in a blank row.
    """

    def __init__(
        self,
        indexes: Sequence[ScopeIndex],
        memory_filter: MemoryFilter,
        now: datetime,
        only: Collection[str] | None = None,
        above: int = 0,
    ) -> None:
        """The first `above` indexes are of scopes above the one that is asked."""
        self.first_own_row = sum(index.size + 1 for index in indexes[:above] if index.size)
        self._indexes = [index for index in indexes if index.size] or [ScopeIndex(0)]
        self._starts = [0, *accumulate(index.size + 1 for index in self._indexes)]
        self.size = self._starts.pop()
        self.threads = sum(len(index.threads) for index in self._indexes)
        self.columns = cast("Columns", _JoinedColumns(self._indexes, self._starts))
        self.existing, self.allowed = self.columns.alive.copy(), self.columns.alive.copy()
        self._apply_validity(memory_filter, now)
        self._apply_filter(memory_filter)
        if only is not None:
            self.allowed &= self._marking(lambda index: index.rows_of(only))
        self.count = int(np.count_nonzero(self.allowed))
        self._allows_all = self.count == self.size - len(self._indexes)

    def disallow(self, rows: Rows) -> None:
        """For those that turn out to fail the filter. `count` still has them."""
        self.allowed[rows] = self._allows_all = False

    def find(self, keys: Sequence[int | dict[Analyzer, int]]) -> list[Rows]:
        """For each key, the allowed rows that have it, in order and once per occurrence.

        A word's key depends on the analyzer of the index.
        """
        found = [
            index.postings.find(
                [key.get(index.analyzer, 0) if isinstance(key, dict) else key for key in keys]
            )
            for index in self._indexes
        ]
        joined = found[0]
        if len(found) > 1:
            joined = [
                np.concatenate([rows + at for rows, at in zip(parts, self._starts, strict=True)])
                for parts in zip(*found, strict=True)
            ]
        return joined if self._allows_all else [rows[self.allowed.take(rows)] for rows in joined]

    def having_any(self, keys: Sequence[int]) -> NDArray[np.bool_]:
        return self._marking(lambda index: index.postings.find_any(keys)) & self.allowed

    def start_cosines(self, queries: Sequence[Floats]) -> Callable[[], Floats]:
        """Gives what returns them, a row for each query. A large scan runs meanwhile."""
        cosines = np.zeros((len(queries), self.size), np.float32)
        scans = [
            partial(index.cosines, queries, row, cosines[:, start + row : start + end])
            for index, start in zip(self._indexes, self._starts, strict=True)
            # An index built before the model loaded has no vectors.
            if queries and index.dimensions == len(queries[0])
            for row, end in pairwise([*range(0, index.size, _SCANNED), index.size])
        ]
        ends: Sequence[Callable[[], None]] = scans
        if self.size >= LARGE:
            ends = [_SCANS.submit(scan).result for scan in scans]

        def finish() -> Floats:
            for end in ends:
                end()
            return cosines

        return finish

    def thread_lengths(self) -> Floats:
        """The length of the allowed rows in no thread, and then of those in each."""
        columns = self.columns
        if few_allowed := self.count < self.size // 2:
            rows = np.flatnonzero(self.allowed)
        else:
            rows = np.flatnonzero(self.allowed != (columns.thread != NONE))
        threads = columns.thread.take(rows) + 1
        sums = np.bincount(threads, columns.length.take(rows), self.threads + 1).astype(np.float32)
        if not few_allowed:
            whole = np.concatenate([index.threads.lengths for index in self._indexes])
            np.subtract(whole, sums[1:], out=sums[1:])
        return sums

    def vectors(self, sorted_rows: Rows) -> Floats:
        """Of unit length, or zeros for a row that has none."""
        width = max(index.dimensions for index in self._indexes)
        vectors = np.zeros((len(sorted_rows), width), np.float32)
        for index, start in zip(self._indexes, self._starts, strict=True):
            if index.dimensions == width:
                first, last = sorted_rows.searchsorted([start, start + index.size])
                vectors[first:last] = index.vectors.take(sorted_rows[first:last] - start, axis=0)
        vectors *= self.columns.scale.take(sorted_rows)[:, None]
        return vectors

    def values(self, column: str, rows: Rows) -> NDArray[Any]:
        """For a few rows of a wide column, which this does not join."""
        whole = [getattr(index.columns, column) for index in self._indexes]
        values: NDArray[Any] = whole[0].take(rows, axis=0, mode="clip")
        if len(whole) > 1:
            parts = np.searchsorted(self._starts, rows, "right") - 1
            for part in set(parts.tolist()) - {0}:
                these = parts == part
                values[these] = whole[part].take(rows[these] - self._starts[part], axis=0)
        return values

    def memory_ids(self, rows: Rows) -> list[str]:
        return list(map(bytes.decode, self.values("id", rows).tolist()))

    def latest(self, sorted_rows: Rows, count: int) -> Rows:
        """The last `count` by scope and then by time, in whatever order they were indexed."""
        if len(sorted_rows) <= count:
            return sorted_rows
        part = bisect_right(self._starts, sorted_rows[-count]) - 1
        index, start = self._indexes[part], self._starts[part]
        first, last = sorted_rows.searchsorted([start, start + index.size])
        rows, later_scopes = sorted_rows[first:last] - start, sorted_rows[last:]
        count -= len(later_scopes)
        occurred = index.columns.occurred.take(rows)
        rows = rows[occurred >= np.partition(occurred, -count)[-count]]
        rows = rows[index.columns.sort_key.take(rows).argsort(kind="stable")[-count:]]
        return np.concatenate([rows + start, later_scopes])

    def around(self, rows: Rows, radius: int) -> Rows:
        """A window for each row: `radius` messages before it, itself, and `radius` after it."""
        windows = np.empty((len(rows), 2 * radius + 1), np.intp)
        windows[:, radius] = rows
        for step in range(radius):
            windows[:, radius - step - 1] = self.columns.previous.take(windows[:, radius - step])
            windows[:, radius + step + 1] = self.columns.next.take(windows[:, radius + step])
        windows[~self.allowed.take(windows)] = NONE
        return windows

    def _marking(self, rows_of: Callable[[ScopeIndex], Rows]) -> NDArray[np.bool_]:
        marked = np.zeros(self.size, np.bool_)
        for index, start in zip(self._indexes, self._starts, strict=True):
            marked[start:][rows_of(index)] = True
        return marked

    def _apply_validity(self, memory_filter: MemoryFilter, now: datetime) -> None:
        present, moment = milliseconds(now), milliseconds(memory_filter.valid_at or now)
        for index, start in zip(self._indexes, self._starts, strict=True):
            if len(rows := index.temporary_rows()):
                columns = index.columns
                is_allowed = self.existing[start:][rows] = columns.expires.take(rows) > present
                if not memory_filter.any_validity:
                    is_allowed &= columns.valid_from.take(rows) <= moment
                    is_allowed &= moment < columns.valid_to.take(rows)
                self.allowed[start:][rows] = is_allowed

    def _apply_filter(self, memory_filter: MemoryFilter) -> None:
        if memory_filter.since is not None:
            self.allowed &= self.columns.occurred >= milliseconds(memory_filter.since)
        if memory_filter.until is not None:
            self.allowed &= self.columns.occurred < milliseconds(memory_filter.until)
        choices: list[tuple[str, Sequence[str] | None]] = [
            ("kind", memory_filter.kinds),
            ("key", memory_filter.keys),
            *(("tag", [tag]) for tag in memory_filter.tags or ()),
        ]
        for name in ("slot", "session", "speaker", "role"):
            if (value := getattr(memory_filter, name)) is not None:
                choices.append((name, [value]))
        for name, values in choices:
            if values is not None:
                keys = [posting_keys.label(name, str(each)) for each in values]
                self.allowed = self.having_any(keys)


class _JoinedColumns:
    """Stands in for `Columns`, and joins each of the indexes' columns when it is first read."""

    def __init__(self, indexes: Sequence[ScopeIndex], starts: Sequence[int]) -> None:
        self._indexes = indexes
        first_threads = [0, *accumulate(len(index.threads) for index in indexes[:-1])]
        self._shifts = {"previous": starts, "next": starts, "thread": first_threads}

    def __getattr__(self, name: str) -> NDArray[Any]:
        parts = [getattr(index.columns, name)[: index.size + 1] for index in self._indexes]
        if name in self._shifts:
            parts = [
                part + (part != NONE) * np.int32(shift) if shift else part
                for part, shift in zip(parts, self._shifts[name], strict=True)
            ]
        column: NDArray[Any] = parts[0] if len(parts) == 1 else np.concatenate(parts)
        setattr(self, name, column)
        return column

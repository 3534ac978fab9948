"""Each session's messages as a linked list of rows, whatever their order of arrival."""

from array import array

import numpy as np

from engine.recall.index.columns import NONE, Columns

_BYTES_EACH = 120


class Threads:
    """Numbers the sessions, and keeps the columns `thread`, `previous` and `next`."""

    def __init__(self) -> None:
        self.lengths = array("f")
        """The sum of each thread's `length`."""
        self._numbers: dict[int, int] = {}
        self._last_rows = array("i")

    def __len__(self) -> int:
        return len(self._numbers)

    @property
    def bytes(self) -> int:
        return _BYTES_EACH * len(self)

    @staticmethod
    def link_all(columns: Columns) -> "Threads":
        threads, rows = Threads(), np.flatnonzero(columns.alive & (columns.session != 0))
        columns.thread[:] = columns.previous[:] = columns.next[:] = NONE
        if not len(rows):
            return threads
        # Both sorts are stable, which keeps a memory's passages in order.
        rows = rows[columns.sort_key[rows].argsort(kind="stable")]
        rows = rows[columns.session[rows].argsort(kind="stable")]
        sessions = columns.session[rows]
        follows = sessions[1:] == sessions[:-1]
        is_last, numbers = np.append(~follows, True), np.append(False, ~follows).cumsum()
        columns.thread[rows] = numbers
        columns.previous[rows[1:][follows]] = rows[:-1][follows]
        columns.next[rows[:-1][follows]] = rows[1:][follows]
        threads._numbers = {each: n for n, each in enumerate(sessions[is_last].tolist())}
        threads._last_rows.frombytes(rows[is_last].astype("i").tobytes())
        threads.lengths.frombytes(np.bincount(numbers, columns.length[rows]).astype("f").tobytes())
        return threads

    def link(self, columns: Columns, row: int) -> None:
        if not (session := int(columns.session[row])):
            return
        thread = self._numbers.setdefault(session, len(self))
        if thread == len(self._last_rows):
            self._last_rows.append(NONE)
            self.lengths.append(0)
        before, after = self._last_rows[thread], NONE
        if columns.passage[row]:
            before, after = row - 1, int(columns.next[row - 1])
        elif before != NONE and columns.sort_key[before] > columns.sort_key[row]:
            after = _first_after(columns, row, thread)
            before = int(columns.previous[after])
        columns.thread[row] = thread
        self.lengths[thread] += columns.length[row]
        self._join(columns, thread, before, row)
        self._join(columns, thread, row, after)

    def unlink(self, columns: Columns, row: int) -> None:
        if (thread := int(columns.thread[row])) != NONE:
            self._join(columns, thread, int(columns.previous[row]), int(columns.next[row]))
            self.lengths[thread] -= columns.length[row]
            columns.thread[row] = columns.previous[row] = columns.next[row] = NONE

    def _join(self, columns: Columns, thread: int, before: int, after: int) -> None:
        if before != NONE:
            columns.next[before] = after
        if after != NONE:
            columns.previous[after] = before
        else:
            self._last_rows[thread] = before


def _first_after(columns: Columns, row: int, thread: int) -> int:
    keys = columns.sort_key
    # An import of earlier messages puts each one just after the one before.
    if columns.thread[row - 1] == thread and keys[row - 1] < keys[row]:
        following = int(columns.next[row - 1])
        if keys[following] > keys[row]:
            return following
    near = np.flatnonzero((columns.thread == thread) & (columns.occurred >= columns.occurred[row]))
    later = near[keys[near] > keys[row]]
    return int(later[keys[later].argmin()])

"""The index's column store: one array per property, with a row for each passage."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.core.clock import EPOCH, MILLISECOND
from engine.recall.index.analysis import MAX_DATES, TextStat

NONE = -1
NEVER = 2**62
SORT_KEY_BYTES = 19

COMPUTED = ("alive", "thread", "previous", "next", "scale")
"""The columns that an index works out. The others follow from a memory alone."""


def milliseconds(moment: datetime | None, default: int = NEVER) -> int:
    return default if moment is None else (moment - EPOCH) // MILLISECOND


class Columns:
    """Each passage's properties. The last row stays blank, so that row NONE (-1) reads zeros."""

    def __init__(self, capacity: int = 1) -> None:
        self.alive = np.zeros(capacity, np.bool_)
        self.id = np.zeros(capacity, "S28")
        self.revision = np.zeros(capacity, np.int32)
        self.digest = np.zeros(capacity, np.int64)
        self.passage = np.zeros(capacity, np.int32)
        """The passage's number within its memory, whose rows are adjacent."""
        self.span = np.zeros((capacity, 2), np.int32)
        self.sort_key = np.zeros(capacity, f"S{SORT_KEY_BYTES}")
        self.occurred = np.zeros(capacity, np.int64)
        self.utc_offset = np.zeros(capacity, np.int16)
        self.day = np.zeros(capacity, np.int32)
        """The local day on which it occurred."""
        self.valid_from = np.zeros(capacity, np.int64)
        self.valid_to = np.zeros(capacity, np.int64)
        self.expires = np.zeros(capacity, np.int64)
        self.is_temporary = np.zeros(capacity, np.bool_)
        """It has any of those three times."""
        self.speaker = np.zeros(capacity, np.uint32)
        self.by_assistant = np.zeros(capacity, np.bool_)
        self.session = np.zeros(capacity, np.int64)
        """A digest of a message's session, or of its having none. 0 for other kinds."""
        self.thread = np.full(capacity, NONE, np.int32)
        """The number of a message's session. NONE for other kinds, which are "standalone"."""
        self.has_session = np.zeros(capacity, np.bool_)
        self.previous = np.full(capacity, NONE, np.int32)
        self.next = np.full(capacity, NONE, np.int32)
        self.language = np.zeros(capacity, np.uint8)
        self.length = np.zeros(capacity, np.float32)
        self.text_stats = np.zeros((capacity, len(TextStat)), np.uint8)
        self.dates = np.zeros((capacity, MAX_DATES, 2), np.int32)
        self.scale = np.zeros(capacity, np.float32)
        """Normalizes the row's vector to unit length; 0 while it has none."""

    @property
    def capacity(self) -> int:
        return len(self.alive)

    def map(self, change: Callable[[NDArray[Any]], NDArray[Any]]) -> "Columns":
        changed = object.__new__(Columns)
        vars(changed).update({name: change(column) for name, column in vars(self).items()})
        return changed

    def write(self, first_row: int, other: "Columns") -> None:
        for name, column in vars(other).items():
            getattr(self, name)[first_row : first_row + len(column)] = column


ROW_BYTES = sum(column.nbytes for column in vars(Columns(1)).values())

"""The latest changes, shared by all subscribers. Each holds only its place in it."""

from bisect import bisect_right
from collections import Counter
from operator import attrgetter

from engine.feed.change import Change, ChangeFilter, Fate
from engine.feed.position import Position

_SCAN_AT_ONCE = 64
_position = attrgetter("position")


class Buffer:
    def __init__(self, start: Position, capacity: int) -> None:
        self.start = start
        """The buffer has every change after this."""
        self.room = capacity
        self._spare = capacity // 10
        self._changes: list[Change] = []
        self._fates: dict[str | None, Fate] = {}
        self._held: Counter[str | None] = Counter()

    def append(self, change: Change) -> None:
        """A record's changes share one fate, so an erasure hides its earlier states at once."""
        latest = change.fate
        self._admit(change)
        change.fate.erased, change.fate.expires_at = latest.erased, latest.expires_at
        change.fate.redacted_below = latest.redacted_below
        self._changes.append(change)
        if self.room < 0:
            self._trim()

    def prepend(self, start: Position, changes: list[Change]) -> None:
        """Take in all the changes between an earlier position and the buffer's start."""
        for change in changes:
            self._admit(change)
        self._changes[:0] = changes
        self.start = start

    def read(self, after: Position, wanted: ChangeFilter) -> tuple[list[Change], Position | None]:
        """Some matching changes, and the position to go on from; None at the buffer's end."""
        at = bisect_right(self._changes, after, key=_position)
        scanned = self._changes[at : at + _SCAN_AT_ONCE]
        more = at + _SCAN_AT_ONCE < len(self._changes)
        return [c for c in scanned if wanted.matches(c)], scanned[-1].position if more else None

    def _admit(self, change: Change) -> None:
        change.fate = self._fates.setdefault(change.record_id, change.fate)
        self._held[change.record_id] += 1
        self.room -= change.size

    def _trim(self) -> None:
        dropped = 0
        for change in self._changes:
            if self.room >= self._spare:
                break
            dropped += 1
            self.room += change.size
            self.start = change.position
            self._held[change.record_id] -= 1
            if not self._held[change.record_id]:
                del self._held[change.record_id], self._fates[change.record_id]
        del self._changes[:dropped]

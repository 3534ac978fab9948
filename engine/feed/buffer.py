"""The latest changes, shared by all subscribers. Each holds only its position in it."""

from bisect import bisect_right
from operator import attrgetter

from engine.feed.change import Change
from engine.feed.filter import ChangeFilter
from engine.feed.position import Position

_FOUND_AT_ONCE = 32
_SCANNED_AT_ONCE = 2048
_position = attrgetter("position")


class Buffer:
    """The latest changes in order, up to a size in bytes."""

    def __init__(self, start: Position, capacity: int) -> None:
        self.start = start
        """The buffer has every change after this."""
        self.room = capacity
        self._spare = capacity // 10
        self._changes: list[Change] = []

    def append(self, change: Change) -> None:
        self._changes.append(change)
        self.room -= change.size
        if self.room < 0:
            self._trim()

    def prepend(self, start: Position, changes: list[Change]) -> None:
        """Take in all the changes between an earlier position and the buffer's start."""
        self._changes[:0] = changes
        self.room -= sum(change.size for change in changes)
        self.start = start

    def read(self, after: Position, wanted: ChangeFilter) -> tuple[list[Change], Position | None]:
        """Some matching changes, and the position to go on from; None at the buffer's end."""
        changes = self._changes
        found: list[Change] = []
        first = bisect_right(changes, after, key=_position)
        for at in range(first, len(changes)):
            if len(found) == _FOUND_AT_ONCE or at - first == _SCANNED_AT_ONCE:
                return found, changes[at - 1].position
            if wanted.matches(changes[at]):
                found.append(changes[at])
        return found, None

    def _trim(self) -> None:
        dropped = 0
        for change in self._changes:
            if self.room >= self._spare:
                break
            dropped += 1
            self.room += change.size
            self.start = change.position
        del self._changes[:dropped]

"""Positions in the feed, as strings that sort in commit order.

An event's position is its resume token, which begins with its cluster time. That beginning alone
sorts just before all events of that time, and so marks a position between transactions.
"""

from typing import TypeAlias

from bson import Timestamp

Position: TypeAlias = str

_TIME_LENGTH = 18


def past(time: Timestamp) -> Position:
    """After every event of this time, and before all later ones."""
    return f"82{time.time:08X}{time.inc + 1:08X}"


def floor(position: Position) -> Position:
    """The position before a position's transaction. Unlike a token, it names no record."""
    return position[:_TIME_LENGTH]


def time_of(position: Position) -> Timestamp:
    return Timestamp(int(position[2:10], 16), int(position[10:_TIME_LENGTH], 16))


def time_before(position: Position) -> Timestamp:
    time = time_of(position)
    return Timestamp(time.time, max(time.inc - 1, 0))


def last_time(position: Position) -> Timestamp:
    """The latest cluster time that lies, at least in part, behind a position."""
    return time_before(position) if len(position) == _TIME_LENGTH else time_of(position)

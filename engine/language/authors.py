"""Whose words a memory holds, going by its role and speaker."""

from enum import Enum, auto

USER_ROLES = frozenset(["user", "human"])
ASSISTANT_ROLES = frozenset(
    ["assistant", "model", "ai", "agent", "bot", "system", "developer", "tool", "function"]
)


class Author(Enum):
    """The side of a chat that a text comes from."""

    USER = auto()
    ASSISTANT = auto()
    """A model, its tools or its instructions."""
    OTHER = auto()


def author_of(role: str | None, speaker: str | None) -> Author:
    """Some programs give the role as the speaker."""
    label = (role or speaker or "").strip().casefold()
    if label in USER_ROLES:
        return Author.USER
    return Author.ASSISTANT if label in ASSISTANT_ROLES else Author.OTHER

"""Errors that callers are meant to see. Any other exception is a fault, and its text is hidden."""

from typing import ClassVar


class ReverieError(Exception):
    """Base of the errors that reach a caller, each with a stable `code`."""

    code: ClassVar[str]


class BadInput(ReverieError):
    """An argument is malformed or makes no sense."""

    code = "BAD_INPUT"


class NotFound(ReverieError):
    """An id names nothing that the caller may read."""

    code = "NOT_FOUND"


class Conflict(ReverieError):
    """The stored state is not what the call requires."""

    code = "CONFLICT"


class LimitExceeded(ReverieError):
    """The input or the answer is past a stated limit."""

    code = "LIMIT_EXCEEDED"


class Unauthenticated(ReverieError):
    """The key or token is missing or not valid."""

    code = "UNAUTHENTICATED"


class Forbidden(ReverieError):
    """The key is valid, but its role or scope does not allow this."""

    code = "FORBIDDEN"


class BadCursor(ReverieError):
    """A cursor is malformed, or is from another list or deployment."""

    code = "BAD_CURSOR"


class CursorExpired(ReverieError):
    """The changes or the snapshot behind a cursor are no longer kept."""

    code = "CURSOR_EXPIRED"


class Unavailable(ReverieError):
    """MongoDB or a model cannot be used now, and a retry may work."""

    code = "UNAVAILABLE"


class UnusableDatabase(Exception):
    """MongoDB or the database in it cannot be served. The message says what to do."""

"""Errors that callers are meant to see. Any other exception is a fault, and its text is hidden."""

from typing import ClassVar


class ReverieError(Exception):
    code: ClassVar[str]


class BadInput(ReverieError):
    code = "BAD_INPUT"


class NotFound(ReverieError):
    code = "NOT_FOUND"


class Conflict(ReverieError):
    code = "CONFLICT"


class LimitExceeded(ReverieError):
    code = "LIMIT_EXCEEDED"


class Unauthenticated(ReverieError):
    code = "UNAUTHENTICATED"


class Forbidden(ReverieError):
    code = "FORBIDDEN"


class BadCursor(ReverieError):
    code = "BAD_CURSOR"


class CursorExpired(ReverieError):
    code = "CURSOR_EXPIRED"


class Unavailable(ReverieError):
    code = "UNAVAILABLE"


class UnusableDatabase(Exception):
    """MongoDB or the database in it cannot be served. The message says what to do."""

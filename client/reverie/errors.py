"""An exception for each of the API's error codes."""


class ReverieError(Exception):
    """`code` is the API's. It is None where the answer was not Reverie's at all."""

    code: str | None = None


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
    """The server or its database did not answer. A write may or may not have happened."""

    code = "UNAVAILABLE"


class Internal(ReverieError):
    """A fault in the server. The message has the request id under which its log holds it."""

    code = "INTERNAL"

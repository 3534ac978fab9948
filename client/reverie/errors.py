"""An exception for each of the API's error codes."""


class ReverieError(Exception):
    """The base of the client's errors. `code` is the API's, or None if Reverie did not answer."""

    code: str | None = None


class BadInput(ReverieError):
    """A value or the GraphQL document is invalid. Nothing was written."""

    code = "BAD_INPUT"


class NotFound(ReverieError):
    """An id names nothing that the caller may see."""

    code = "NOT_FOUND"


class Conflict(ReverieError):
    """A key, name or revision clashes with what is stored. Nothing was written."""

    code = "CONFLICT"


class LimitExceeded(ReverieError):
    """The request is over one of the server's limits on size or rate."""

    code = "LIMIT_EXCEEDED"


class Unauthenticated(ReverieError):
    """The key or token is missing, unknown, expired or revoked."""

    code = "UNAUTHENTICATED"


class Forbidden(ReverieError):
    """The key's role or scope does not allow the call."""

    code = "FORBIDDEN"


class BadCursor(ReverieError):
    """The cursor is malformed, or is from another list or deployment."""

    code = "BAD_CURSOR"


class CursorExpired(ReverieError):
    """The feed's history no longer reaches the cursor. Start again from a snapshot."""

    code = "CURSOR_EXPIRED"


class Unavailable(ReverieError):
    """The server or its database did not answer. A write may or may not have happened."""

    code = "UNAVAILABLE"


class Internal(ReverieError):
    """A fault in the server. The message has the request id under which its log holds it."""

    code = "INTERNAL"

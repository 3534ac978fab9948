"""Gives every error a code, and hides the text of those not meant for callers."""

import errno
import json
import logging
import secrets
from contextvars import ContextVar
from dataclasses import dataclass

from graphql import ExecutionResult as CoreResult
from graphql import GraphQLError
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send
from strawberry.types.execution import ExecutionResult, PreExecutionError

from engine.core.errors import BadInput, LimitExceeded, ReverieError, Unavailable
from engine.core.outages import is_out_of_space, is_outage
from engine.store.disk import Disk
from server.api.accept import JSON
from server.api.quotas import RateExceeded

logger = logging.getLogger(__name__)

MAX_MESSAGE_LENGTH = 1000
DATABASE_UNAVAILABLE = "MongoDB is not available; try again shortly"
DATABASE_DISK_FULL = "MongoDB is not available because its disk is full; free some space"
SERVER_DISK_FULL = "the server's disk is full; free some space"

_STATUS = {
    "BAD_INPUT": 400,
    "UNAUTHENTICATED": 401,
    "FORBIDDEN": 403,
    "LIMIT_EXCEEDED": 413,
    "UNAVAILABLE": 503,
}


_disk: ContextVar[Disk | None] = ContextVar("disk", default=None)


@dataclass(frozen=True)
class DiskMiddleware:
    """Lets `format_error` see the disk, since a mongod that it stopped only looks unreachable."""

    app: ASGIApp
    disk: Disk

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        _disk.set(self.disk)
        await self.app(scope, receive, send)


class InvalidOperation(Exception):
    """Carries the errors for which graphql-core refused an operation."""

    def __init__(self, errors: list[GraphQLError]) -> None:
        self.errors = errors


class MutationByGet(BadInput):
    """Any page can make a browser send a GET, so a GET never writes."""


@dataclass
class Refusal(PreExecutionError):
    """The result of an operation that was refused before any of it ran."""

    status: int = 400
    """For callers that accept `application/graphql-response+json`."""


def format_error(error: BaseException) -> GraphQLError:
    """The error as a caller sees it. An unexpected one is logged and gets a request id."""
    cause = error
    while isinstance(cause, GraphQLError) and cause.original_error is not None:
        cause = cause.original_error
    located = error if isinstance(error, GraphQLError) else GraphQLError(str(error))
    message = located.message
    extensions: dict[str, object] = {}
    if isinstance(cause, ReverieError):
        extensions["code"] = cause.code
        if isinstance(cause, RateExceeded):
            extensions["retryAfterSeconds"] = cause.retry_after_seconds
        if isinstance(cause, Unavailable) and _is_disk_full():
            message += ". MongoDB's disk is full; free some space"
    elif isinstance(cause, GraphQLError):
        extensions["code"] = BadInput.code
    elif is_outage(cause):
        is_full = is_out_of_space(cause) or _is_disk_full()
        message = DATABASE_DISK_FULL if is_full else DATABASE_UNAVAILABLE
        extensions["code"] = Unavailable.code
    elif isinstance(cause, OSError) and cause.errno in (errno.ENOSPC, errno.EDQUOT):
        message = SERVER_DISK_FULL
        extensions["code"] = Unavailable.code
    else:
        request_id = secrets.token_hex(8)
        message = f"Internal error; the server's log has it under request id {request_id}"
        extensions = {"code": "INTERNAL", "requestId": request_id}
        logger.error(
            "Request %s failed", request_id, exc_info=cause, extra={"request_id": request_id}
        )
    return GraphQLError(
        _shorten(message),
        located.nodes,
        located.source,
        located.positions,
        located.path,
        extensions=extensions,
    )


def _is_disk_full() -> bool:
    disk = _disk.get()
    return disk is not None and disk.is_full


def _shorten(message: str) -> str:
    """Keep both ends: a message that quotes a huge value gives its cause last."""
    half = MAX_MESSAGE_LENGTH // 2
    return message if len(message) <= 2 * half else f"{message[:half]} … {message[-half:]}"


def error_response(error: Exception, status: int | None = None) -> Response:
    """The HTTP response for a request that is refused before any operation is read.

    It is plain JSON for every caller, since under the newer type Apollo Client hides the status.
    """
    shown = format_error(error)
    status = status or _STATUS.get((shown.extensions or {})["code"], 500)
    return Response(
        json.dumps({"errors": [shown.formatted]}),
        status,
        {"WWW-Authenticate": "Bearer"} if status == 401 else None,
        media_type=JSON,
    )


def format_result(result: CoreResult) -> ExecutionResult:
    return ExecutionResult(
        result.data, [format_error(error) for error in result.errors or ()] or None
    )


def error_result(error: Exception) -> PreExecutionError:
    """The result of an operation that failed as a whole."""
    errors = error.errors if isinstance(error, InvalidOperation) else [error]
    return PreExecutionError(data=None, errors=[format_error(each) for each in errors])


def refusal(error: Exception) -> Refusal:
    errors = error_result(error).errors or []
    code = (errors[0].extensions or {})["code"]
    if isinstance(error, MutationByGet):
        status = 405
    elif isinstance(error, RateExceeded):
        status = 429
    elif code == LimitExceeded.code:
        # 413 is for the body's size alone.
        status = 400
    else:
        status = _STATUS.get(code, 500)
    return Refusal(None, errors, status=status)

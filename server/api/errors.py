"""Gives every error a code, and hides the text of those not meant for callers."""

import json
import logging
import secrets

from graphql import GraphQLError
from starlette.responses import Response

from engine.errors import BadInput, ReverieError, Unavailable
from engine.store.failures import is_outage

logger = logging.getLogger(__name__)

MAX_MESSAGE_LENGTH = 1000

_STATUS = {
    "BAD_INPUT": 400,
    "UNAUTHENTICATED": 401,
    "FORBIDDEN": 403,
    "LIMIT_EXCEEDED": 413,
    "UNAVAILABLE": 503,
}


def present(error: BaseException) -> GraphQLError:
    cause = error
    while isinstance(cause, GraphQLError) and cause.original_error is not None:
        cause = cause.original_error
    located = error if isinstance(error, GraphQLError) else GraphQLError(str(error))
    message, extensions = located.message, {}
    if isinstance(cause, ReverieError):
        extensions["code"] = cause.code
    elif isinstance(cause, GraphQLError):
        extensions["code"] = BadInput.code
    elif is_outage(cause):
        message = "MongoDB is not available; try again shortly"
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


def _shorten(message: str) -> str:
    """A message that quotes a huge value has its cause at the end."""
    half = MAX_MESSAGE_LENGTH // 2
    return message if len(message) <= 2 * half else f"{message[:half]} … {message[-half:]}"


def error_response(error: Exception, status: int | None = None) -> Response:
    """For a request that is refused before its operation is read."""
    presented = present(error)
    status = status or _STATUS.get((presented.extensions or {})["code"], 500)
    return Response(
        json.dumps({"errors": [presented.formatted]}),
        status,
        {"WWW-Authenticate": "Bearer"} if status == 401 else None,
        media_type="application/json",
    )

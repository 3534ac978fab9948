"""Gives every error a code, and hides the text of those not meant for callers."""

import logging
import secrets
import traceback

from graphql import GraphQLError

from engine.errors import BadInput, ReverieError, Unavailable
from engine.store.failures import is_outage

logger = logging.getLogger(__name__)

MAX_MESSAGE_LENGTH = 1000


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
        # The exception's own message may quote a memory, so only its type and stack are logged.
        stack = "".join(traceback.format_tb(cause.__traceback__))
        name = f"{type(cause).__name__} {getattr(cause, 'code', '')}".rstrip()
        logger.error("Request %s failed with %s\n%s", request_id, name, stack)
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

"""Telling a MongoDB outage from a fault of Reverie's own, and waiting one out."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from pymongo.errors import (
    BulkWriteError,
    ConfigurationError,
    ConnectionFailure,
    OperationFailure,
    PyMongoError,
    WriteConcernError,
)

from engine.core.errors import Unavailable

T = TypeVar("T")

RETRY_SECONDS = 0.25
_OUT_OF_DISK_SPACE = 14031
# Unreachable hosts, timeouts, shutdowns, elections and cursors that died with them.
_OUTAGE_CODES = frozenset(
    {6, 7, 43, 50, 64, 89, 91, 133, 134, 175, 189, 237, 262, 9001}
    | {10107, 11600, 11601, 11602, 13435, 13436, _OUT_OF_DISK_SPACE}
)


def is_starting(error: BaseException) -> bool:
    """MongoDB answers, but has not yet loaded its replica set's state."""
    return isinstance(error, ConfigurationError) and "Sessions are not supported" in str(error)


def is_out_of_space(error: BaseException) -> bool:
    """MongoDB refused work, such as an index build, for which its disk has too little room."""
    return isinstance(error, OperationFailure) and error.code == _OUT_OF_DISK_SPACE


def is_outage(error: BaseException) -> bool:
    if isinstance(error, Unavailable | ConnectionFailure | WriteConcernError) or is_starting(error):
        return True
    if isinstance(error, BulkWriteError) and error.details.get("writeConcernErrors"):
        return True
    if isinstance(error, OperationFailure) and error.code in _OUTAGE_CODES:
        return True
    return isinstance(error, PyMongoError) and (
        error.timeout
        or error.has_error_label("TransientTransactionError")
        or error.has_error_label("UnknownTransactionCommitResult")
    )


async def retry_outages(read: Callable[[], Awaitable[T]]) -> T:
    """For subscriptions, which wait out an election or a restart instead of failing."""
    while True:
        try:
            return await read()
        except Exception as error:
            if not is_outage(error):
                raise
        await asyncio.sleep(RETRY_SECONDS)

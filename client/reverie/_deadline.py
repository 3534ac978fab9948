"""An adapter's `timeout`: one limit on all the requests, retries and pauses of a call."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from reverie.errors import BadInput

MAX_SECONDS = 86_400

# `to_thread` and new tasks copy it, so time spent waiting for a thread or a turn counts too.
_END: ContextVar[float] = ContextVar("reverie_deadline", default=math.inf)


@contextmanager
def deadline(seconds: float | None) -> Iterator[None]:
    """Within another, the earlier of the two holds."""
    end = math.inf if seconds is None else time.monotonic() + seconds
    token = _END.set(min(end, _END.get()))
    try:
        yield
    finally:
        _END.reset(token)


def seconds_left() -> float:
    return _END.get() - time.monotonic()


def client_options(timeout: float | None) -> dict[str, float]:
    """For a client whose own limits must not end a call before its deadline does."""
    if timeout is None:
        return {}
    if not (isinstance(timeout, int | float) and 0 < timeout <= MAX_SECONDS):
        raise BadInput(
            f"timeout: expected more than 0 and at most {MAX_SECONDS} seconds, got {timeout!r}"
        )
    return {"timeout": timeout, "retry_seconds": timeout}

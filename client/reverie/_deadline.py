"""An adapter's `timeout`: one limit on all the requests, retries and pauses of a call."""

import asyncio
import math
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import ParamSpec, TypeVar

from reverie.errors import BadInput, Unavailable

P = ParamSpec("P")
T = TypeVar("T")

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


def in_time(request: Callable[[], T]) -> T:
    """Raises `Unavailable` at the deadline, and leaves the request to end on its own thread.

    httpx limits each read and write, but not their sum, nor the lookup of a host's name.
    """
    if seconds_left() == math.inf:
        return request()
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(request())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=copy_context().run, args=[run], daemon=True).start()
    if not wait([outcome], seconds_left()).done:
        raise Unavailable("timed out waiting for the server")
    return outcome.result()


async def on_thread(work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """`asyncio.to_thread`, but it ends at the deadline even if no thread has come free."""
    left = seconds_left()
    try:
        async with asyncio.timeout(None if left == math.inf else left):
            return await asyncio.to_thread(work, *args, **kwargs)
    except TimeoutError:
        raise Unavailable("timed out waiting for the server, or for a free thread") from None


def client_options(timeout: float | None) -> dict[str, float]:
    """For a client whose own limits must not end a call before its deadline does."""
    if timeout is None:
        return {}
    if not (isinstance(timeout, int | float) and 0 < timeout <= MAX_SECONDS):
        raise BadInput(
            f"timeout: expected more than 0 and at most {MAX_SECONDS} seconds, got {timeout!r}"
        )
    return {"timeout": timeout, "retry_seconds": timeout}

"""Tasks that outlive the request that began them."""

import asyncio
import logging
import threading
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, TypeVar

from engine.core.outages import is_outage

T = TypeVar("T")
logger = logging.getLogger(__name__)


class Background:
    """Keeps background tasks, and cancels them all on `stop`."""

    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[Any]] = set()

    def spawn(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def repeat(
        self,
        name: str,
        step: Callable[[], Awaitable[object]],
        seconds: float,
        wake: asyncio.Event | None = None,
    ) -> None:
        """Run `step` for ever, pausing whenever it returns a false value or fails."""
        self.spawn(_repeat(name, step, seconds, wake or asyncio.Event()))

    async def stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)


async def on_daemon_thread(download: Callable[[], T]) -> T:
    """Run a download so that it cannot hold up the server's exit.

    A model must not be loaded there: native code on a daemon thread aborts an exiting process.
    """
    outcome: Future[T] = Future()
    outcome.set_running_or_notify_cancel()

    def work() -> None:
        try:
            outcome.set_result(download())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=work, name="model-download", daemon=True).start()
    return await asyncio.wrap_future(outcome)


async def _repeat(
    name: str, step: Callable[[], Awaitable[object]], seconds: float, wake: asyncio.Event
) -> None:
    while True:
        wake.clear()
        try:
            if await step():
                continue
        except Exception as error:
            # The feed logs an outage, so each loop need not.
            if not is_outage(error):
                logger.exception("%s failed and will run again", name)
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await wake.wait()

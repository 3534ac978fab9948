"""Keeps a session object in step with its log, whoever shares it and whenever they give up."""

import asyncio
from collections.abc import Awaitable, Callable

GRACE_SECONDS = 2


class SerialRunner:
    """Runs the work on each object one piece at a time, even if a caller is cancelled."""

    def __init__(self) -> None:
        self._latest: dict[tuple[asyncio.AbstractEventLoop, int], asyncio.Task[None]] = {}

    async def run(self, subject: object, work: Callable[[], Awaitable[None]]) -> None:
        """Do the work after all earlier work on this very object, and to its end."""
        key = asyncio.get_running_loop(), id(subject)
        earlier = self._latest.get(key)

        async def after_earlier() -> None:
            if earlier:
                await asyncio.wait([earlier])
            await work()

        def release(done: asyncio.Task[None]) -> None:
            if self._latest.get(key) is done:
                del self._latest[key]

        task = self._latest[key] = asyncio.create_task(after_earlier())
        task.add_done_callback(release)
        try:
            await asyncio.shield(task)
        except asyncio.CancelledError:
            # A request cannot be withdrawn, and ADK next reads the session for open tool calls.
            await asyncio.wait([task], timeout=GRACE_SECONDS)
            raise

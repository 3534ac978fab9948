"""Python work on text, kept off the event loop."""

import asyncio
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")

BULK_CHARACTERS = 4_000
SWITCH_SECONDS = 0.0002
"""How long a thread waits for the GIL. A request needs it anew after each read and write of a
socket, so at Python's 5 ms a busy thread would add most of a second to it."""

# The GIL lets only one run, and each further thread would be one more to wait for.
_bulk = ThreadPoolExecutor(1, "text-bulk", sys.setswitchinterval, (SWITCH_SECONDS,))


async def run_on_text(work: Callable[[], T], characters: int) -> T:
    """Work on much text queues for one thread, so that work on little never waits for it."""
    threads = _bulk if characters > BULK_CHARACTERS else None
    return await asyncio.get_running_loop().run_in_executor(threads, work)

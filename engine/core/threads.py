"""Python work on text, kept off the event loop and out of its way."""

import asyncio
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from engine.core.foreground import foreground

T = TypeVar("T")

BULK_CHARACTERS = 4_000
SWITCH_SECONDS = 0.0002

_USUAL_SWITCH_SECONDS = sys.getswitchinterval()
_BULK_NAME = "text-bulk"
_sharing: set[object] = set()
# The GIL lets only one run, and each further thread would be one more to wait for.
_bulk = ThreadPoolExecutor(1, _BULK_NAME)


async def run_on_text(work: Callable[[], T], characters: int) -> T:
    """Work on much text queues for one thread, so that work on little never waits for it."""
    if characters <= BULK_CHARACTERS:
        return await asyncio.to_thread(work)
    with sharing_the_gil():
        return await asyncio.get_running_loop().run_in_executor(_bulk, work)


def batches_of(texts: Iterable[str], characters: int) -> Iterator[list[str]]:
    """In order, and each of at most so many characters unless it is one text."""
    batch: list[str] = []
    length = 0
    for text in texts:
        if batch and length + len(text) > characters:
            yield batch
            batch, length = [], 0
        batch.append(text)
        length += len(text)
    if batch:
        yield batch


def pausable(items: Iterable[T]) -> Iterator[T]:
    """In work on much text, lets short calls go ahead of each item."""
    is_bulk = threading.current_thread().name.startswith(_BULK_NAME)
    for item in items:
        if is_bulk:
            foreground.block()
        yield item


@contextmanager
def sharing_the_gil() -> Iterator[None]:
    """For awaiting a thread that runs Python for long.

    A request needs the GIL anew after each use of a socket. Waiting the usual 5 ms each time would
    add most of a second to a write. At other times, switching so often would only waste CPU.
    """
    _sharing.add(token := object())
    sys.setswitchinterval(SWITCH_SECONDS)
    try:
        yield
    finally:
        _sharing.remove(token)
        if not _sharing:
            sys.setswitchinterval(_USUAL_SWITCH_SECONDS)

"""A subscription waits out an election or a restart instead of failing."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from engine.store.failures import is_outage

T = TypeVar("T")

RETRY_SECONDS = 0.25


async def patiently(read: Callable[[], Awaitable[T]]) -> T:
    while True:
        try:
            return await read()
        except Exception as error:
            if not is_outage(error):
                raise
        await asyncio.sleep(RETRY_SECONDS)

"""Gets a model in the background, and again whenever it stops answering."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from enum import StrEnum
from typing import Generic, Protocol, TypeVar

from engine.models.errors import ModelFailure

logger = logging.getLogger(__name__)

FIRST_PAUSE_SECONDS = 0.5
LONGEST_PAUSE_SECONDS = 60


class ModelState(StrEnum):
    LOADING = "LOADING"
    READY = "READY"
    UNAVAILABLE = "UNAVAILABLE"


class Model(Protocol):
    async def check(self) -> None: ...

    async def close(self) -> None: ...


M = TypeVar("M", bound=Model)


class ModelLoader(Generic[M]):
    def __init__(self, title: str, meanwhile: str, build: Callable[[], Awaitable[M]]) -> None:
        self._title = title
        self._meanwhile = meanwhile
        self._build = build
        self._built: M | None = None
        self._began = time.monotonic()
        self._settled = asyncio.Event()
        self._doubted = asyncio.Event()
        self.state = ModelState.LOADING
        self.problem: str | None = None
        self.on_ready: Callable[[M], None] = lambda model: None

    @property
    def model(self) -> M | None:
        return self._built if self.state is ModelState.READY else None

    async def wait(self, seconds: float) -> M | None:
        """The model, waiting for a first load until `seconds` after it began."""
        if self.state is ModelState.LOADING:
            with suppress(TimeoutError):
                async with asyncio.timeout(self._began + seconds - time.monotonic()):
                    await self._settled.wait()
        return self.model

    def doubt(self) -> None:
        """A call failed: find out whether the model itself is down."""
        self._doubted.set()

    async def verify(self) -> bool:
        """Like `doubt`, and waits for the answer."""
        if not await self._attempt():
            self.doubt()
        return self.state is ModelState.READY

    async def keep(self) -> None:
        pause = FIRST_PAUSE_SECONDS
        try:
            while True:
                if await self._attempt():
                    pause = FIRST_PAUSE_SECONDS
                    self._doubted.clear()
                    await self._doubted.wait()
                else:
                    await asyncio.sleep(pause)
                    pause = min(2 * pause, LONGEST_PAUSE_SECONDS)
        finally:
            if self._built is not None:
                await self._built.close()

    async def _attempt(self) -> bool:
        try:
            self._built = self._built or await self._build()
            await self._built.check()
        except Exception as error:
            problem = str(error) if isinstance(error, ModelFailure) else type(error).__name__
            if problem != self.problem:
                logger.warning(
                    "%s is unavailable: %s. %s, and Reverie keeps trying",
                    *(self._title, problem, self._meanwhile),
                )
            self.state, self.problem = ModelState.UNAVAILABLE, problem
        else:
            if self.state is not ModelState.READY:
                logger.info("%s is ready", self._title)
                self.state, self.problem = ModelState.READY, None
                self.on_ready(self._built)
        self._settled.set()
        return self.state is ModelState.READY

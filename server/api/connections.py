"""Who is on each connection, and closing the long-lived ones from the server's side."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, TypeAlias

from starlette.requests import HTTPConnection

from engine.assembly import Engine
from engine.core.background import Background
from engine.core.errors import Unauthenticated
from engine.core.rights import Rights
from schema.context import Context

Close: TypeAlias = Callable[[int, str], Awaitable[None]]

GOING_AWAY = 1001
TRY_AGAIN_LATER = 1013
FORBIDDEN = 4403
CLOSE_SECONDS = 2


@dataclass(slots=True, eq=False)
class Caller:
    """The client on one HTTP request or WebSocket, and its rights once authenticated."""

    engine: Engine
    connection: HTTPConnection
    rights: Rights | None = None
    connection_params: dict[str, Any] | None = None
    """Strawberry puts a socket's `connection_init` payload here."""
    cancel_operations: Callable[[], object] | None = None
    """Cancels the caller's open operations."""

    def new_context(self) -> Context:
        if self.rights is None:
            raise Unauthenticated("the key or token is no longer valid")
        return Context(self.engine, self.rights)


class OpenConnections:
    """Tracks WebSockets and streaming responses, to close them on revocation or shutdown."""

    def __init__(self) -> None:
        self._open: dict[Caller, Close] = {}
        self._closing = Background()

    @contextmanager
    def track(self, caller: Caller, close: Close) -> Iterator[None]:
        self._open[caller] = close
        try:
            yield
        finally:
            del self._open[caller]

    def key_ids(self) -> set[str]:
        return {caller.rights.key_id for caller in self._open if caller.rights}

    def disconnect(self, is_refused: Callable[[Rights], bool]) -> None:
        """Stop sending to the matching callers at once, then close their connections."""
        for caller, close in self._open.items():
            if caller.rights and is_refused(caller.rights):
                caller.rights = None
                if caller.cancel_operations:
                    caller.cancel_operations()
                self._closing.spawn(_try_close(close, FORBIDDEN, "Forbidden"))

    async def close_all(self) -> None:
        await asyncio.gather(
            *(
                _try_close(close, GOING_AWAY, "The server is stopping")
                for close in self._open.values()
            )
        )


async def _try_close(close: Close, code: int, reason: str) -> None:
    """Closing fails or hangs if the client has gone or stopped reading."""
    with suppress(Exception):
        await asyncio.wait_for(close(code, reason), CLOSE_SECONDS)

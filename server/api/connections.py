"""Who is on each connection, and closing the long-lived ones from the server's side."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterator, Mapping
from contextlib import aclosing, contextmanager, suppress
from dataclasses import dataclass
from typing import Any, TypeAlias

from starlette.requests import HTTPConnection
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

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


class ClosableStream(Response):
    """A streaming response that the server can end. It sends no `complete`, so clients retry."""

    def __init__(
        self,
        chunks: AsyncGenerator[str],
        headers: Mapping[str, str],
        caller: Caller,
        connections: OpenConnections,
    ) -> None:
        self.status_code = 200
        self.init_headers(headers)
        self._chunks = chunks
        self._caller = caller
        self._connections = connections

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
        sending = asyncio.create_task(self._send_chunks(send))
        disconnected = asyncio.create_task(_wait_for_disconnect(receive))
        self._caller.cancel_operations = sending.cancel

        async def close(_code: int, _reason: str) -> None:
            sending.cancel()

        try:
            with self._connections.track(self._caller, close):
                await asyncio.wait([sending, disconnected], return_when=asyncio.FIRST_COMPLETED)
        finally:
            sending.cancel()
            disconnected.cancel()
            await asyncio.gather(sending, disconnected, return_exceptions=True)
        with suppress(OSError):
            await send({"type": "http.response.body"})

    async def _send_chunks(self, send: Send) -> None:
        async with aclosing(self._chunks):
            async for chunk in self._chunks:
                await send(
                    {"type": "http.response.body", "body": chunk.encode(), "more_body": True}
                )


async def _wait_for_disconnect(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass

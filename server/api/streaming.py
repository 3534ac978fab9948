"""Streaming HTTP responses: server-sent events, exports and restores."""

import asyncio
from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing, suppress

from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from server.api.connections import Caller, OpenConnections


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

"""Connections that stay open, and ending them from outside."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterator, Mapping
from contextlib import aclosing, contextmanager, suppress
from typing import TypeAlias

from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from engine.background import Background
from engine.rights import Rights
from server.api.caller import Caller

Close: TypeAlias = Callable[[int, str], Awaitable[None]]

GOING_AWAY = 1001
TRY_AGAIN_LATER = 1013
FORBIDDEN = 4403
CLOSE_SECONDS = 2


class OpenStreams:
    def __init__(self) -> None:
        self._open: dict[Caller, Close] = {}
        self._closing = Background()

    @contextmanager
    def hold(self, caller: Caller, close: Close) -> Iterator[None]:
        self._open[caller] = close
        try:
            yield
        finally:
            del self._open[caller]

    def key_ids(self) -> set[str]:
        return {caller.rights.key_id for caller in self._open if caller.rights}

    def shut_out(self, has_ended: Callable[[Rights], bool]) -> None:
        """Nothing more is sent to these callers from this moment, even before they are told."""
        for caller, close in self._open.items():
            if caller.rights and has_ended(caller.rights):
                caller.rights = None
                if caller.halt:
                    caller.halt()
                self._closing.spawn(_tell(close, FORBIDDEN, "Forbidden"))

    async def close_all(self) -> None:
        await asyncio.gather(
            *(_tell(close, GOING_AWAY, "The server is stopping") for close in self._open.values())
        )


async def _tell(close: Close, code: int, reason: str) -> None:
    """A client that has stopped reading, or has already gone, cannot be told."""
    with suppress(Exception):
        await asyncio.wait_for(close(code, reason), CLOSE_SECONDS)


class EventStream(Response):
    """Server-sent events. A stream that the server ends has no `complete`, so clients reconnect."""

    def __init__(
        self,
        chunks: AsyncGenerator[str],
        headers: Mapping[str, str],
        caller: Caller,
        streams: OpenStreams,
    ) -> None:
        self.status_code = 200
        self.init_headers(headers)
        self._chunks = chunks
        self._caller = caller
        self._streams = streams

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
        sending = asyncio.create_task(self._send_chunks(send))
        leaving = asyncio.create_task(_disconnect(receive))
        self._caller.halt = sending.cancel

        async def close(_code: int, _reason: str) -> None:
            sending.cancel()

        try:
            with self._streams.hold(self._caller, close):
                await asyncio.wait([sending, leaving], return_when=asyncio.FIRST_COMPLETED)
        finally:
            sending.cancel()
            leaving.cancel()
            await asyncio.gather(sending, leaving, return_exceptions=True)
        with suppress(OSError):
            await send({"type": "http.response.body"})

    async def _send_chunks(self, send: Send) -> None:
        async with aclosing(self._chunks):
            async for chunk in self._chunks:
                await send(
                    {"type": "http.response.body", "body": chunk.encode(), "more_body": True}
                )


async def _disconnect(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass

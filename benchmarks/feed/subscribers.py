"""Minimal WebSocket subscribers, so that thousands of them leave the CPU to the server."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from typing import Any, cast

CHANGES = """subscription($scope: [String!]!, $after: Cursor) {
  changes(scope: $scope, types: [MEMORY], after: $after) {
    kind cursor recordId node { id revision ... on Memory { text speaker tags occurredAt } } } }"""

_UPGRADE = (
    b"GET /graphql HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    b"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n"
    b"Sec-WebSocket-Protocol: graphql-transport-ws\r\n\r\n"
)
_TEXT, _PING, _PONG = 0x81, 0x89, 0x8A


class Subscriber(asyncio.Protocol):
    """One WebSocket subscription, which keeps its changes unparsed until they are asked for."""

    def __init__(self, variables: dict[str, Any], on_change: Callable[[], None]) -> None:
        self.changes: list[bytes] = []
        self.joined = asyncio.Event()
        """It has had its first checkpoint."""
        self._variables = variables
        self._on_change = on_change
        self._unread = b""
        self._upgraded = False

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast("asyncio.Transport", transport)
        self.transport.write(_UPGRADE)

    def data_received(self, data: bytes) -> None:
        data = self._unread + data
        if not self._upgraded and b"\r\n\r\n" in data:
            self._upgraded, data = True, data.partition(b"\r\n\r\n")[2]
            self._send(_TEXT, b'{"type": "connection_init"}')
        at = 0
        while self._upgraded and len(data) >= at + 2:
            start, length = at + 2, data[at + 1]
            if length == 126:
                start, length = at + 4, int.from_bytes(data[at + 2 : at + 4])
            if len(data) < start + length:
                break
            self._on_frame(data[at], data[start : start + length])
            at = start + length
        self._unread = data[at:]

    def events(self) -> list[dict[str, Any]]:
        return [json.loads(each)["payload"]["data"]["changes"] for each in self.changes]

    def _on_frame(self, opcode: int, body: bytes) -> None:
        if b'"CREATED"' in body:
            self.changes.append(body)
            self._on_change()
        elif b'"CHECKPOINT"' in body:
            self.joined.set()
        elif opcode == _PING:
            self._send(_PONG, body)
        elif b"connection_ack" in body:
            payload = {"query": CHANGES, "variables": self._variables}
            message = {"type": "subscribe", "id": "1", "payload": payload}
            self._send(_TEXT, json.dumps(message).encode())
        elif opcode == _TEXT:
            raise RuntimeError(body)

    def _send(self, opcode: int, body: bytes) -> None:
        size = len(body)
        length = bytes([0x80 | size]) if size < 126 else b"\xfe" + size.to_bytes(2)
        self.transport.write(bytes([opcode]) + length + bytes(4) + body)


class SubscriberGroup:
    """Many subscribers, with a count of their deliveries that can be waited on."""

    def __init__(self, subscriptions: Sequence[dict[str, Any]]) -> None:
        self.members = [Subscriber(variables, self._count) for variables in subscriptions]
        self.deliveries = 0
        self._awaited = 0
        self._reached = asyncio.Event()

    def expect(self, more: int) -> asyncio.Event:
        """Set once this many further changes have been delivered."""
        self._awaited = self.deliveries + more
        self._reached.clear()
        return self._reached

    def _count(self) -> None:
        self.deliveries += 1
        if self.deliveries == self._awaited:
            self._reached.set()


@asynccontextmanager
async def subscribe_all(
    port: int, subscriptions: Sequence[dict[str, Any]], at_once: int = 200
) -> AsyncIterator[SubscriberGroup]:
    """A socket for each set of variables, all past their first checkpoint."""
    group, handshakes, loop = (
        SubscriberGroup(subscriptions),
        asyncio.Semaphore(at_once),
        asyncio.get_running_loop(),
    )
    transports = []

    async def join(member: Subscriber) -> None:
        async with handshakes:
            transports.append((await loop.create_connection(lambda: member, "127.0.0.1", port))[0])
            await member.joined.wait()

    try:
        await asyncio.gather(*map(join, group.members))
        yield group
    finally:
        for transport in transports:
            transport.abort()
        await asyncio.sleep(0)

"""The servers and database that a measurement runs against, and helpers to load and time them."""

import http.client
import json
import secrets
import sys
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Any

import psutil

from engine.core import scope as scopes
from engine.records import Memory, MemoryKind, new_id
from engine.store.store import Store
from engine.store.transaction import Transaction
from tests.support.server import Server

TEXT = "We moved the launch review to Thursday, and I promised to send the revised budget first."
PAGE = 'query { memories(scope: "listed") { nodes { id text occurredAt } } }'


class Harness:
    """A new database, and the servers that a measurement starts on it."""

    def __init__(self, uri: str, folder: Path, store: Store, stack: AsyncExitStack) -> None:
        self.uri = uri
        self.store = store
        self._folder = folder
        self._stack = stack

    def reverie(self) -> Server:
        flags = ["--mongo-uri", self.uri, "--database", self.store.database.name]
        server = self._start(Server(flags, self._log()))
        # The model and the dictionary would otherwise load in the middle of the measure.
        server.api.remember(["warm-up", secrets.token_hex(4)], TEXT)
        return server

    def baseline(self) -> Server:
        command = [sys.executable, "-m", "benchmarks.feed.baseline_server"]
        return self._start(Server([], self._log(), command=command))

    async def insert(self, scope: Sequence[str], count: int = 1) -> list[str]:
        """Write directly to MongoDB with no jobs, so the servers spend CPU only on delivery."""

        async def work(transaction: Transaction) -> list[str]:
            memories = [_memory(transaction) for _ in range(count)]
            await transaction.insert(memories)
            return [memory.id for memory in memories]

        return await self.store.write(scopes.encode(scope), work)

    def _start(self, server: Server) -> Server:
        self._stack.callback(server.start().close)
        return server

    def _log(self) -> Path:
        return self._folder / f"{secrets.token_hex(4)}.log"


@asynccontextmanager
async def open_harness(uri: str, folder: Path) -> AsyncIterator[Harness]:
    async with AsyncExitStack() as stack:
        store = await Store.open(uri, f"bench_{secrets.token_hex(4)}")
        stack.push_async_callback(store.close)
        yield Harness(uri, folder, store, stack)


class HttpClient:
    """A plain blocking client, which adds less to a timing than httpx does."""

    def __init__(self, port: int) -> None:
        self._connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)

    def send(self, query: str) -> None:
        body = json.dumps({"query": query}).encode()
        self._connection.request("POST", "/graphql", body, {"Content-Type": "application/json"})

    def receive(self) -> Any:
        result = json.load(self._connection.getresponse())
        assert "errors" not in result, result
        return result["data"]

    def milliseconds(self, query: str) -> float:
        began = time.perf_counter()
        self.send(query)
        self.receive()
        return 1000 * (time.perf_counter() - began)

    def close(self) -> None:
        self._connection.close()


def cpu_seconds(server: Server) -> float:
    """User and system time, over all the server's threads."""
    times = psutil.Process(server.process.pid).cpu_times()
    return times.user + times.system


def resident_kb(server: Server) -> float:
    return psutil.Process(server.process.pid).memory_info().rss / 1024


def _memory(transaction: Transaction) -> Memory:
    memory_id, now = new_id(Memory.id_prefix), transaction.now
    arrival = transaction.next_arrival(memory_id)
    return Memory(
        id=memory_id,
        scope=transaction.scope,
        created_at=now,
        updated_at=now,
        occurred_at=now,
        sort_key=arrival,
        arrival=arrival,
        kind=MemoryKind.MESSAGE,
        text=TEXT,
        speaker="Ana",
    )

"""The baseline: Strawberry as its manual shows it, with a queue per subscriber and no database."""

import asyncio
import secrets
import sys
from collections.abc import AsyncGenerator
from datetime import UTC, datetime
from enum import Enum
from typing import NewType

import strawberry
import uvicorn
from strawberry.asgi import GraphQL
from strawberry.schema.config import StrawberryConfig

from server.core.listener import bind, url_of

Cursor = NewType("Cursor", str)
RecordType = strawberry.enum(Enum("RecordType", ["MEMORY"]))
ChangeKind = strawberry.enum(Enum("ChangeKind", ["CHECKPOINT", "CREATED"]))


@strawberry.interface
class ScopedRecord:
    id: strawberry.ID
    revision: int


@strawberry.type
class Memory(ScopedRecord):
    text: str
    speaker: str | None
    tags: list[str]
    occurred_at: datetime


@strawberry.type
class Change:
    kind: ChangeKind
    cursor: Cursor | None
    record_id: strawberry.ID | None = None
    node: ScopedRecord | None = None


queues: set[asyncio.Queue[Change]] = set()


@strawberry.type
class Query:
    @strawberry.field
    def publish(self, text: str) -> int:
        memory_id, now = strawberry.ID(f"mem_{secrets.token_hex(12)}"), datetime.now(UTC)
        node = Memory(id=memory_id, revision=1, text=text, speaker="Ana", tags=[], occurred_at=now)
        cursor = Cursor(secrets.token_urlsafe(120))
        change = Change(kind=ChangeKind.CREATED, cursor=cursor, record_id=memory_id, node=node)
        for queue in queues:
            queue.put_nowait(change)
        return len(queues)


@strawberry.type
class Subscription:
    @strawberry.subscription
    async def changes(
        self, scope: list[str], types: list[RecordType], after: Cursor | None = None
    ) -> AsyncGenerator[Change]:
        queue: asyncio.Queue[Change] = asyncio.Queue()
        queues.add(queue)
        try:
            yield Change(kind=ChangeKind.CHECKPOINT, cursor=after)
            while True:
                yield await queue.get()
        finally:
            queues.remove(queue)


if __name__ == "__main__":
    config = StrawberryConfig(scalar_map={Cursor: strawberry.scalar(name="Cursor")})
    schema = strawberry.Schema(Query, subscription=Subscription, types=[Memory], config=config)
    listener = bind("127.0.0.1", int(sys.argv[sys.argv.index("--port") + 1]))
    listener.listen()
    print(f"Reverie is ready at {url_of(listener)}", flush=True)
    app = GraphQL(schema)
    uvicorn.Server(uvicorn.Config(app, log_level="warning", lifespan="off")).run([listener])

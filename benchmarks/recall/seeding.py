"""Fills a database with large scopes directly, from messages that are embedded only once."""

from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path

import pymongo

from benchmarks.recall.offline import default_model
from benchmarks.support.conversations import Conversation
from engine.core import clock, scope
from engine.records import Document, Memory, MemoryKind, new_id
from engine.store.layout import VECTORS
from engine.store.store import Store


async def seed(
    uri: str,
    database: str,
    conversations: Sequence[Conversation],
    sizes: dict[str, int],
    cache: Path | None,
) -> None:
    """Gives each named scope that many messages, going round the conversations as need be."""
    await (await Store.open(uri, database)).close()
    source = [(c.name, message) for c in conversations for message in c.messages]
    memories = _memories(cycle(source), len(source), sizes)
    async with default_model(cache) as model:
        with pymongo.MongoClient(uri) as client:
            while batch := list(islice(memories, 2000)):
                client[database][Memory.collection].insert_many(batch)
                client[database][VECTORS].insert_many([await model.vectors(m) for m in batch])


def _memories(
    source: Iterator[tuple[str, Document]], per_round: int, sizes: dict[str, int]
) -> Iterator[Document]:
    now = clock.now()
    for name, size in sizes.items():
        for number, (conversation, message) in enumerate(islice(source, size)):
            occurred, arrival = clock.parse_time(message["occurredAt"]), f"{number:025x}"
            yield Memory(
                id=new_id(Memory.id_prefix),
                scope=scope.encode([name]),
                created_at=now,
                updated_at=now,
                sort_key=clock.sortable(occurred) + arrival,
                arrival=arrival,
                kind=MemoryKind.MESSAGE,
                text=message["text"],
                key=str(number),
                session=f"{number // per_round} {conversation} {message['session']}",
                speaker=message["speaker"],
                occurred_at=occurred,
            ).to_document()

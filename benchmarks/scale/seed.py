"""Fills a database with large scopes directly, from messages that are embedded only once."""

import asyncio
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path

import click
import pymongo

from benchmarks.recall.offline import default_model
from benchmarks.support.conversations import FOLDERS, Conversation, read_folders
from benchmarks.support.serving import serving
from engine.core import clock, scope
from engine.language.passages import split_passages
from engine.records import Document, Entity, Memory, MemoryKind, new_id
from engine.store.layout import VECTORS

SIZES = {f"{size:,}": size for size in (1_000, 10_000, 100_000, 1_000_000)}
"""By the name of the scope."""
SHARES = {"half": 2, "a twentieth": 20, "a thousandth": 1000}
"""One memory in so many has this name as true in its metadata, and the entity `entity_of` it."""


def entity_of(share: str) -> str:
    return f"{Entity.id_prefix}_{SHARES[share]:024x}"


async def seed(
    uri: str,
    database: str,
    conversations: Sequence[Conversation],
    sizes: dict[str, int],
    cache: Path | None,
) -> None:
    """Gives each named scope that many messages, going round the conversations as need be.

    Only those of one passage are used. A server must have made the database.
    """
    source = [
        (conversation.name, message)
        for conversation in conversations
        for message in conversation.messages
        if len(split_passages(message["text"])) == 1
    ]
    memories = _memories(source, sizes)
    async with default_model(cache) as model:
        vectors = {m["text"]: await model.vectors(m | {"_id": "", "scope": ""}) for _, m in source}
    with pymongo.MongoClient(uri) as client:
        while batch := list(islice(memories, 2000)):
            client[database][Memory.collection].insert_many(batch)
            client[database][VECTORS].insert_many(
                [vectors[m["text"]] | {"_id": m["_id"], "scope": m["scope"]} for m in batch]
            )


def _memories(source: Sequence[tuple[str, Document]], sizes: dict[str, int]) -> Iterator[Document]:
    now, endless = clock.now(), cycle(source)
    for name, size in sizes.items():
        for number, (conversation, message) in enumerate(islice(endless, size)):
            occurred, arrival = clock.parse_time(message["occurredAt"]), f"{number:025x}"
            shares = [share for share, every in SHARES.items() if number % every == 0]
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
                session=f"{number // len(source)} {conversation} {message.get('session')}",
                speaker=message.get("speaker"),
                role=message.get("role"),
                metadata=dict.fromkeys(shares, True),
                entity_ids=[entity_of(share) for share in shares],
                occurred_at=occurred,
                novelty=1,
            ).to_document()


@click.command(help=__doc__)
@FOLDERS
@click.option("--mongo-uri", required=True, help="A replica set to write to.")
@click.option("--database", default="scale", show_default=True)
@click.option("--largest", default=1_000_000, show_default=True)
@click.option("--checkout", type=Path, help="Another version, for which to make the database.")
@click.option("--cache", type=Path, help="A folder to keep vectors in.")
def main(
    folders: list[Path],
    mongo_uri: str,
    database: str,
    largest: int,
    checkout: Path | None,
    cache: Path | None,
) -> None:
    with serving(mongo_uri, database, checkout=checkout):
        sizes = {name: size for name, size in SIZES.items() if size <= largest}
    asyncio.run(seed(mongo_uri, database, read_folders(folders), sizes, cache))


if __name__ == "__main__":
    main()

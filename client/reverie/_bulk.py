"""For adapters, whose callers know nothing of the server's limits on a call."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from reverie.client import Client
from reverie.inputs import MemoryInput, Scope
from reverie.models import Page

T = TypeVar("T")

PAGE = 100
BATCH = 100
# JSON of this length cannot hold more values than one call may.
BATCH_CHARACTERS = 200_000
QUERY_CHARACTERS = 20_000
TEXT_BYTES = 2**20


def cut_query(query: str) -> str:
    return cut_text(query)[:QUERY_CHARACTERS]


def cut_text(text: str) -> str:
    """What a memory can hold of a text. Half of a surrogate pair becomes a question mark."""
    return text.strip().encode(errors="replace")[:TEXT_BYTES].decode(errors="ignore")


def remember_all(client: Client, scope: Scope, memories: Iterable[MemoryInput]) -> None:
    batch: list[MemoryInput] = []
    size = 0
    for memory in memories:
        length = len(json.dumps(memory, default=str, skipkeys=True))
        if batch and (len(batch) == BATCH or size + length > BATCH_CHARACTERS):
            client.remember_many(batch, scope=scope)
            batch, size = [], 0
        batch.append(memory)
        size += length
    if batch:
        client.remember_many(batch, scope=scope)


def forget_keys(client: Client, scope: Scope, keys: list[str], tags: Sequence[str] = ()) -> None:
    for at in range(0, len(keys), BATCH):
        client.forget_memories(scope=scope, filter={"keys": keys[at : at + BATCH], "tags": tags})


def every(fetch: Callable[..., Page[T]], first: int = PAGE) -> Iterator[T]:
    """The nodes of one page after another, for as long as they are asked for."""
    page = fetch(first=max(1, min(first, PAGE)))
    yield from page.nodes
    while page.next_cursor is not None:
        page = fetch(first=PAGE, after=page.next_cursor)
        yield from page.nodes

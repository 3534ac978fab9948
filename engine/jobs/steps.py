"""Cuts a job into steps of about a second. Other scopes' jobs can run between two."""

from engine.jobs.job import JobKind
from engine.records import Document, Memory
from engine.store.store import Store

STEP_SIZES = {JobKind.EMBED: (100, 20_000), JobKind.LINK: (200, 100_000)}
"""The most memories and bytes of text in a step. Other kinds bound their own work."""


def fills_a_step(kind: JobKind, memories: int) -> bool:
    return kind in STEP_SIZES and memories >= STEP_SIZES[kind][0]


async def next_step(store: Store, kind: JobKind, scope: str, memory_ids: list[str]) -> list[str]:
    """The first of the ids, and at least one. Those of erased memories take no room."""
    if len(memory_ids) == 1 or kind not in STEP_SIZES:
        return memory_ids
    these: Document = {"scope": scope, "_id": {"$in": memory_ids}}
    size: Document = {"size": {"$strLenBytes": {"$ifNull": ["$archived_text", "$text"]}}}
    found = await store.documents(Memory.collection, these, size)
    sizes = {memory["_id"]: memory["size"] for memory in found}
    most_memories, most_bytes = STEP_SIZES[kind]
    count = total = 0
    for position, memory_id in enumerate(memory_ids):
        if memory_id in sizes:
            count, total = count + 1, total + sizes[memory_id]
            if count > most_memories or (count > 1 and total > most_bytes):
                return memory_ids[:position]
    return memory_ids

"""Keys and queries for the facts that the model wrote, and how they are ended."""

from datetime import datetime

from engine.memories.summaries import end_stale_summaries
from engine.records import Document, Memory, MemoryKind
from engine.records.memory import unexpired
from engine.store.changeset import Changeset

OBSERVED = "observed"
REFLECTED = "reflected"
CONFIDENCE = 0.7

COMPARED = "compared"
"""In `Memory.reflections` once the fact has been compared with others."""


def key_for(message: Memory, kind: str, number: int) -> str:
    """Each fact needs its own key, or it would merge with an equal fact that has ended."""
    return f"{OBSERVED}:{message.id}:{message.revision}:{kind}:{number}"


def with_key_prefix(*parts: str) -> Document:
    """The records whose keys begin with these parts."""
    prefix = ":".join(parts)
    return {"key": {"$gt": f"{prefix}:", "$lt": f"{prefix};"}}


def current_facts(now: datetime, *of_message: str) -> Document:
    """The model's unended facts. One that a caller also stated is not fragile, so is excluded."""
    unended = {"kind": MemoryKind.FACT, "fragile": True, "valid_to": None}
    return with_key_prefix(OBSERVED, *of_message) | unended | unexpired(now)


async def end_facts(changeset: Changeset[Memory], ends: dict[str, datetime]) -> int:
    """End tracked facts, and the summaries that repeat them. Returns how many memories ended."""
    for memory in changeset.records:
        if memory.id in ends:
            memory.stated_valid_to = memory.valid_to = max(ends[memory.id], memory.start)
    return len(ends) + await end_stale_summaries(changeset)

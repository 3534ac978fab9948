"""The facts that the model wrote: how they are told from others, and how they end."""

from datetime import datetime

from engine.records import Document, Memory, MemoryKind
from engine.records.memory import unexpired
from engine.store.changeset import Changeset

OBSERVED = "observed"
REFLECTED = "reflected"
CONFIDENCE = 0.7

# The steps of reflection, as `Memory.reflections` lists them.
COMPARED = "compared"
SUMMARIZED = "summarized"


def key_for(message: Memory, kind: str, number: int) -> str:
    """Without a key of its own, a fact would merge with an equal one that has ended."""
    return f"{OBSERVED}:{message.id}:{message.revision}:{kind}:{number}"


def keyed(*parts: str) -> Document:
    """The records whose keys begin with these parts."""
    prefix = ":".join(parts)
    return {"key": {"$gt": f"{prefix}:", "$lt": f"{prefix};"}}


def standing_facts(now: datetime, *of_message: str) -> Document:
    return keyed(OBSERVED, *of_message) | {"kind": MemoryKind.FACT} | _unended(now)


async def end_facts(changeset: Changeset[Memory], ends: dict[str, datetime]) -> int:
    """End tracked facts, and the summaries that repeat them. Returns how many memories ended."""
    if not ends:
        return 0
    now = changeset.transaction.now
    citing = {"source_ids": {"$in": list(ends)}} | keyed(REFLECTED) | _unended(now)
    summaries = await changeset.find(citing)
    for memory in changeset.records:
        if memory.id in ends or memory in summaries:
            memory.stated_valid_to = memory.valid_to = max(ends.get(memory.id, now), memory.start)
    orphaned = [source_id for summary in summaries for source_id in summary.source_ids]
    for fact in await changeset.find({"_id": {"$in": orphaned}}):
        fact.reflections = [step for step in fact.reflections if step != SUMMARIZED]
    return len(ends) + len(summaries)


def _unended(now: datetime) -> Document:
    """What a caller has stated too is no longer fragile, and no longer the model's to end."""
    return {"fragile": True, "valid_to": None} | unexpired(now)

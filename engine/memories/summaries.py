"""The summaries that the server writes from other memories."""

from engine.records import Memory, MemoryKind
from engine.store.changeset import Changeset

SUMMARIZED = "summarized"
"""In `Memory.reflections` while an LLM's summary covers the fact."""


def is_own_summary(memory: Memory) -> bool:
    return memory.kind is MemoryKind.SUMMARY and memory.fragile


def is_compaction(memory: Memory) -> bool:
    return is_own_summary(memory) and memory.session is not None


async def end_stale_summaries(changeset: Changeset[Memory]) -> int:
    """End those whose sources no longer say the same, so that they are made anew."""
    changed = [
        memory.id
        for memory in changeset.records
        if (stored := changeset.stored(memory)) and _outdates_summaries(stored, memory)
    ]
    if not changed:
        return 0
    current = {"kind": MemoryKind.SUMMARY, "fragile": True, "valid_to": None}
    summaries = await changeset.find({"source_ids": {"$in": changed}} | current)
    for summary in summaries:
        summary.stated_valid_to = summary.valid_to = changeset.transaction.now
    if covered := [source_id for summary in summaries for source_id in summary.source_ids]:
        for fact in await changeset.find({"_id": {"$in": covered}, "reflections": SUMMARIZED}):
            fact.reflections = [step for step in fact.reflections if step != SUMMARIZED]
    return len(summaries)


def _outdates_summaries(stored: Memory, memory: Memory) -> bool:
    reworded = (stored.full_text, stored.speaker) != (memory.full_text, memory.speaker)
    if SUMMARIZED in stored.reflections:
        return reworded or memory.valid_to is not None
    return reworded and memory.kind is MemoryKind.MESSAGE

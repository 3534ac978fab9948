"""The summaries that the server writes from other memories."""

from engine.records import Memory, MemoryKind


def is_compaction(memory: Memory) -> bool:
    return memory.kind is MemoryKind.SUMMARY and memory.fragile and memory.session is not None

"""Storing, revising and listing memories."""

from engine.memories.drafts import MemoryDraft, MemoryPatch
from engine.memories.filters import MemoryFilter, MetadataCondition
from engine.memories.service import Memories
from engine.records import Memory, MemoryKind

__all__ = [
    "Memories",
    "Memory",
    "MemoryDraft",
    "MemoryFilter",
    "MemoryKind",
    "MemoryPatch",
    "MetadataCondition",
]

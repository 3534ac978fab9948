"""Applies a patch to one memory."""

from datetime import datetime

from engine.core.unset import UNSET
from engine.memories.drafts import MemoryPatch
from engine.records import Memory
from engine.records.memory import DEFAULT_CONFIDENCE, DEFAULT_IMPORTANCE
from engine.records.validity import check_validity
from engine.store.changeset import Changeset
from engine.store.timeline import Timeline


async def apply_patch(
    patch: MemoryPatch, if_revision: int | None, changeset: Changeset[Memory], memory: Memory
) -> None:
    memory.check_revision(if_revision)
    if isinstance(patch.text, str):
        memory.reword(patch.text)
    if patch.tags is not UNSET:
        memory.tags = list(dict.fromkeys(patch.tags or ()))
    if patch.metadata is not UNSET:
        memory.metadata = patch.metadata or {}
    if patch.importance is not UNSET:
        memory.importance = DEFAULT_IMPORTANCE if patch.importance is None else patch.importance
    if patch.confidence is not UNSET:
        memory.confidence = DEFAULT_CONFIDENCE if patch.confidence is None else patch.confidence
    if patch.expires_at is not UNSET:
        memory.expires_at = patch.expires_at
    if patch.valid_to is not UNSET:
        check_validity("patch.validTo", memory.valid_from, patch.valid_to)
        await end_validity(changeset, memory, patch.valid_to)


async def end_validity(changeset: Changeset[Memory], memory: Memory, end: datetime | None) -> None:
    memory.stated_valid_to = memory.valid_to = end
    if memory.slot is not None:
        (await Timeline.load(changeset, {"slot": memory.slot}, [memory.valid_from])).update_ends()

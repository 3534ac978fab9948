"""Facts that consolidation flagged as contradicting each other. Both sides carry the flag."""

from engine.memories.revision import end_validity
from engine.records import Memory
from engine.store.changeset import Changeset
from engine.store.transaction import Transaction


def flag(one: Memory, other: Memory) -> None:
    one.conflict_ids = [*one.conflict_ids, other.id]
    other.conflict_ids = [*other.conflict_ids, one.id]


async def resolve_in_favour(
    keep_others: bool, changeset: Changeset[Memory], memory: Memory
) -> None:
    now = changeset.transaction.now
    for other in await _unflag(changeset, [memory]):
        if not keep_others and other.is_valid_at(now):
            await end_validity(changeset, other, now)
            # So that its relations hold again, if the other's had ended them.
            memory.restate(now)


async def drop_stale_conflicts(changeset: Changeset[Memory]) -> None:
    """A fact that was reworded or ended no longer says what was flagged."""
    changed = [
        memory
        for memory in changeset.records
        if memory.conflict_ids
        and (stored := changeset.stored(memory))
        and (stored.full_text, stored.valid_to) != (memory.full_text, memory.valid_to)
    ]
    await _unflag(changeset, changed)


async def clear_conflicts(transaction: Transaction, erased: list[Memory]) -> None:
    changeset = Changeset(transaction, Memory)
    await _unflag(changeset, erased)
    await changeset.save()


async def _unflag(changeset: Changeset[Memory], memories: list[Memory]) -> list[Memory]:
    """Returns those that they were in conflict with."""
    ids = {memory.id for memory in memories}
    opposed = [each for memory in memories for each in memory.conflict_ids]
    others = await changeset.find({"_id": {"$in": opposed}}) if opposed else []
    for other in others:
        other.conflict_ids = [each for each in other.conflict_ids if each not in ids]
    for memory in memories:
        memory.conflict_ids = []
    return others

"""A `remember` call, and which calls can share a transaction."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from engine.core.errors import Unavailable
from engine.memories.drafts import MemoryDraft
from engine.records import MemoryKind

GROUP_MEMORIES = 100
GROUP_CHARACTERS = 200_000


@dataclass(frozen=True)
class RememberCall:
    """One caller's checked drafts."""

    drafts: Sequence[MemoryDraft]
    idempotency_key: str | None = None
    wait: bool = False
    refusal: Unavailable | None = None
    """Raised if it would queue a job. A retry of a stored call queues none."""


def first_group(calls: Iterable[RememberCall]) -> int:
    """How many of the first calls are small together, and name nothing in common."""
    named: set[tuple[str, str]] = set()
    count = memories = characters = 0
    for call in calls:
        memories += len(call.drafts)
        if memories > GROUP_MEMORIES or call.refusal:
            break
        characters += len(repr(call.drafts))
        names = _names(call)
        if characters > GROUP_CHARACTERS or names & named:
            break
        named |= names
        count += 1
    return max(count, 1)


def _names(call: RememberCall) -> set[tuple[str, str]]:
    """What could lead another call to the same memory."""
    names = [("call", call.idempotency_key)]
    for draft in call.drafts:
        repeatable = None if draft.resolved_kind is MemoryKind.MESSAGE else draft.text
        names += [("key", draft.key), ("slot", draft.slot), ("text", repeatable)]
    return {(kind, name) for kind, name in names if name is not None}

"""Receipts, by which a retried `remember` finds the memories that its first try stored."""

from collections.abc import Sequence
from hashlib import blake2b

from engine.memories.drafts import MemoryDraft


def receipts_for(idempotency_key: str, drafts: Sequence[MemoryDraft]) -> list[str]:
    """One for each draft. They are stored, so the same call must give them in every release."""
    call = f"({idempotency_key!r}, [{', '.join(map(_describe, drafts))}])"
    digest = blake2b(call.encode(), digest_size=10).hexdigest()
    return [f"{digest}{position}" for position in range(len(drafts))]


def _describe(draft: MemoryDraft) -> str:
    """This text is frozen, whatever the classes are called. Append a new field only when set."""
    kind = "None" if draft.kind is None else f"<MemoryKind.{draft.kind}: '{draft.kind}'>"
    return (
        f"MemoryDraft(text={draft.text!r}, kind={kind}, key={draft.key!r}, slot={draft.slot!r}, "
        f"session={draft.session!r}, speaker={draft.speaker!r}, role={draft.role!r}, "
        f"tags={draft.tags!r}, metadata={draft.metadata!r}, importance={draft.importance!r}, "
        f"confidence={draft.confidence!r}, occurred_at={draft.occurred_at!r}, "
        f"valid_from={draft.valid_from!r}, valid_to={draft.valid_to!r}, "
        f"expires_at={draft.expires_at!r}, source_ids={draft.source_ids!r}, "
        f"fragile={draft.fragile!r})"
    )

"""What callers send to store or change a memory, and the checks that need no database."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from engine.core.errors import BadInput, LimitExceeded
from engine.core.limits import Limits, check_fraction, check_label, check_labels, check_length
from engine.core.unset import UNSET, Unset
from engine.records import MemoryKind
from engine.records.metadata import check_metadata
from engine.records.validity import check_validity


@dataclass(kw_only=True)
class MemoryDraft:
    """A memory as a caller gives it, before it is stored."""

    text: str
    kind: MemoryKind | None = None
    key: str | None = None
    slot: str | None = None
    session: str | None = None
    speaker: str | None = None
    role: str | None = None
    tags: list[str] | None = None
    metadata: Any = None
    importance: float | None = None
    confidence: float | None = None
    occurred_at: datetime | None = None
    valid_from: datetime | None = None
    valid_to: datetime | None = None
    expires_at: datetime | None = None
    source_ids: list[str] | None = None
    fragile: bool = False

    @property
    def resolved_kind(self) -> MemoryKind:
        spoken = self.session or self.speaker or self.role
        return self.kind or (MemoryKind.MESSAGE if spoken else MemoryKind.FACT)

    def check(self, prefix: str, limits: Limits) -> int:
        """Returns how many values its metadata holds. `prefix` goes before a field's name."""
        limits.check_text(f"{prefix}text", self.text)
        for name in ("key", "slot", "session", "speaker", "role"):
            check_label(f"{prefix}{name}", getattr(self, name))
        if self.kind is MemoryKind.BLOCK and self.key is None:
            raise BadInput(f"{prefix}key: a BLOCK needs one, which is its name")
        check_labels(f"{prefix}tags", self.tags or [])
        check_fraction(f"{prefix}importance", self.importance)
        check_fraction(f"{prefix}confidence", self.confidence)
        check_validity(f"{prefix}validTo", self.valid_from, self.valid_to)
        check_length(f"{prefix}sourceIds", self.source_ids or [], limits.max_batch)
        return check_metadata(f"{prefix}metadata", self.metadata, limits)


def check_drafts(drafts: Sequence[MemoryDraft], limits: Limits) -> None:
    limits.check_batch("memories", drafts)
    first_use: dict[str, int] = {}
    values = 0
    for position, draft in enumerate(drafts):
        values += draft.check(f"memories[{position}].", limits)
        if values > limits.max_metadata_values:
            raise LimitExceeded(
                f"memories: their metadata has more than {limits.max_metadata_values} values; "
                "send fewer at a time"
            )
        if draft.key is not None and first_use.setdefault(draft.key, position) != position:
            raise BadInput(
                f"memories[{first_use[draft.key]}] and memories[{position}] "
                f"have the same key, {draft.key!r}"
            )


@dataclass(kw_only=True)
class MemoryPatch:
    """Changes to a memory. An UNSET field is left as it is."""

    text: str | Unset | None = UNSET
    tags: list[str] | Unset | None = UNSET
    metadata: Any = UNSET
    importance: float | Unset | None = UNSET
    confidence: float | Unset | None = UNSET
    valid_to: datetime | Unset | None = UNSET
    expires_at: datetime | Unset | None = UNSET

    def check(self, limits: Limits) -> None:
        if self.text is None:
            raise BadInput("patch.text: cannot be null; to remove a memory, forget it")
        if self.text is not UNSET:
            limits.check_text("patch.text", self.text)
        if self.tags is not UNSET:
            check_labels("patch.tags", self.tags or [])
        if self.metadata is not UNSET:
            check_metadata("patch.metadata", self.metadata, limits)
        if self.importance is not UNSET:
            check_fraction("patch.importance", self.importance)
        if self.confidence is not UNSET:
            check_fraction("patch.confidence", self.confidence)

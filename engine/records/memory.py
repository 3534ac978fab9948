import json
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from hashlib import blake2b
from typing import Any, ClassVar

from engine.core.clock import EARLIEST
from engine.records import strength as curve
from engine.records.document import Document
from engine.records.index import Index
from engine.records.metadata import facets
from engine.records.validity import TemporalRecord

DEFAULT_IMPORTANCE = 0.5
DEFAULT_CONFIDENCE = 1.0


class MemoryKind(StrEnum):
    MESSAGE = "MESSAGE"
    FACT = "FACT"
    PROCEDURE = "PROCEDURE"
    DOCUMENT = "DOCUMENT"
    SUMMARY = "SUMMARY"
    BLOCK = "BLOCK"


@dataclass(kw_only=True)
class Memory(TemporalRecord):
    id_prefix = "mem"
    collection = "memories"
    indexes = (
        # The last three keys let counts and validity checks skip the documents.
        Index("scope", "sort_key", "expires_at", "valid_from", "valid_to"),
        Index("sort_key", "scope"),
        Index("scope", "session", "sort_key", "expires_at"),
        Index("scope", "entity_ids", "sort_key", having="entity_ids"),
        Index("scope", "relation_ids", "sort_key", having="relation_ids"),
        Index("scope", "key", having="key", unique=True),
        Index("scope", "fingerprint", having="fingerprint"),
        Index("scope", "slot", "valid_from", "arrival", having="slot"),
        Index("scope", "source_ids", "sort_key", having="source_ids"),
        Index("scope", "restates", having="restates"),
        Index("scope", "receipts", having="receipts"),
        Index("scope", "conflict_ids", having="conflict_ids"),
        Index("scope", "subject", "sort_key", having="subject"),
        Index("scope", "novelty", "sort_key"),
        Index("scope", "kind", "importance", "sort_key"),
        Index("expires_at", where={"expires_at": {"$gte": EARLIEST}}),
    )
    history_collection: ClassVar[str] = "memory_history"

    kind: MemoryKind
    text: str
    key: str | None = None
    slot: str | None = None
    session: str | None = None
    speaker: str | None = None
    role: str | None = None
    tags: list[str] = field(default_factory=list)
    metadata: dict[str, Any] = field(default_factory=dict)
    importance: float = DEFAULT_IMPORTANCE
    confidence: float = DEFAULT_CONFIDENCE
    occurred_at: datetime
    expires_at: datetime | None = None
    archived_text: str | None = None
    """The exact text, while `text` is only its gist."""
    successes: int = 0
    failures: int = 0
    conflict_ids: list[str] = field(default_factory=list)
    duplicate_of: str | None = None

    source_ids: list[str] = field(default_factory=list, compare=False)
    independent: bool = field(default=True, compare=False)
    """Was stated without sources at least once, so it outlives them."""
    fragile: bool = field(default=False, compare=False)
    """The server wrote it from its sources, so it is erased with any one of them."""
    reinforcements: int = field(default=0, compare=False)
    reinforced_at: datetime | None = field(default=None, compare=False)
    restates: str | None = field(default=None, compare=False)
    """The id that its writer was given, before a late entry in its slot split it off."""
    receipts: list[str] = field(default_factory=list, compare=False)
    """Its places in the latest calls that had an idempotency key."""
    linked_as: str | None = field(default=None, compare=False)
    """A digest of what was last found in it."""
    entity_ids: list[str] = field(default_factory=list, compare=False)
    relation_ids: list[str] = field(default_factory=list, compare=False)
    """The relations that it is a source of."""
    cited_by: list[str] = field(default_factory=list, compare=False)
    """Those of them that a caller gave it to, which relinking leaves alone."""
    placed_at: datetime | None = field(default=None, compare=False)
    """The time under which an episode counts this message."""
    highlight: str = field(default="", compare=False)
    salience: float = field(default=0.0, compare=False)
    uses: int = field(default=0, compare=False)
    used_at: datetime | None = field(default=None, compare=False)
    stability: float | None = field(default=None, compare=False)
    novelty: float | None = field(default=None, compare=False)
    """None until consolidation has seen this text."""
    signature: str | None = field(default=None, compare=False)
    """Shared by facts that differ only in trifles."""
    subject: str | None = field(default=None, compare=False)
    """Shared by facts about the same thing, which conflict where their `stance` differs."""
    stance: str | None = field(default=None, compare=False)
    observation: Document | None = field(default=None, compare=False)
    """The entities and relations that an LLM found in a message, and in which wording."""
    reflections: list[str] = field(default_factory=list, compare=False)
    """The steps of an LLM's reflection that are done with this fact."""

    @property
    def full_text(self) -> str:
        return self.archived_text or self.text

    @property
    def start(self) -> datetime:
        """From when the things that it states hold."""
        return self.valid_from or self.occurred_at

    def __post_init__(self) -> None:
        self.kind = MemoryKind(self.kind)

    @property
    def fingerprint(self) -> str | None:
        """Shared by memories that say the same thing. Messages are never the same."""
        if self.kind is MemoryKind.MESSAGE or self.duplicate_of is not None:
            return None
        identity = json.dumps([self.kind, self.full_text, self.session, self.speaker, self.slot])
        return blake2b(identity.encode(), digest_size=16).hexdigest()

    def reword(self, text: str) -> None:
        if text != self.full_text:
            self.text, self.archived_text, self.restated_at = text, None, []
            self.novelty = self.signature = self.subject = self.stance = None

    def strength(self, now: datetime) -> float:
        stability = self.stability or curve.first_stability(self.importance)
        return curve.strength(stability, self.used_at or self.occurred_at, now)

    def scale_stability(self, factor: float) -> None:
        scaled = factor * (self.stability or curve.first_stability(self.importance))
        self.stability = min(max(scaled, curve.LEAST_STABILITY), curve.MOST_STABILITY)

    def rehearse(self, now: datetime) -> None:
        """Back to full strength. The more it had faded, the more slowly it fades from now on."""
        self.scale_stability(1.05 + 2 * (1 - self.strength(now)))
        self.used_at = now

    def absorb(self, repeat: "Memory", now: datetime) -> None:
        """Take on what another statement of the same thing adds."""
        self.reinforcements += 1 + repeat.reinforcements
        self.reinforced_at = now
        self.rehearse(now)
        sources = dict.fromkeys([*self.source_ids, *repeat.source_ids])
        sources.pop(self.id, None)
        self.source_ids = list(sources)
        self.independent = self.independent or repeat.independent
        self.fragile = self.fragile and repeat.fragile
        # What was just stored must not vanish sooner than its caller asked.
        if self.expires_at is not None:
            self.expires_at = repeat.expires_at and max(self.expires_at, repeat.expires_at)

    def is_expired(self, moment: datetime) -> bool:
        return self.expires_at is not None and self.expires_at <= moment

    def to_document(self) -> Document:
        return super().to_document() | {
            "fingerprint": self.fingerprint,
            "facets": facets(self.metadata),
        }


def unexpired(moment: datetime) -> Document:
    return {"expires_at": {"$not": {"$lte": moment}}}

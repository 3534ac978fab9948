import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from hashlib import blake2b
from typing import Annotated, ClassVar, Self, TypeAlias, TypedDict

from engine.core.clock import EARLIEST, sortable
from engine.core.limits import MAX_MENTIONS, MAX_STATEMENTS
from engine.core.local_time import with_offset
from engine.language.authors import USER_ROLES, Author, author_of
from engine.language.names import name_key
from engine.records import strength as curve
from engine.records.claim import Claim, ClaimKind
from engine.records.document import Document
from engine.records.fields import (
    Constraint,
    Count,
    EntityId,
    ExportedAs,
    Fraction,
    Label,
    MaxItems,
    MemoryId,
    Metadata,
    NotExported,
    Receipts,
    RelationId,
    Text,
    Unique,
    UtcOffset,
)
from engine.records.index import Index
from engine.records.metadata import facets
from engine.records.validity import TemporalRecord

DEFAULT_IMPORTANCE = 0.5
DEFAULT_CONFIDENCE = 1.0
LINK_VERSION = 1
"""Memories that an earlier version linked are linked again in the background."""

_Stability: TypeAlias = Annotated[
    float, Constraint(ge=curve.LEAST_STABILITY, le=curve.MOST_STABILITY)
]


class _Observation(TypedDict):
    wording: Label
    mentions: Annotated[list[tuple[Label, Label | None]], MaxItems(MAX_MENTIONS)]
    statements: Annotated[list[tuple[Label, Label, Label, bool]], MaxItems(MAX_STATEMENTS)]


class MemoryKind(StrEnum):
    """What a memory's text is, which decides how it is linked, merged and shown."""

    MESSAGE = "MESSAGE"
    FACT = "FACT"
    PROCEDURE = "PROCEDURE"
    DOCUMENT = "DOCUMENT"
    SUMMARY = "SUMMARY"
    BLOCK = "BLOCK"


@dataclass(kw_only=True)
class Memory(TemporalRecord):
    """A text that can be recalled, with its links and the server's notes on it."""

    id_prefix = "mem"
    collection = "memories"
    indexes = (
        # The last three keys let counts and validity checks skip the documents.
        Index("scope", "sort_key", "expires_at", "valid_from", "valid_to"),
        Index("sort_key", "scope"),
        Index("scope", "session", "sort_key", "expires_at"),
        Index("scope", "entity_ids", "sort_key", having="entity_ids"),
        Index("scope", "relation_ids", "sort_key", having="relation_ids"),
        Index(
            "scope",
            "claims.subject_id",
            "claims.predicate",
            "claims.kind",
            "claims.terms",
            having="claims.subject_id",
        ),
        Index("scope", "speaker", having="speaker"),
        Index("scope", "tags", "sort_key", having="tags"),
        Index("scope", "key", having="key", unique=True),
        Index("scope", "fingerprint", having="fingerprint"),
        Index("scope", "slot", "valid_from", "arrival", having="slot"),
        Index("scope", "source_ids", "sort_key", having="source_ids"),
        Index("scope", "restates", having="restates"),
        Index("scope", "receipts", having="receipts"),
        Index("scope", "conflict_ids", having="conflict_ids"),
        Index("scope", "subject", "sort_key", having="subject"),
        Index("scope", "facets.p", "facets.v"),
        Index("scope", "novelty", "sort_key"),
        Index("scope", "kind", "importance", "sort_key"),
        Index("expires_at", where={"expires_at": {"$gte": EARLIEST}}),
        # These two give what a count of valid memories leaves out.
        Index("scope", "valid_to", where={"valid_to": {"$gte": EARLIEST}}),
        Index("scope", "valid_from", "valid_to", where={"valid_from": {"$gte": EARLIEST}}),
    )
    history_collection: ClassVar[str] = "memory_history"

    kind: MemoryKind
    text: Text
    key: Label | None = None
    slot: Label | None = None
    session: Label | None = None
    speaker: Label | None = None
    role: Label | None = None
    tags: Unique[Label] = field(default_factory=list)
    metadata: Metadata = field(default_factory=dict)
    importance: Fraction = DEFAULT_IMPORTANCE
    confidence: Fraction = DEFAULT_CONFIDENCE
    occurred_at: datetime
    utc_offset: UtcOffset | None = None
    """The minutes east of UTC that `occurred_at` was given with, if it stated any."""
    expires_at: datetime | None = None
    archived_text: Text | None = None
    """The exact text, while `text` is only its gist."""
    successes: Count = 0
    failures: Count = 0
    conflict_ids: Unique[MemoryId] = field(default_factory=list)
    duplicate_of: MemoryId | None = None

    source_ids: Unique[MemoryId] = field(default_factory=list, compare=False)
    independent: bool = field(default=True, compare=False)
    """Was stated without sources at least once, so it outlives them."""
    fragile: bool = field(default=False, compare=False)
    """The server wrote it from its sources, so it is erased with any one of them."""
    reinforcements: Count = field(default=0, compare=False)
    reinforced_at: datetime | None = field(default=None, compare=False)
    restates: MemoryId | None = field(default=None, compare=False)
    """The memory that this one was a repeat of, until a backdated entry in its slot split them."""
    receipts: Receipts = field(default_factory=list, compare=False)
    """A digest for each of the latest calls with an idempotency key that wrote it."""
    linked_as: Label | None = field(default=None, compare=False)
    """A digest of what extraction last found in it."""
    entity_ids: Unique[EntityId] = field(default_factory=list, compare=False)
    relation_ids: Unique[RelationId] = field(default_factory=list, compare=False)
    """The relations that it is a source of."""
    link_version: Count = field(default=0, compare=False)
    """The `LINK_VERSION` that last linked it."""
    claims: Annotated[list[Claim], MaxItems(3 * MAX_STATEMENTS)] = field(
        default_factory=list, compare=False
    )
    cited_by: Unique[RelationId] = field(default_factory=list, compare=False)
    """The relations for which a caller named it as a source. Relinking keeps these."""
    placed_at: datetime | None = field(default=None, compare=False)
    """The time under which an episode counts this message."""
    episode_id: NotExported[str | None] = field(default=None, compare=False)
    """None also for some messages that are in one: see `engine/episodes/membership.py`."""
    highlight: Annotated[str, Constraint(max_length=4000)] = field(default="", compare=False)
    salience: Annotated[float, Constraint(ge=0, le=10**6)] = field(default=0.0, compare=False)
    uses: Count = field(default=0, compare=False)
    used_at: datetime | None = field(default=None, compare=False)
    stability: _Stability | None = field(default=None, compare=False)
    novelty: Fraction | None = field(default=None, compare=False)
    """None until consolidation has seen this text."""
    signature: Label | None = field(default=None, compare=False)
    """Shared by facts that are near duplicates."""
    subject: Label | None = field(default=None, compare=False)
    """Shared by facts about the same thing, which conflict where their `stance` differs."""
    stance: Label | None = field(default=None, compare=False)
    observation: Annotated[Document, ExportedAs(_Observation)] | None = field(
        default=None, compare=False
    )
    """The entities and relations that an LLM found in a message, and a digest of that message."""
    reflections: list[Label] = field(default_factory=list, compare=False)
    """The steps of an LLM's reflection that have already processed this fact."""

    @staticmethod
    def sort_key_for(values: Document) -> str:
        return f"{sortable(values['occurred_at'])}{values['arrival']}"

    @property
    def full_text(self) -> str:
        return self.archived_text or self.text

    @property
    def occurred_as_given(self) -> datetime:
        """For the draft of a memory that is derived from this one, and so has its day."""
        return with_offset(self.occurred_at, self.utc_offset)

    @property
    def start(self) -> datetime:
        return self.valid_from or self.occurred_at

    @property
    def author(self) -> Author:
        return author_of(self.role, self.speaker)

    @property
    def is_by_user(self) -> bool:
        """Its "I" is the scope's user, and not a named speaker."""
        return self.author is Author.USER and name_key(self.speaker or "user") in USER_ROLES

    @property
    def statements(self) -> list[Claim]:
        return [claim for claim in self.claims if claim["kind"] == ClaimKind.STATES]

    def states_any(self, predicate: str) -> bool:
        return any(claim["predicate"] == predicate for claim in self.statements)

    @property
    def states_nothing(self) -> bool:
        """Neither its words nor a caller's citation make it the source of a statement."""
        return not (self.statements or self.cited_by)

    @property
    def needs_relinking(self) -> bool:
        return self.linked_as is not None and self.link_version < LINK_VERSION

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
        """Merge in a repeat of this memory: its count, its sources and its expiry."""
        self.reinforcements += 1 + repeat.reinforcements
        self.reinforced_at = now
        self.restate(repeat.start)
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

    def trace_of(self, previous: Self) -> Document:
        """It names its revision, because an older server copies it into the next one unchanged."""
        trace: Document = {"revision": previous.revision}
        if (previous.speaker, previous.tags) != (self.speaker, self.tags):
            trace["label_hashes"] = hash_labels(previous.speaker, previous.tags)
        return {"previous": trace}

    def tombstone(self) -> Document:
        return super().tombstone() | {"label_hashes": hash_labels(self.speaker, self.tags)}


def hash_labels(speaker: str | None, tags: Iterable[str]) -> list[bytes]:
    """Lets the feed route a change by speaker and tags without keeping their names."""
    labels = [f"tag {tag}" for tag in tags] + ([] if speaker is None else [f"speaker {speaker}"])
    return [blake2b(label.encode(), digest_size=12).digest() for label in labels]


def unexpired(moment: datetime) -> Document:
    return {"expires_at": {"$not": {"$lte": moment}}}

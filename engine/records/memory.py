import json
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from hashlib import blake2b
from typing import Any

from engine.records.metadata import facets
from engine.records.record import Document, RecordType
from engine.records.span import Spanned

DEFAULT_IMPORTANCE = 0.5
DEFAULT_CONFIDENCE = 1.0


class MemoryKind(StrEnum):
    MESSAGE = "MESSAGE"
    FACT = "FACT"
    PROCEDURE = "PROCEDURE"
    DOCUMENT = "DOCUMENT"
    SUMMARY = "SUMMARY"


@dataclass(kw_only=True)
class Memory(Spanned):
    record_type = RecordType.MEMORY
    id_prefix = "mem"
    collection = "memories"
    history_collection = "memory_history"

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

    source_ids: list[str] = field(default_factory=list, compare=False)
    independent: bool = field(default=True, compare=False)
    """Was stated without sources at least once, so it outlives them."""
    reinforcements: int = field(default=0, compare=False)
    reinforced_at: datetime | None = field(default=None, compare=False)
    entity_ids: list[str] = field(default_factory=list, compare=False)
    relation_ids: list[str] = field(default_factory=list, compare=False)
    """The relations that it is a source of."""
    cited_by: list[str] = field(default_factory=list, compare=False)
    """Those of them that a caller gave it to, which relinking leaves alone."""
    placed_at: datetime | None = field(default=None, compare=False)
    """The time under which an episode counts this message."""
    highlight: str = field(default="", compare=False)
    salience: float = field(default=0.0, compare=False)

    @property
    def start(self) -> datetime:
        """From when the things that it states hold."""
        return self.valid_from or self.occurred_at

    def __post_init__(self) -> None:
        self.kind = MemoryKind(self.kind)

    @property
    def fingerprint(self) -> str | None:
        """Shared by memories that say the same thing. Messages are never the same."""
        if self.kind is MemoryKind.MESSAGE:
            return None
        identity = json.dumps([self.kind, self.text, self.session, self.speaker, self.slot])
        return blake2b(identity.encode(), digest_size=16).hexdigest()

    def reword(self, text: str) -> None:
        if text != self.text:
            self.text, self.restated_at = text, []

    def is_expired(self, moment: datetime) -> bool:
        return self.expires_at is not None and self.expires_at <= moment

    def to_document(self) -> Document:
        return super().to_document() | {
            "fingerprint": self.fingerprint,
            "facets": facets(self.metadata),
        }


def unexpired(moment: datetime) -> Document:
    return {"expires_at": {"$not": {"$lte": moment}}}

import json
import secrets
from dataclasses import dataclass, fields
from datetime import datetime
from enum import Enum
from hashlib import blake2b
from typing import Any, ClassVar, Self, TypeAlias

from engine.core.errors import Conflict
from engine.records.metadata import to_json

Document: TypeAlias = dict[str, Any]


class RecordType(Enum):
    MEMORY = "MEMORY"
    ENTITY = "ENTITY"
    RELATION = "RELATION"
    EPISODE = "EPISODE"
    REMINDER = "REMINDER"
    SESSION_LOG = "SESSION_LOG"
    SCOPE_STATE = "SCOPE_STATE"


def new_id(prefix: str) -> str:
    return f"{prefix}_{secrets.token_hex(12)}"


def hash_session(session: str | None) -> str | None:
    """Lets the feed route an erasure by session without keeping the session's name."""
    return None if session is None else blake2b(session.encode(), digest_size=12).hexdigest()


@dataclass(kw_only=True)
class Record:
    """What every stored record has. Fields are stored under their own names.

    A field with `compare=False` is no part of a revision, and subscribers do not hear of it.
    """

    record_type: ClassVar[RecordType]
    id_prefix: ClassVar[str]
    collection: ClassVar[str]
    history_collection: ClassVar[str | None] = None

    id: str
    scope: str
    revision: int = 1
    created_at: datetime
    updated_at: datetime
    sort_key: str
    """Unique, and the order in which lists of this type are paged."""

    @property
    def ids(self) -> list[str]:
        """Every id that leads to this record."""
        return [self.id]

    @classmethod
    def by_ids(cls, ids: list[str]) -> Document:
        return {"_id": {"$in": ids}}

    def check_revision(self, expected: int | None) -> None:
        if expected not in (None, self.revision):
            raise Conflict(f"ifRevision: it is at revision {self.revision}, not {expected}")

    def to_document(self) -> Document:
        document = dict(vars(self))
        document["_id"] = document.pop("id")
        if "metadata" in document:
            # As text, so that any key and any number comes back unchanged.
            document["metadata"] = to_json(document["metadata"])
        return document

    @classmethod
    def from_document(cls, document: Document) -> Self:
        values = {f.name: document[f.name] for f in fields(cls) if f.name in document}
        values["id"] = document.get("record_id", document["_id"])
        if "metadata" in values:
            values["metadata"] = json.loads(values["metadata"])
        return cls(**values)

    def tombstone(self) -> Document:
        """What the feed needs to announce an erasure, and no content."""
        return {
            "_id": self.id,
            "scope": self.scope,
            "revision": self.revision + 1,
            "erased": True,
            "kind": getattr(self, "kind", None),
            "session_hash": hash_session(getattr(self, "session", None)),
        }

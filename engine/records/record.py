import json
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from hashlib import blake2b
from typing import Annotated, ClassVar, Self

from engine.core.errors import Conflict
from engine.records.document import Document, Stored, known_fields
from engine.records.fields import MAX_COUNT, AlwaysExported, Constraint, NotExported, SortKey
from engine.records.index import PAGED, Index
from engine.records.metadata import to_json


def new_id(prefix: str) -> str:
    return f"{prefix}_{secrets.token_hex(12)}"


def hash_session(session: str | None) -> str | None:
    """Lets the feed route an erasure by session without keeping the session's name."""
    return None if session is None else blake2b(session.encode(), digest_size=12).hexdigest()


@dataclass(kw_only=True)
class Record(Stored):
    """Base of everything that has an id and revisions, lives in a scope and is on the feed.

    Fields are stored under their own names, and exported as their types from `fields.py` say.
    A change to a field with `compare=False` makes no revision, and subscribers are not told of it.
    """

    id_prefix: ClassVar[str]
    collection: ClassVar[str]
    indexes: ClassVar[Sequence[Index]] = PAGED
    history_collection: ClassVar[str | None] = None
    """Where its earlier revisions are kept, if they are."""
    history_indexes: ClassVar[Sequence[Index]] = (
        Index("scope", "record_id", "revision"),
        Index("scope", "sort_key"),
    )

    id: str
    scope: NotExported[str]
    revision: AlwaysExported[Annotated[int, Constraint(ge=1, le=MAX_COUNT)]] = 1
    created_at: datetime
    updated_at: datetime
    sort_key: SortKey
    """Unique, and the order in which lists of this type are paged."""

    @staticmethod
    def sort_key_for(values: Document) -> str:
        """Rebuilds `sort_key` from exported fields. Override it unless the key is the arrival."""
        return str(values["arrival"])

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
        document = super().to_document()
        if "metadata" in document:
            # As text, so that any key and any number comes back unchanged.
            document["metadata"] = to_json(document["metadata"])
        return document

    @classmethod
    def from_document(cls, document: Document) -> Self:
        values = known_fields(cls, document)
        values["id"] = document.get("record_id", document["_id"])
        if "metadata" in values:
            values["metadata"] = json.loads(values["metadata"])
        return cls(**values)

    def trace_of(self, previous: Self) -> Document:
        """What the feed needs to know of the revision before, to be stored with this one."""
        return {}

    def tombstone(self) -> Document:
        """What the feed needs to announce an erasure, and no content."""
        return {
            "_id": self.id,
            "scope": self.scope,
            "revision": self.revision + 1,
            "erased": True,
            "kind": getattr(self, "kind", None),
            "session_hash": hash_session(getattr(self, "session", None)),
            "merged_ids": getattr(self, "merged_ids", []),
        }

from dataclasses import dataclass
from datetime import datetime

from engine.records import Document
from engine.rights import Role


@dataclass(frozen=True, kw_only=True)
class Key:
    id: str
    sort_key: str
    name: str | None
    role: Role
    scope: str
    reads_ancestors: bool
    created_at: datetime
    revoked_at: datetime | None = None

    def to_document(self, digest: str) -> Document:
        document = vars(self) | {"role": self.role.value, "digest": digest}
        document["_id"] = document.pop("id")
        return document

    @staticmethod
    def from_document(document: Document) -> "Key":
        values = {name: document[name] for name in document.keys() - {"_id", "role", "digest"}}
        return Key(id=document["_id"], role=Role(document["role"]), **values)

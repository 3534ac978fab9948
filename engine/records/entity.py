from dataclasses import dataclass, field
from typing import Any

from engine.language.names import name_anchor, name_key
from engine.records.document import Document
from engine.records.index import PAGED, Index
from engine.records.record import Record


@dataclass(kw_only=True)
class Entity(Record):
    id_prefix = "ent"
    collection = "entities"
    indexes = (
        *PAGED,
        Index("scope", "name_key", "type_key", having="name_key", unique=True),
        Index("scope", "name_keys"),
        Index("scope", "anchors"),
        Index("scope", "mention_count"),
        Index("ids"),
    )

    name: str
    type: str | None = None
    aliases: list[str] = field(default_factory=list)
    metadata: dict[str, Any] = field(default_factory=dict)
    mention_count: int = 0

    asserted: bool = field(default=False, compare=False)
    """A caller made or edited it, so it stays when nothing mentions it."""
    merged_ids: list[str] = field(default_factory=list, compare=False)
    redacted_below: int = field(default=0, compare=False)
    """Earlier revisions may show a name that came from erased text."""

    @property
    def names(self) -> list[str]:
        return [self.name, *self.aliases]

    @property
    def ids(self) -> list[str]:
        return [self.id, *self.merged_ids]

    @classmethod
    def by_ids(cls, ids: list[str]) -> Document:
        return {"ids": {"$in": ids}}

    def rename(self, name: str) -> None:
        self.name, self.sort_key = name, f"{name_key(name)}\t{self.id}"

    def to_document(self) -> Document:
        return super().to_document() | {
            "ids": self.ids,
            "name_key": name_key(self.name),
            "type_key": type_key(self.type),
            "name_keys": [name_key(name) for name in self.names],
            "anchors": [name_anchor(name) for name in self.names],
        }


def type_key(entity_type: str | None) -> str | None:
    return None if entity_type is None else name_key(entity_type)

from dataclasses import dataclass, field
from typing import Annotated, Any, TypeAlias

from engine.language.names import name_anchor, name_key, name_words
from engine.records.document import Document
from engine.records.fields import (
    Count,
    EntityId,
    FieldOption,
    Label,
    NotExported,
    Unique,
    json_check,
)
from engine.records.index import PAGED, Index
from engine.records.record import Record

# An entity holds the metadata of all that were merged into it, up to the size of a document.
_MergedMetadata: TypeAlias = Annotated[dict[str, Any], json_check(lambda _: 16 * 2**20)]


@dataclass(kw_only=True)
class Entity(Record):
    """A person, place or thing that memories mention: a node of the graph."""

    id_prefix = "ent"
    collection = "entities"
    indexes = (
        *PAGED,
        Index("scope", "name_key", "type_key", having="name_key", unique=True),
        Index("scope", "name_keys"),
        Index("scope", "name_words"),
        Index("scope", "anchors"),
        Index("scope", "mention_count"),
        Index("scope", "is_user", where={"is_user": True}),
        Index("ids"),
    )

    sort_key: NotExported[str]
    name: Label
    type: Label | None = None
    aliases: Unique[Label] = field(default_factory=list)
    metadata: _MergedMetadata = field(default_factory=dict)
    mention_count: Count = 0

    asserted: bool = field(default=False, compare=False)
    """A caller made or edited it, so it stays when nothing mentions it."""
    is_user: bool = field(default=False, compare=False)
    """It is whoever says "I" in this scope where no speaker is given."""
    type_is_guessed: bool = field(default=False, compare=False)
    """Extraction guessed the type, so any stated one replaces it."""
    stated_names: Unique[Label] = field(default_factory=list, compare=False)
    """The names that it gave for itself. Each goes with the last memory that says it."""
    merged_ids: Annotated[Unique[EntityId], FieldOption.OWN_ID] = field(
        default_factory=list, compare=False
    )
    redacted_below: Count = field(default=0, compare=False)
    """Earlier revisions may show a name that came from erased text."""

    @property
    def names(self) -> list[str]:
        return [self.name, *self.aliases]

    @property
    def stated_type(self) -> str | None:
        return None if self.type_is_guessed else self.type

    @property
    def ids(self) -> list[str]:
        return [self.id, *self.merged_ids]

    @classmethod
    def by_ids(cls, ids: list[str]) -> Document:
        return {"ids": {"$in": ids}}

    @staticmethod
    def sort_key_for(values: Document) -> str:
        return f"{name_key(values['name'])}\t{values['id']}"

    def rename(self, name: str) -> None:
        self.name = name
        self.sort_key = self.sort_key_for(vars(self))

    def to_document(self) -> Document:
        return super().to_document() | {
            "ids": self.ids,
            "name_key": name_key(self.name),
            "type_key": type_key(self.type),
            "name_keys": [name_key(name) for name in self.names],
            "name_words": name_words(self.names),
            "anchors": [name_anchor(name) for name in self.names],
        }


def type_key(entity_type: str | None) -> str | None:
    return None if entity_type is None else name_key(entity_type)

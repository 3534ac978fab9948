from dataclasses import dataclass, field
from typing import ClassVar

from engine.records.document import Document
from engine.records.fields import Count, EntityId, ErasedWith, Label, MemoryId
from engine.records.index import PAGED, Index
from engine.records.validity import TemporalRecord

MENTIONED_WITH = "mentioned_with"
_TYPED_FIRST = 2**40


@dataclass(kw_only=True)
class Relation(TemporalRecord):
    """A statement about two entities, true for a span of time: an edge of the graph.

    Its sources point to it, by their `relation_ids`, so it stays small however many they are.
    """

    id_prefix = "rel"
    collection = "relations"
    indexes = (
        *PAGED,
        Index("scope", "subject_id", "predicate", "valid_from", "arrival"),
        Index("scope", "subject_id", "object_id"),
        Index("scope", "predicate", "sort_key"),
        Index("scope", "ends", "sort_key"),
        Index("scope", "ends", "rank"),
        Index("scope", "ended_by", having="ended_by"),
    )
    history_collection: ClassVar[str] = "relation_history"
    history_indexes = (Index("scope", "record_id"), Index("scope", "sort_key"))

    subject_id: ErasedWith[EntityId]
    predicate: Label
    object_id: ErasedWith[EntityId]
    exclusive: bool = False
    weight: Count = 0
    """How many sources it has."""
    ended_by: MemoryId | None = field(default=None, compare=False)
    """The later memory whose words ended or replaced it, if one did."""

    asserted: bool = field(default=False, compare=False)
    """A caller stated or ended it, so its span does not follow its sources."""
    independent: bool = field(default=False, compare=False)
    """Was stated without sources at least once, so it outlives them."""

    @property
    def ends(self) -> list[str]:
        return [self.subject_id, self.object_id]

    @property
    def triple(self) -> tuple[str, str, str]:
        return self.subject_id, self.predicate, self.object_id

    def to_document(self) -> Document:
        rank = self.weight + (0 if self.predicate == MENTIONED_WITH else _TYPED_FIRST)
        return super().to_document() | {"ends": self.ends, "rank": rank}

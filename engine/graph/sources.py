"""Reads the memories that state or end relations, without their text."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import ClassVar

from engine.graph.spans import Ended, Stated
from engine.records import Document, Memory, Relation
from engine.records.claim import Claim, ClaimKind
from engine.store.transaction import Transaction


@dataclass(slots=True)
class Source:
    """The fields of a memory that decide when its relations held."""

    FIELDS: ClassVar[Document] = dict.fromkeys(
        (
            *("arrival", "occurred_at", "valid_from", "valid_to", "restated_at"),
            *("relation_ids", "cited_by", "claims", "independent"),
        ),
        1,
    )

    id: str
    arrival: str
    """Decides a tie of time. A derived memory that has ended loses it, as to an edited source."""
    moments: list[datetime]
    """When it was stated: at its start, and at each repeat."""
    valid_to: datetime | None
    relation_ids: list[str]
    cited_by: list[str]
    claims: list[Claim]

    @staticmethod
    def of(document: Document) -> "Source":
        start, end = document["valid_from"] or document["occurred_at"], document["valid_to"]
        repeats = [at for at in document["restated_at"] if start < at and (not end or at < end)]
        return Source(
            document["_id"],
            "" if end and not document.get("independent", True) else document["arrival"],
            [start, *repeats],
            end and max(start, end),
            document["relation_ids"],
            document["cited_by"],
            document.get("claims", []),
        )

    @staticmethod
    def of_memory(memory: Memory) -> "Source":
        return Source.of(vars(memory) | {"_id": memory.id})

    @staticmethod
    async def find(transaction: Transaction, query: Document) -> list["Source"]:
        return [
            *map(Source.of, await transaction.documents(Memory.collection, query, Source.FIELDS))
        ]

    def statements(self, relation: Relation) -> Iterator[Stated]:
        terms = frozenset(
            term
            for claim in self._claims(ClaimKind.STATES, relation.subject_id, relation.predicate)
            if claim["object_id"] == relation.object_id
            for term in claim["terms"]
        )
        for at in self.moments:
            yield Stated(at, self.arrival, self.id, relation.object_id, self.valid_to, terms)

    def endings(self) -> Iterator[Ended]:
        for claim in self.claims:
            if claim["kind"] == ClaimKind.ENDS:
                stated = self._claims(ClaimKind.STATES, claim["subject_id"], claim["predicate"])
                spared = frozenset(each["object_id"] for each in stated)
                yield from (Ended(at, self.arrival, self.id, claim, spared) for at in self.moments)

    def _claims(self, kind: ClaimKind, subject_id: str, predicate: str) -> Iterator[Claim]:
        wanted = kind, subject_id, predicate
        return (c for c in self.claims if (c["kind"], c["subject_id"], c["predicate"]) == wanted)

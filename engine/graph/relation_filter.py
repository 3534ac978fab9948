"""The conditions that a list of relations takes."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from engine.core.limits import check_labels
from engine.core.rights import Rights
from engine.records import Document, Entity
from engine.records.relation import MENTIONED_WITH
from engine.records.validity import valid_at
from engine.store.store import Store


@dataclass(frozen=True)
class RelationFilter:
    """Selects relations by their ends, predicate and valid time. All its conditions must hold."""

    subject_id: str | None = None
    object_id: str | None = None
    predicate: str | None = None
    predicates: Sequence[str] | None = None
    exclude_predicates: Sequence[str] | None = None
    valid_at: datetime | None = None
    any_validity: bool = False

    async def conditions(self, store: Store, rights: Rights, now: datetime) -> Document:
        query = {} if self.any_validity else valid_at(self.valid_at or now)
        if predicate := self._predicate():
            query["predicate"] = predicate
        return query | await self._ends(store, rights)

    def _predicate(self) -> Document:
        check_labels("predicates", list(self.predicates or ()))
        check_labels("excludePredicates", list(self.exclude_predicates or ()))
        tests = {"$eq": self.predicate, "$in": self.predicates, "$nin": self.exclude_predicates}
        return {test: value for test, value in tests.items() if value is not None}

    async def _ends(self, store: Store, rights: Rights) -> Document:
        named = {"subject_id": self.subject_id, "object_id": self.object_id}
        given = {field: each for field, each in named.items() if each is not None}
        if not given:
            return {}
        found = await store.get(rights, Entity, given.values())
        # Past revisions have the ids from before a merge.
        forward = {
            field: {"$in": found[each].ids if each in found else []}
            for field, each in given.items()
        }
        other_end = {"subject_id": "object_id", "object_id": "subject_id"}
        backward = {other_end[field]: ids for field, ids in forward.items()}
        return {
            # Implied by the rest, but it has the index.
            "ends": forward.get("object_id") or forward["subject_id"],
            "$or": [forward, backward | {"predicate": MENTIONED_WITH}],
        }

"""Conditions on memories, as MongoDB filters in which a caller's values are only ever data."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from engine.core.clock import sortable
from engine.core.errors import BadInput
from engine.core.limits import Limits, check_length
from engine.core.unset import UNSET
from engine.records import Document, MemoryKind
from engine.records.memory import unexpired
from engine.records.metadata import check_json, facet_path, facet_value
from engine.records.validity import valid_at


@dataclass(kw_only=True)
class MetadataCondition:
    """A test on the value at one path of a memory's metadata."""

    path: list[str]
    eq: Any = UNSET
    among: list[Any] | None = None
    gte: Any = None
    lte: Any = None
    exists: bool | None = None

    def check(self, name: str, limits: Limits) -> None:
        if not self.path:
            raise BadInput(f"{name}.path: cannot be empty")
        check_length(f"{name}.path", self.path, limits.max_metadata_depth)
        for operator, bound in (("gte", self.gte), ("lte", self.lte)):
            if bound is not None and (type(bound) is bool or type(facet_value(bound)) is bytes):
                raise BadInput(f"{name}.{operator}: expected a string or a 64-bit number")
        check_json(name, [None if self.eq is UNSET else self.eq, self.gte, self.lte], limits)
        check_json(f"{name}.in", self.among, limits)
        if not self.clauses():
            raise BadInput(f"{name}: give at least one of eq, in, gte, lte and exists")

    def clauses(self) -> list[Document]:
        path = facet_path(self.path)
        tests: Document = {}
        if self.eq is not UNSET:
            tests["$eq"] = facet_value(self.eq)
        if self.among is not None:
            tests["$in"] = [facet_value(value) for value in self.among]
        if self.gte is not None:
            tests["$gte"] = self.gte
        if self.lte is not None:
            tests["$lte"] = self.lte
        clauses: list[Document] = []
        if tests:
            clauses.append({"facets": {"$elemMatch": {"p": path, "v": tests}}})
        if self.exists is not None:
            clauses.append({"facets.p": {"$eq" if self.exists else "$ne": path}})
        return clauses


@dataclass(kw_only=True)
class MemoryFilter:
    """The conditions that select memories for a list, a recall or an erasure."""

    kinds: list[MemoryKind] | None = None
    keys: list[str] | None = None
    slot: str | None = None
    session: str | None = None
    speaker: str | None = None
    role: str | None = None
    tags: list[str] | None = None
    entity_id: str | None = None
    metadata: list[MetadataCondition] | None = None
    archived: bool | None = None
    in_conflict: bool | None = None
    since: datetime | None = None
    until: datetime | None = None
    valid_at: datetime | None = None
    any_validity: bool = False

    def check(self, limits: Limits) -> None:
        limits.check_batch("filter.keys", self.keys or [])
        check_length("filter.tags", self.tags or [])
        check_length("filter.metadata", self.metadata or [])
        for position, condition in enumerate(self.metadata or []):
            condition.check(f"filter.metadata[{position}]", limits)

    def conditions(self, now: datetime) -> Document:
        """Everything but the scope: what was asked for, valid at the time asked, not expired."""
        validity = {} if self.any_validity else valid_at(self.valid_at or now)
        return self.stated() | validity | unexpired(now)

    def stated(self) -> Document:
        """The conditions that have nothing to do with validity or expiry."""
        equal = {name: getattr(self, name) for name in ("slot", "session", "speaker", "role")}
        query: Document = {name: value for name, value in equal.items() if value is not None}
        if self.kinds is not None:
            query["kind"] = {"$in": list(set(self.kinds))}
        if self.keys is not None:
            query["key"] = {"$in": self.keys}
        if self.tags:
            query["tags"] = {"$all": self.tags}
        if self.entity_id is not None:
            query["entity_ids"] = self.entity_id
        if self.archived is not None:
            query["archived_text"] = {"$ne": None} if self.archived else None
        if self.in_conflict is not None:
            query["conflict_ids"] = {"$gte": ""} if self.in_conflict else {"$not": {"$gte": ""}}
        if self.metadata is not None:
            clauses = [clause for condition in self.metadata for clause in condition.clauses()]
            query["$and"] = clauses or [{"_id": {"$in": []}}]
        # A sort key begins with the time of occurrence, so this is a range of the paging index.
        bounds = {"$gte": self.since, "$lt": self.until}
        if span := {operator: sortable(moment) for operator, moment in bounds.items() if moment}:
            query["sort_key"] = span
        return query

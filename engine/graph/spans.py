"""Works out when relations held from what memories said, whatever order they arrived in."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

from engine.records import Relation
from engine.records.claim import Claim


@dataclass(frozen=True, slots=True)
class Stated:
    """A memory states an object at a time."""

    at: datetime
    arrival: str
    memory_id: str
    object_id: str
    until: datetime | None
    terms: frozenset[str]


@dataclass(frozen=True, slots=True)
class Ended:
    """A memory ends what matches its claim, except for the objects that it states itself."""

    at: datetime
    arrival: str
    memory_id: str
    claim: Claim
    spared: frozenset[str | None]


@dataclass(frozen=True, slots=True)
class Asserted:
    """An exclusive relation begins whose start and end a caller gave."""

    at: datetime
    arrival: str
    relation: Relation
    memory_id: str | None
    """A source of that very time, which is then what replaced the relation before."""


@dataclass(slots=True)
class Span:
    """An unbroken time during which a subject had one object."""

    object_id: str
    start: datetime
    stated_end: datetime | None
    terms: frozenset[str] = frozenset()
    """Those of its first statement, so that a repeat changes nothing."""
    asserted: Relation | None = None
    replaced_at: datetime | None = None
    ended_by: str | None = None
    source_ids: dict[str, None] = field(default_factory=dict)

    @property
    def end(self) -> datetime | None:
        return self.replaced_at or self.stated_end

    def lasts_past(self, moment: datetime) -> bool:
        return self.end is None or moment < self.end


def spans_of(events: Iterable[Stated | Ended | Asserted], *, exclusive: bool) -> list[Span]:
    """The spans of one subject and predicate, in the order of their starts."""
    spans: list[Span] = []
    latest: dict[str, Span] = {}
    for event in sorted(events, key=lambda each: (each.at, each.arrival)):
        if isinstance(event, Ended):
            _end_matching(event, latest)
            continue
        span = latest.get(event.object_id) if isinstance(event, Stated) else None
        if span is None or not span.lasts_past(event.at):
            span = _begin(event)
            if exclusive:
                _replace(latest.values(), event)
                latest.clear()
            spans.append(span)
            latest[span.object_id] = span
        if isinstance(event, Stated):
            span.source_ids[event.memory_id] = None
            if span.stated_end is not None and span.asserted is None:
                span.stated_end = event.until and max(event.until, span.stated_end)
    return spans


def ends(claim: Claim, object_id: str | None, terms: Iterable[str]) -> bool:
    """Whether an ending refers to a statement that has this object and these terms."""
    if claim["object_id"] is not None and claim["object_id"] == object_id:
        return True
    return {*terms}.issuperset(claim["terms"]) if claim["terms"] else claim["object_id"] is None


def _begin(event: Stated | Asserted) -> Span:
    if isinstance(event, Stated):
        return Span(event.object_id, event.at, event.until, event.terms)
    relation = event.relation
    end = relation.stated_valid_to
    ended_by = relation.ended_by if end and end == relation.valid_to else None
    return Span(relation.object_id, event.at, end, asserted=relation, ended_by=ended_by)


def _replace(spans: Iterable[Span], event: Stated | Asserted) -> None:
    for span in spans:
        if _is_cut_short(span, event.at):
            # What ended it just then says more than a caller's relation does.
            if isinstance(event, Stated) or span.end != event.at or not span.ended_by:
                span.ended_by = event.memory_id
            span.replaced_at = event.at


def _end_matching(event: Ended, latest: dict[str, Span]) -> None:
    for span in list(latest.values()):
        if span.asserted or span.object_id in event.spared:
            continue
        if _is_cut_short(span, event.at) and ends(event.claim, span.object_id, span.terms):
            span.stated_end, span.ended_by = event.at, event.memory_id
            del latest[span.object_id]


def _is_cut_short(span: Span, moment: datetime) -> bool:
    """Also where it ends just then, as a fact does when the next in its slot begins."""
    return span.end is None or moment <= span.end

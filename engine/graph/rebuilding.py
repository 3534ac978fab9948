"""Gives some relations of one subject and predicate the spans that their sources support."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from engine.core.clock import EARLIEST
from engine.graph.relation_resolution import Triple, new_relation
from engine.graph.sources import Source
from engine.graph.spans import Asserted, Ended, Span, Stated, spans_of
from engine.records import Relation
from engine.store.changeset import Changeset


@dataclass
class Group:
    """The relations of one subject and predicate that a change can affect."""

    key: tuple[str, str]
    exclusive: bool
    relations: list[Relation] = field(default_factory=list)
    first: datetime = EARLIEST
    following: datetime | None = None
    """The start of the exclusive relation after these."""

    def covers(self, moment: datetime) -> bool:
        return self.first <= moment and (self.following is None or moment < self.following)


async def rebuild(
    changeset: Changeset[Relation],
    group: Group,
    sources: Mapping[str, Sequence[Source]],
    endings: Sequence[Ended],
) -> None:
    """`sources` is by relation id. The caller stores their changed `relation_ids`."""
    movable = {r.id: [s for s in sources[r.id] if _can_move(s, r)] for r in group.relations}
    events: list[Stated | Ended | Asserted] = [each for each in endings if group.covers(each.at)]
    for relation in group.relations:
        # One with no sources may be waiting for them in a restore.
        if group.exclusive and (relation.asserted or not sources[relation.id]):
            arrival = min([relation.arrival, *(s.arrival for s in movable[relation.id])])
            start = relation.valid_from or EARLIEST
            opening = (s for s in sources[relation.id] if start in s.moments)
            first = min(opening, key=lambda source: source.arrival, default=None)
            events.append(Asserted(start, arrival, relation, first.id if first else None))
        # A repeat may belong to a relation outside the group.
        events += [
            each
            for source in movable[relation.id]
            for each in source.statements(relation)
            if group.covers(each.at) or each.at == source.moments[0] == group.following
        ]
    spans = spans_of(events, exclusive=group.exclusive)
    by_id = {source.id: source for each in movable.values() for source in each}
    unused = {r.id: r for r in group.relations if movable[r.id] and not r.asserted}
    relations = _assign(changeset, group, spans, by_id, unused)

    # The memory that begins the following relation is not among these sources.
    last = max(group.relations, key=lambda each: (each.valid_from or EARLIEST, each.arrival))
    following_id = last.ended_by if last.valid_to == group.following else None
    for relation in group.relations:
        relation.weight -= len(movable[relation.id])
        for source in movable[relation.id]:
            source.relation_ids = [each for each in source.relation_ids if each != relation.id]
    for span, relation in zip(spans, relations, strict=True):
        _set_validity(relation, span, group.following, following_id)
        for source in (by_id[each] for each in span.source_ids):
            if relation.id not in source.relation_ids:
                source.relation_ids = [*source.relation_ids, relation.id]
                relation.weight += 1
    await changeset.erase(list(unused.values()))


def _assign(
    changeset: Changeset[Relation],
    group: Group,
    spans: list[Span],
    sources: Mapping[str, Source],
    unused: dict[str, Relation],
) -> list[Relation]:
    """A relation for each span, taken from `unused` where one shares a source with it.

    Ids last as long as they can: a stored relation keeps the span that starts when it did.
    """
    choices = []
    for number, span in enumerate(spans):
        linked = {each for source_id in span.source_ids for each in sources[source_id].relation_ids}
        for relation in (unused[each] for each in linked & unused.keys()):
            if relation.object_id == span.object_id and not span.asserted:
                stored = changeset.stored(relation)
                has_moved = stored is None or stored.valid_from != span.start
                choices.append((has_moved, stored is None, relation.arrival, number, relation.id))
    chosen = {number: span.asserted for number, span in enumerate(spans) if span.asserted}
    for *_, number, relation_id in sorted(choices):
        if number not in chosen and relation_id in unused:
            chosen[number] = unused.pop(relation_id)
    for number, span in enumerate(spans):
        if number not in chosen:
            triple = Triple(*group.key, span.object_id, group.exclusive)
            chosen[number] = changeset.add(new_relation(changeset.transaction, triple))
    return [chosen[number] for number in range(len(spans))]


def _set_validity(
    relation: Relation, span: Span, following: datetime | None, following_id: str | None
) -> None:
    relation.valid_from, relation.stated_valid_to = span.start, span.stated_end
    if following is None or (span.end is not None and span.end <= following):
        relation.valid_to, relation.ended_by = span.end, span.ended_by
    else:
        relation.valid_to, relation.ended_by = following, following_id


def _can_move(source: Source, relation: Relation) -> bool:
    """A caller's citation stays, and so does a statement that a caller has overruled."""
    if not relation.asserted:
        return True
    start, end = source.moments[0], relation.stated_valid_to
    is_within = (relation.valid_from or start) <= start and (end is None or start < end)
    return is_within and relation.id not in source.cited_by

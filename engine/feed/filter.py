"""Which changes a subscription gets, and which of them it gets as REMOVED."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields, replace

from engine.core.scope import ScopeSet
from engine.feed.change import Change, ChangeKind
from engine.records import RECORD_CLASSES, Document, MemoryKind, RecordType, class_of
from engine.records.memory import hash_labels
from engine.records.record import hash_session

IN_SESSIONS = frozenset(
    RecordType(cls) for cls in RECORD_CLASSES if any(f.name == "session" for f in fields(cls))
)


@dataclass(frozen=True, slots=True)
class ChangeFilter:
    """The conditions that a subscription asked for."""

    scope_set: ScopeSet
    types: frozenset[RecordType]
    ids: frozenset[str] | None
    session: str | None
    session_hash: str | None
    kinds: frozenset[MemoryKind] | None
    speaker: str | None
    tags: tuple[str, ...]
    label_hashes: tuple[bytes, ...]

    @staticmethod
    def of(
        scope_set: ScopeSet,
        *,
        types: Collection[RecordType] | None,
        ids: Collection[str] | None,
        session: str | None,
        kinds: Collection[MemoryKind] | None,
        speaker: str | None,
        tags: Collection[str],
    ) -> "ChangeFilter":
        """With no types named, it takes those that all the other conditions apply to."""
        label_hashes = tuple(hash_labels(speaker, tags))
        if types is None and (kinds is not None or label_hashes):
            types = [RecordType.MEMORY]
        elif types is None:
            types = list(RecordType) if session is None else IN_SESSIONS
        if ids is not None:
            named = set(map(class_of, ids))
            types = [each for each in types if each.value in named]
        return ChangeFilter(
            scope_set=scope_set,
            types=frozenset(types),
            ids=None if ids is None else frozenset(ids),
            session=session,
            session_hash=hash_session(session),
            kinds=None if kinds is None else frozenset(kinds),
            speaker=speaker,
            tags=tuple(tags),
            label_hashes=label_hashes,
        )

    def matches(self, change: Change) -> bool:
        """Whether the record met the conditions before or after the change.

        What an older server did not store counts as a match: better a needless event than none.
        """
        record_type = change.record_type
        if (
            record_type not in self.types
            or change.scope is None
            or change.scope not in self.scope_set
        ):
            return False
        if self.ids is not None and not _is_among(change, self.ids):
            return False
        if self.session_hash not in (None, change.session_hash) and record_type in IN_SESSIONS:
            return False
        if (
            self.label_hashes
            and self._lacks_labels(change, change.label_hashes)
            and self._lacks_labels(change, change.previous_label_hashes)
        ):
            return False
        if self.kinds is None or record_type is not RecordType.MEMORY:
            return True
        return change.memory_kind in self.kinds

    def mark_removals(self, changes: list[Change]) -> list[Change]:
        """Matching changes, with a REMOVED copy for each that took its record out of the filter."""
        if not self.label_hashes:
            return changes
        return [
            replace(change, kind=ChangeKind.REMOVED, state=None)
            if self._lacks_labels(change, change.label_hashes)
            else change
            for change in changes
        ]

    def query(self, record_type: RecordType) -> Document:
        """The same conditions, for stored records of one type."""
        query = self.scope_set.query()
        if self.ids is not None:
            query |= record_type.value.by_ids(list(self.ids))
        if self.session is not None and record_type in IN_SESSIONS:
            query["session"] = self.session
        if record_type is RecordType.MEMORY:
            if self.kinds is not None:
                query["kind"] = {"$in": list(self.kinds)}
            if self.speaker is not None:
                query["speaker"] = self.speaker
            if self.tags:
                query["tags"] = {"$all": list(self.tags)}
        return query

    def _lacks_labels(self, change: Change, held: Sequence[bytes] | None) -> bool:
        if held is None or change.record_type is not RecordType.MEMORY:
            return False
        return any(wanted not in held for wanted in self.label_hashes)


def _is_among(change: Change, ids: frozenset[str]) -> bool:
    merged = change.merged_ids
    return change.record_id in ids or merged is None or not ids.isdisjoint(merged)

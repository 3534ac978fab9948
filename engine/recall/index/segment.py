"""Analyzed memories, in the form in which an index takes them and MongoDB keeps them."""

from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray

from engine.core.local_time import local_day
from engine.language.authors import Author, author_of
from engine.language.folding import words
from engine.language.passages import split_passages
from engine.language.terms import shared_analyzer
from engine.recall.index import posting_keys
from engine.recall.index.analysis import AnalyzedPassage, TextStat, analyze_passage
from engine.recall.index.columns import NEVER, SORT_KEY_BYTES, Columns, milliseconds
from engine.recall.index.notes import names_of
from engine.recall.index.postings import Block
from engine.recall.stored_vectors import digest
from engine.records import Document, MemoryKind
from engine.tenancy.settings import ScopeSettings

LABELLED = ("_id", "kind", "key", "slot", "session", "speaker", "role")
FIELDS = (
    *LABELLED,
    *("revision", "text", "tags", "metadata", "sort_key"),
    *("occurred_at", "utc_offset", "valid_from", "valid_to", "expires_at"),
)
"""What the index reads of a memory's document."""


@dataclass(frozen=True, slots=True)
class Segment:
    """The columns and postings of some whole memories."""

    columns: Columns
    postings: Block

    @property
    def size(self) -> int:
        return self.postings.size

    @property
    def revisions(self) -> dict[str, int]:
        """Of its memories, by id and in their order."""
        first = self.columns.passage == 0
        ids = map(bytes.decode, self.columns.id[first].tolist())
        return dict(zip(ids, self.columns.revision[first].tolist(), strict=True))

    def select(self, memories: NDArray[np.bool_]) -> "Segment":
        if memories.all():
            return self
        keep = memories.take((self.columns.passage == 0).cumsum() - 1)
        return Segment(self.columns.map(lambda column: column[keep]), self.postings.select(keep))


class SegmentBuilder:
    """Analyzes memories with a scope's settings."""

    def __init__(self, settings: ScopeSettings) -> None:
        self._analyzer = shared_analyzer(*settings.analysis)
        self._zone = settings.zone
        self._columns = Columns(1)
        self._keys = array("I")
        self._key_counts: list[int] = []

    @property
    def size(self) -> int:
        return len(self._key_counts)

    def add(self, memory: Document) -> Iterator[None]:
        """Yields after each passage, so that a long text need not hold up the event loop."""
        text, names, labels = memory["text"], names_of(memory), list(_labels(memory))
        day = local_day(memory["occurred_at"], memory.get("utc_offset"), self._zone)
        spans = split_passages(text)
        if self.size + len(spans) > self._columns.capacity:
            before, self._columns = self._columns, Columns(4 * self.size + len(spans))
            self._columns.write(0, before)
        shared = _of_memory(memory, day)
        for number, span in enumerate(spans):
            analyzed = analyze_passage(self._analyzer, text, span, day, names)
            self._fill(self.size, shared | {"passage": number}, analyzed)
            self._keys.extend(analyzed.keys + labels)
            self._key_counts.append(len(analyzed.keys) + len(labels))
            yield

    def build(self) -> Segment:
        rows = np.arange(self.size).repeat(self._key_counts)
        return Segment(
            self._columns.map(lambda column: column[: self.size]),
            Block.of(np.array(self._keys, np.uint32), rows, self.size),
        )

    def _fill(self, row: int, values: Document, analyzed: AnalyzedPassage) -> None:
        columns = self._columns
        for name, value in values.items():
            getattr(columns, name)[row] = value
        columns.span[row] = analyzed.span
        columns.length[row] = analyzed.length
        columns.language[row] = analyzed.language
        columns.text_stats[row] = analyzed.text_stats
        if values["by_assistant"]:
            columns.text_stats[row, TextStat.PREFERENCE : TextStat.INSTRUCTION + 1] = 0
        if analyzed.dates:
            columns.dates[row, : len(analyzed.dates)] = analyzed.dates


def _of_memory(memory: Document, day: date) -> Document:
    """The values that all its rows share, by column."""
    times = [memory.get(name) for name in ("valid_from", "valid_to", "expires_at")]
    session = memory.get("session")
    return {
        "id": memory["_id"].encode(),
        "revision": memory["revision"],
        "digest": digest(memory["text"]),
        "sort_key": bytes.fromhex(memory["sort_key"].ljust(2 * SORT_KEY_BYTES, "0")),
        "occurred": milliseconds(memory["occurred_at"]),
        "utc_offset": memory.get("utc_offset") or 0,
        "day": day.toordinal(),
        "valid_from": milliseconds(times[0], -NEVER),
        "valid_to": milliseconds(times[1]),
        "expires": milliseconds(times[2]),
        "is_temporary": any(times),
        "speaker": _speaker_key(memory),
        "by_assistant": author_of(memory.get("role"), memory.get("speaker")) is Author.ASSISTANT,
        "session": digest(session or "") if memory["kind"] == MemoryKind.MESSAGE else 0,
        "has_session": session is not None,
    }


def _speaker_key(memory: Document) -> int:
    """The posting key of the speaker, or else of the role; 0 if there is neither."""
    who = memory.get("speaker") or memory.get("role")
    return posting_keys.label("speaker or role", who) if who else 0


def _labels(memory: Document) -> Iterator[int]:
    if speaker := _speaker_key(memory):
        yield speaker
    for field in LABELLED:
        if (value := memory.get(field)) is not None:
            yield posting_keys.label(field, str(value))
    for tag in memory.get("tags", ()):
        yield posting_keys.label("tag", tag)
    if name := words(memory.get("speaker") or ""):
        yield posting_keys.label("whole name", " ".join(name))
        yield from {posting_keys.label("name", word) for word in name}

"""Checks a whole file before any of it is written, and notes where each line is."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from hashlib import blake2b
from itertools import count
from typing import IO

import bson

from engine.core import scope as scopes
from engine.core.errors import BadInput, LimitExceeded, ReverieError
from engine.core.limits import Limits
from engine.records import Document, Memory, MemoryKind, Relation
from engine.transfer import lines, shapes, values
from engine.transfer.clashes import unique_claims
from engine.transfer.documents import to_document
from engine.transfer.shapes import SHAPES, Shape

_ESCAPED_SIZE = 6
_BESIDES_TEXT = 6 * 2**20
"""Room in a document for links and facets. The rest of MongoDB's 16 MB is for it to grow in."""
_SURELY_SMALL = 100_000


@dataclass(slots=True, eq=False)
class Step:
    """What must be known of a line without reading it again."""

    shape: Shape
    line: int
    offset: int
    size: int
    id: str | None
    """Its own, or that of the record which it is a revision or an event of."""
    number: int
    """A revision; for a log its count of events, and for an event its position."""
    expires_at: datetime | None
    needs_linking: bool


@dataclass(eq=False)
class Section:
    """The lines of one scope."""

    scope: str
    """Where they go."""
    steps: list[Step] = field(default_factory=list)
    records: dict[str, Step] = field(default_factory=dict)
    links: Counter[str] = field(default_factory=Counter)
    """How many memories lead to each entity and relation. A file's own counts are not trusted."""
    digest: blake2b = field(default_factory=lambda: blake2b(digest_size=16))


class Plan:
    def __init__(self, file: IO[bytes], target: Sequence[str] | None, limits: Limits) -> None:
        self._file = file
        self._limits = limits
        self._sections: dict[str, Section] = {}
        self._claimed: dict[int, int] = {}
        self._ends: list[tuple[int, Section, str]] = []
        self._source: list[str] = []
        self._target = target

    @property
    def target(self) -> list[str]:
        return list(self._source if self._target is None else self._target)

    @property
    def sections(self) -> list[Section]:
        """Each comes after its ancestors."""
        return [self._sections[scope] for scope in sorted(self._sections)]

    def check(self, most_lines: int) -> None:
        reader, limits = lines.LineReader(), self._limits
        largest = max(2 * limits.max_text_bytes, limits.max_event_bytes, limits.max_state_bytes)
        longest = _ESCAPED_SIZE * largest + _BESIDES_TEXT
        self._file.seek(0)
        for line in count(1):
            offset, raw = self._file.tell(), self._file.readline(longest)
            try:
                if not raw:
                    line = max(line - 1, 1)
                    reader.finish()
                    break
                if line > most_lines:
                    raise LimitExceeded("the export has too many lines; raise --max-import-lines")
                if len(raw) == longest:
                    raise LimitExceeded(f"a line has at most {longest} bytes")
                had_header = reader.header is not None
                if (fields := reader.read(raw)) is not None:
                    self._add(fields, raw, line, offset)
                elif reader.header and not had_header:
                    self._source = values.path("scope", reader.header.get("scope"), limits)
            except ReverieError as error:
                raise type(error)(f"line {line}: {error}") from None
            except RecursionError:
                raise BadInput(f"line {line}: nested too deeply") from None
        self._check_references()

    def load(self, steps: Iterable[Step]) -> list[Document]:
        loaded = []
        for step in steps:
            self._file.seek(step.offset)
            loaded.append(step.shape.read(lines.parse(self._file.read(step.size)), self._limits))
        return loaded

    def _add(self, fields: Document, raw: bytes, line: int, offset: int) -> None:
        if (shape := SHAPES.get(fields["type"])) is None:
            raise BadInput(f"type: {fields['type']!r:.60} is no type of line")
        section = self._section(values.path("scope", fields.get("scope"), self._limits))
        read = self._read(shape, fields)
        _check_rules(shape, read)
        if len(raw) > _SURELY_SMALL and not {"data", "state"} & shape.required.keys():
            self._check_size(to_document(shape, section.scope, read))
        for what, claim in _claims(shape, section.scope, read):
            if (first := self._claimed.setdefault(hash(claim), line)) != line:
                raise BadInput(f"has the same {what} as line {first}")
        number = read.get("event_count", read.get("position", read.get("revision"))) or 0
        owner = read.get("id", read.get("log_id"))
        unlinked = shape is shapes.MEMORY and read.get("needs_linking", False)
        step = Step(shape, line, offset, len(raw), owner, number, read.get("expires_at"), unlinked)
        section.steps.append(step)
        section.digest.update(lines.body_of(raw))
        if shape.is_record:
            section.records[read["id"]] = step
            section.links.update([*read.get("entity_ids", ()), *read.get("relation_ids", ())])
        if shape is shapes.RELATION:
            self._ends += [(line, section, read[end]) for end in ("subject_id", "object_id")]

    def _read(self, shape: Shape, fields: Document) -> Document:
        try:
            return shape.read(fields, self._limits)
        except LimitExceeded as error:
            shape.read(fields, values.widest(self._limits))
            raise LimitExceeded(
                f"{error}; raise the server's limit, or import with an ADMIN key for the root"
            ) from None

    def _section(self, path: list[str]) -> Section:
        if path[: len(self._source)] != self._source:
            raise BadInput("scope: is outside the scope that the header names")
        scope = scopes.encode([*self.target, *path[len(self._source) :]])
        return self._sections.get(scope) or self._sections.setdefault(scope, Section(scope))

    def _check_size(self, document: Document) -> None:
        most = self._limits.max_text_bytes + _BESIDES_TEXT
        if (size := len(bson.encode(document))) > most:
            raise LimitExceeded(f"a stored record has at most {most} bytes, and this has {size}")

    def _check_references(self) -> None:
        for line, section, end in self._ends:
            if end not in section.records:
                raise BadInput(f"line {line}: the file has no entity {end} in this scope")
        for section in self._sections.values():
            # An export that is taken during a restore has events whose log is yet to come.
            section.steps = [s for s in section.steps if s.id is None or s.id in section.records]
            for step in section.steps:
                owner = section.records.get(step.id or "", step)
                if owner is not step and step.number >= owner.number:
                    name = "position" if step.shape is shapes.SESSION_EVENT else "revision"
                    raise BadInput(
                        f"line {step.line}: {name}: must be below the {owner.number} "
                        f"of line {owner.line}"
                    )


def _check_rules(shape: Shape, read: Document) -> None:
    """What other code takes for granted."""
    succeeds = read.get("slot") if shape.cls is Memory else read.get("exclusive")
    if shape.cls in (Memory, Relation) and succeeds and "valid_from" not in read:
        raise BadInput("validFrom: missing, and a slot or an exclusive relation needs it")
    if read.get("kind") == MemoryKind.BLOCK and "key" not in read:
        raise BadInput("key: a BLOCK needs one, which is its name")
    if read.get("redacted_below", 0) > read.get("revision", 0) + 1:
        raise BadInput("redactedBelow: is beyond the next revision")


def _claims(shape: Shape, scope: str, read: Document) -> Iterable[tuple[str, object]]:
    """What no two lines may share."""
    for what, query in unique_claims(shape, read):
        yield what, (shape, scope, *query.items())
    if shape.cls and not shape.is_record:
        yield "id and revision", (read["id"], read["revision"])
        return
    if "arrival" in read:
        yield "arrival", (shape, scope, read["arrival"])
    if shape.is_record:
        yield from (("id", each) for each in (read["id"], *read.get("merged_ids", ())))
    elif shape is shapes.SESSION_EVENT:
        yield "position", (read["log_id"], read["position"])
    else:
        yield "type and scope", (shape, scope, read.get("session_hash"))

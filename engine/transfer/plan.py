from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from hashlib import blake2b
from itertools import count
from typing import IO

import bson

from engine.core import scope as scopes
from engine.core.errors import BadInput, LimitExceeded, ReverieError
from engine.core.limits import Limits
from engine.records import Document, Memory, MemoryKind, Relation
from engine.records.memory import LINK_VERSION
from engine.records.state import MAX_DEPTH
from engine.transfer import line_types, lines
from engine.transfer.conflicts import unique_keys
from engine.transfer.documents import to_document
from engine.transfer.line_fields import LineField
from engine.transfer.line_types import LINE_TYPES, LineType, type_name

_ESCAPED_SIZE = 6
_BESIDES_TEXT = 6 * 2**20
"""Room in a document for links and facets. The rest of MongoDB's 16 MB is for it to grow in."""
_SURELY_SMALL = 100_000
_BOUNDED_BY_FIELDS = (
    line_types.SESSION_EVENT,
    line_types.SESSION_LOG,
    line_types.SCOPE_STATE,
    line_types.REMINDER,
)
"""The types whose fields' limits are the only ones on their size."""
_NUMBERS = {line_types.SESSION_LOG: "event_count", line_types.SESSION_EVENT: "position"}


def highest_limits(limits: Limits) -> Limits:
    """The highest that any server's settings allow, whatever this one's are."""
    return replace(
        limits,
        max_text_bytes=8 * 2**20,
        max_metadata_bytes=256 * 2**10,
        max_metadata_depth=max(limits.max_metadata_depth, MAX_DEPTH),
        max_event_bytes=15 * 2**20,
        max_state_bytes=15 * 2**20,
    )


@dataclass(slots=True, eq=False)
class LineEntry:
    """Where a line is in the file, and what a restore must know of it without reading it."""

    line_type: LineType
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
class ScopeLines:
    """Gathers the entries of the lines that are restored into one scope."""

    scope: str
    """The scope that they are restored into."""
    entries: list[LineEntry] = field(default_factory=list)
    records: dict[str, LineEntry] = field(default_factory=dict)
    links: Counter[str] = field(default_factory=Counter)
    """How many memories link to each entity and relation. A file's own counts are not trusted."""
    digest: blake2b = field(default_factory=lambda: blake2b(digest_size=16))
    needs_relinking: bool = False


class ImportPlan:
    """Checks a whole file before any of it is written, and indexes its lines by scope."""

    def __init__(self, file: IO[bytes], target: Sequence[str] | None, limits: Limits) -> None:
        # Every command imports the engine, and most have no use for pydantic, which loads slowly.
        from engine.transfer import validation

        self._read_line, self._read_scope = validation.read_line, validation.read_scope
        self._file = file
        self._limits = limits
        self._by_scope: dict[str, ScopeLines] = {}
        self._latest: tuple[list[str], ScopeLines] | None = None
        self._first_lines: dict[int, int] = {}
        self._needed: list[tuple[int, ScopeLines, LineField, str]] = []
        self._source: list[str] = []
        self._target = target

    @property
    def target(self) -> list[str]:
        return list(self._source if self._target is None else self._target)

    @property
    def by_scope(self) -> list[ScopeLines]:
        """Each comes after its ancestors."""
        return [self._by_scope[scope] for scope in sorted(self._by_scope)]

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
                    self._source = self._read_scope(reader.header, limits)
            except ReverieError as error:
                raise type(error)(f"line {line}: {error}") from None
            except RecursionError:
                raise BadInput(f"line {line}: nested too deeply") from None
        self._check_references()

    def load(self, entries: Iterable[LineEntry]) -> list[Document]:
        loaded = []
        for entry in entries:
            self._file.seek(entry.offset)
            fields = lines.parse(self._file.read(entry.size))
            loaded.append(self._read_line(entry.line_type, fields, self._limits))
        return loaded

    def _add(self, fields: Document, raw: bytes, line: int, offset: int) -> None:
        if (line_type := LINE_TYPES.get(fields["type"])) is None:
            raise BadInput(f"type: {fields['type']!r:.60} is no type of line")
        scope_lines = self._lines_of(fields)
        read = self._read(line_type, fields)
        _check_rules(line_type, read)
        if len(raw) > _SURELY_SMALL and line_type not in _BOUNDED_BY_FIELDS:
            self._check_size(to_document(line_type, scope_lines.scope, read))
        for what, key in _line_keys(line_type, scope_lines.scope, read):
            if (first := self._first_lines.setdefault(hash(key), line)) != line:
                raise BadInput(f"has the same {what} as line {first}")
        number = read.get(_NUMBERS.get(line_type, "revision"), 0)
        owner = read.get("id", read.get("log_id"))
        unlinked = line_type is line_types.MEMORY and read.get("needs_linking", False)
        entry = LineEntry(
            line_type, line, offset, len(raw), owner, number, read.get("expires_at"), unlinked
        )
        scope_lines.entries.append(entry)
        scope_lines.digest.update(lines.body_of(raw))
        if line_type.is_record:
            scope_lines.records[read["id"]] = entry
            for link in line_type.links:
                if link.is_erased_with and not link.is_list:
                    self._needed += [(line, scope_lines, link, each) for each in link.ids_in(read)]
        if line_type is line_types.MEMORY:
            scope_lines.needs_relinking |= read.get("link_version", 0) < LINK_VERSION
            scope_lines.links.update([*read.get("entity_ids", ()), *read.get("relation_ids", ())])

    def _read(self, line_type: LineType, fields: Document) -> Document:
        try:
            return self._read_line(line_type, fields, self._limits)
        except LimitExceeded as error:
            self._read_line(line_type, fields, highest_limits(self._limits))
            raise LimitExceeded(
                f"{error}; raise the server's limit, or import with an ADMIN key for the root"
            ) from None

    def _lines_of(self, fields: Document) -> ScopeLines:
        # An export's lines are grouped by scope.
        if self._latest and self._latest[0] == fields.get("scope"):
            return self._latest[1]
        path = self._read_scope(fields, self._limits)
        if path[: len(self._source)] != self._source:
            raise BadInput("scope: is outside the scope that the header names")
        scope = scopes.encode([*self.target, *path[len(self._source) :]])
        self._latest = path, self._by_scope.setdefault(scope, ScopeLines(scope))
        return self._latest[1]

    def _check_size(self, document: Document) -> None:
        most = self._limits.max_text_bytes + _BESIDES_TEXT
        if (size := len(bson.encode(document))) > most:
            raise LimitExceeded(f"a stored record has at most {most} bytes, and this has {size}")

    def _check_references(self) -> None:
        for line, scope_lines, link, record_id in self._needed:
            if link.target and record_id not in scope_lines.records:
                missing = f"{type_name(link.target)} {record_id}"
                raise BadInput(f"line {line}: the file has no {missing} in this scope")
        for scope_lines in self._by_scope.values():
            # An export that is taken during a restore has events whose log is yet to come.
            scope_lines.entries = [
                e for e in scope_lines.entries if e.id is None or e.id in scope_lines.records
            ]
            for entry in scope_lines.entries:
                owner = scope_lines.records.get(entry.id or "", entry)
                if owner is not entry and entry.number >= owner.number:
                    name = "position" if entry.line_type is line_types.SESSION_EVENT else "revision"
                    raise BadInput(
                        f"line {entry.line}: {name}: must be below the {owner.number} "
                        f"of line {owner.line}"
                    )


def _check_rules(line_type: LineType, read: Document) -> None:
    """The rules that span fields, on which other code relies."""
    in_timeline = read.get("slot") if line_type.cls is Memory else read.get("exclusive")
    if line_type.cls in (Memory, Relation) and in_timeline and "valid_from" not in read:
        raise BadInput("validFrom: missing, and a slot or an exclusive relation needs it")
    if line_type.cls is Memory and read.get("kind") == MemoryKind.BLOCK and "key" not in read:
        raise BadInput("key: a BLOCK needs one, which is its name")
    if read.get("redacted_below", 0) > read.get("revision", 0) + 1:
        raise BadInput("redactedBelow: is beyond the next revision")


def _line_keys(line_type: LineType, scope: str, read: Document) -> Iterable[tuple[str, object]]:
    """What no two lines may share."""
    for what, query in unique_keys(line_type, read):
        yield what, (line_type, scope, *query.items())
    if line_type.is_revision:
        yield "id and revision", (read["id"], read["revision"])
        return
    if "arrival" in read:
        yield "arrival", (line_type, scope, read["arrival"])
    if line_type.is_record:
        own = (field for field in line_type.id_fields if field.is_own_id)
        yield from (("id", each) for field in own for each in field.ids_in(read))
    elif line_type is line_types.SESSION_EVENT:
        yield "position", (read["log_id"], read["position"])
    else:
        yield "type and scope", (line_type, scope, read.get("session_hash"))

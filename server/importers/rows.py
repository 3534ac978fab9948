"""Reads a whole file into checked rows, so that a bad one is found before anything is written."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from engine.clock import format_time
from engine.errors import BadInput, ReverieError
from engine.limits import Limits
from engine.memories import MemoryDraft
from server.core.text import counted
from server.importers import mcp_memory, mem0
from server.importers.chat import from_message, is_message
from server.importers.fields import fold, typed, with_standard_names
from server.importers.graph import Graph
from server.importers.source import Entry, Source

_LIMITS = Limits()


@dataclass
class Row:
    place: str
    chat: int
    draft: MemoryDraft
    memory: dict[str, Any]
    """A MemoryInput, as it is sent."""

    @property
    def kind(self) -> str:
        return self.draft.resolved_kind.value


@dataclass
class Reading:
    rows: list[Row] = field(default_factory=list)
    without_text: list[str] = field(default_factory=list)
    """The places of messages that hold nothing to remember."""
    unused_parts: Counter[str] = field(default_factory=Counter)
    unused_fields: set[str] = field(default_factory=set)
    graph: Graph = field(default_factory=Graph)
    users: set[str] = field(default_factory=set)
    """Those whom a file from mem0 is about."""
    has_more_pages: bool = False


def read_rows(content: bytes) -> Reading:
    """Raises BadInput, which names the first bad row and counts the others."""
    source = Source(content)
    reading = Reading(unused_fields=source.unused_fields)
    place_of_key: dict[str, str] = {}
    problems: list[str] = []
    try:
        for entry in source.entries():
            try:
                _add(entry, reading, place_of_key)
            except ReverieError as error:
                problems.append(f"{entry.place}: {error}")
            except RecursionError:
                problems.append(f"{entry.place}: nested too deeply")
    except BadInput as error:
        problems.append(str(error))
    if problems:
        others = f" (and {counted(len(problems) - 1, 'more bad row')})" if problems[1:] else ""
        raise BadInput(problems[0] + others)
    reading.has_more_pages = source.has_more_pages
    return reading


def _add(entry: Entry, reading: Reading, place_of_key: dict[str, str]) -> None:
    for fields in _memories_in(entry, reading):
        if fields is None:
            reading.without_text.append(entry.place)
        else:
            _add_memory(typed(fields), entry, reading, place_of_key)


def _memories_in(entry: Entry, reading: Reading) -> Iterator[dict[str, Any] | None]:
    """Each row shows by its fields which program wrote it. None stands for an empty one."""
    row: Any = entry.parse()
    names = set(map(fold, row)) if isinstance(row, dict) else set()
    foreign = names.isdisjoint(("text", "content"))
    if foreign and names & {"memory", "hash"}:
        found = [mem0.read_memory(row, reading.users)]
    elif foreign and "relationship" in names:
        reading.graph.relate(entry.place, *mem0.read_relation(row))
        return
    elif foreign and "relationtype" in names:
        reading.graph.relate(entry.place, *mcp_memory.read_relation(row))
        return
    elif foreign and names & {"entitytype", "observations"}:
        found = mcp_memory.read_entity(row, entry.place, reading.graph)
    elif is_message(fields := with_standard_names(row)):
        found = [from_message(fields, reading.unused_parts)]
    else:
        yield fields
        return
    yield from (each if each["text"].strip() else None for each in found)


def _add_memory(
    values: dict[str, Any], entry: Entry, reading: Reading, place_of_key: dict[str, str]
) -> None:
    draft = MemoryDraft(**{_snake_case(name): value for name, value in values.items()})
    draft.check("", _LIMITS)
    if key := draft.key:
        if key in place_of_key:
            raise BadInput(f"key: {key!r} is also the key of {place_of_key[key]}")
        place_of_key[key] = entry.place
    memory = {
        name: format_time(value) if isinstance(value, datetime) else value
        for name, value in values.items()
    }
    reading.rows.append(Row(entry.place, entry.chat, draft, memory))


def _snake_case(name: str) -> str:
    return re.sub("[A-Z]", r"_\g<0>", name).lower()

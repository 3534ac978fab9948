"""Finds the rows in a file's bytes, and the line of each."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any

from engine.core.errors import BadInput
from server.core.encoding import decode

# Joining files leaves byte-order marks between rows, and DOS tools end a file with Ctrl-Z.
_BETWEEN_VALUES = re.compile(r"[\s,:\ufeff\x1a]*")
_NEXT_LINE_STARTS_A_ROW = re.compile(r"\{.*[^\s\[{:](?=\s*\n\{|\s*\Z)")
_OTHER_FORMATS = {b"\x1f\x8b": "a gzip file", b"PK\x03\x04": "a zip file", b"PAR1": "Parquet"}
_ROW_FIELDS = frozenset({"text", "content", "memory"})
# As mem0's get_all and the MCP memory server's read_graph answer.
_LISTS = {"results": "result", "entities": "entity", "relations": "relation"}
_PAGING = ("count", "next", "previous")


@dataclass(frozen=True)
class RawRow:
    """One row's JSON text, with its line and the number of the list or chat that holds it."""

    place: str
    chat: int
    json: str

    def parse(self) -> object:
        return json.loads(self.json, object_pairs_hook=_unique_members)


class JsonFile:
    """Finds the rows in a sequence of JSON values: rows, arrays, or objects that wrap arrays."""

    def __init__(self, content: bytes) -> None:
        for signature, name in _OTHER_FORMATS.items():
            if content.startswith(signature):
                raise BadInput(f"this is {name}; expected JSON Lines or a JSON array")
        self.unused_fields: set[str] = set()
        self.has_more_pages = False
        self._text = decode(content)
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", self._text))]
        self._decoder = json.JSONDecoder()
        self._chats = count(1)

    def rows(self) -> Iterator[RawRow]:
        for value, start, end in self._values(0, len(self._text)):
            if isinstance(value, list):
                chat = next(self._chats)
                for number, item in enumerate(self._values(start + 1, end - 1), 1):
                    yield from self._row_or_chat(*item, chat=chat, item=f"item {number}")
            else:
                yield from self._row_or_chat(value, start, end, chat=0, item=None)

    def _row_or_chat(
        self, value: object, start: int, end: int, chat: int, item: str | None
    ) -> Iterator[RawRow]:
        wrapper = value if isinstance(value, dict) and _ROW_FIELDS.isdisjoint(value) else {}
        if "messages" in wrapper:
            yield from self._chat(start, end)
        elif wrapper.keys() & _LISTS:
            self.has_more_pages = bool(wrapper.get("next"))
            yield from self._lists(start, end)
        else:
            yield RawRow(self._place(start, item), chat, self._text[start:end])

    def _chat(self, start: int, end: int) -> Iterator[RawRow]:
        chat, members = next(self._chats), self._members(start, end)
        self.unused_fields |= members.keys() - {"system", "messages"}
        if "system" in members:
            system, start, _ = members["system"]
            message = json.dumps({"role": "system", "content": system})
            yield RawRow(self._place(start, "system"), chat, message)
        yield from self._items("messages", "message", chat, *members["messages"])

    def _lists(self, start: int, end: int) -> Iterator[RawRow]:
        members = self._members(start, end)
        self.unused_fields |= members.keys() - {*_LISTS, *_PAGING}
        for name, item in _LISTS.items():
            if name in members and members[name][0] is not None:
                yield from self._items(name, item, 0, *members[name])

    def _members(self, start: int, end: int) -> dict[str, tuple[Any, int, int]]:
        tokens = self._values(start + 1, end - 1)
        members: dict[str, tuple[Any, int, int]] = {}
        for (name, position, _), member in zip(tokens, tokens, strict=True):
            if name in members:
                raise BadInput(f"{self._place(position)}: {name}: given twice")
            members[name] = member
        return members

    def _items(
        self, name: str, item: str, chat: int, value: object, start: int, end: int
    ) -> Iterator[RawRow]:
        if not isinstance(value, list):
            raise BadInput(
                f"{self._place(start)}: {name}: expected a list, got {json.dumps(value):.40}"
            )
        for number, (_, first, last) in enumerate(self._values(start + 1, end - 1), 1):
            yield RawRow(self._place(first, f"{item} {number}"), chat, self._text[first:last])

    def _values(self, position: int, stop: int) -> Iterator[tuple[Any, int, int]]:
        """The values in a span of the text, each with its own span."""
        while True:
            gap = _BETWEEN_VALUES.match(self._text, position)
            start = gap.end() if gap else position
            if start >= stop:
                return
            try:
                value, position = self._decoder.raw_decode(self._text, start)
            except json.JSONDecodeError as error:
                raise self._syntax_error(start, error) from None
            except RecursionError:
                raise BadInput(f"{self._place(start)}: nested too deeply") from None
            except ValueError:
                raise BadInput(f"{self._place(start)}: a number has too many digits") from None
            yield value, start, position

    def _syntax_error(self, start: int, error: json.JSONDecodeError) -> BadInput:
        # The decoder notices that a line was cut short only on the next one.
        line = _NEXT_LINE_STARTS_A_ROW.match(self._text, start)
        if line and error.pos >= line.end():
            return BadInput(f"{self._place(start)}: not valid JSON: the row is not closed")
        problem = error.msg.removesuffix(" at").removesuffix(" starting")
        if error.pos == start:
            found = self._text[start : start + 30].partition("\n")[0]
            problem = f'expected a row such as {{"text": "..."}}, got {found!r}'
        elif self._text[error.pos : error.pos + 1] in ("]", "}") and self._follows_comma(error.pos):
            problem = "remove the comma before the closing bracket"
        return BadInput(f"line {error.lineno}, column {error.colno}: not valid JSON: {problem}")

    def _follows_comma(self, position: int) -> bool:
        return self._text[:position].rstrip().endswith(",")

    def _place(self, position: int, item: str | None = None) -> str:
        line = f"line {bisect_right(self._line_starts, position)}"
        return f"{line} ({item})" if item else line


def _unique_members(members: list[tuple[str, Any]]) -> dict[str, Any]:
    unique: dict[str, Any] = {}
    for name, value in members:
        if name in unique:
            raise BadInput(f"{name}: given twice")
        unique[name] = value
    return unique

"""Gives each keyless row a key that the same row gets again on the next import.

Stored keys outlive releases: a change to how they are derived makes every file import twice.

A self-contained row is keyed by its content and the number of equal rows before it. Any other,
such as an undated "ok", is keyed by its thread's name and its position there. A thread's name is
a digest of its first row. If the scope holds a different thread of that name, it is a digest of
the rows up to the first that differs.
"""

import json
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any

from server.importers.rows import Row

MemoriesByKey = dict[str, dict[str, Any]]
Lookup = Callable[[Iterable[str]], MemoriesByKey]


@dataclass
class _Thread:
    rows: list[Row]
    names: list[str]
    """For each row, a digest of the thread up to and including it."""
    fork: int = 0
    """The row that the thread is named after."""

    def row_keys(self) -> list[str]:
        return [_key(self.names[self.fork], position) for position in range(len(self.rows))]

    def fork_keys(self) -> list[str]:
        return [_key(name, position) for position, name in enumerate(self.names)]

    def rename_if_taken(self, stored: MemoriesByKey) -> bool:
        """Take the next name if another thread has this one, and say whether it had."""
        for position, (row, key) in enumerate(zip(self.rows, self.row_keys(), strict=True)):
            if position > self.fork and key in stored and not _is_same(row, stored[key]):
                self.fork = position
                return True
        return False


def assign_keys(rows: list[Row], look_up: Lookup) -> None:
    threads: defaultdict[object, list[Row]] = defaultdict(list)
    seen: Counter[str] = Counter()
    for row in rows:
        if "key" in row.memory:
            continue
        if _stands_alone(row):
            digest = _digest("row", _content(row))
            row.memory["key"] = _key(digest, seen[digest])
            seen[digest] += 1
        else:
            threads[row.chat, row.memory.get("session"), row.memory.get("slot")].append(row)
    _assign_thread_keys([_thread(each, seen) for each in threads.values()], look_up)


def _assign_thread_keys(threads: list[_Thread], look_up: Lookup) -> None:
    # Reuse an earlier import's name: the thread that it clashed with may have been erased.
    forks = look_up(key for thread in threads for key in thread.fork_keys()[1:])
    for thread in threads:
        known = (position for position, key in enumerate(thread.fork_keys()) if key in forks)
        thread.fork = max(known, default=0)
    unresolved = threads
    while unresolved:
        stored = look_up(key for thread in unresolved for key in thread.row_keys())
        unresolved = [thread for thread in unresolved if thread.rename_if_taken(stored)]
    for thread in threads:
        for row, key in zip(thread.rows, thread.row_keys(), strict=True):
            row.memory["key"] = key


def _thread(rows: list[Row], seen: Counter[str]) -> _Thread:
    # Different chats in one file often start with the same message.
    opening = _digest("thread", _content(rows[0]))
    names = [_digest(opening, seen[opening])]
    seen[opening] += 1
    for row in rows[1:]:
        names.append(_digest(names[-1], _content(row)))
    return _Thread(rows, names)


def _stands_alone(row: Row) -> bool:
    if "slot" in row.memory:
        return "validFrom" in row.memory or "occurredAt" in row.memory
    # A date alone does not tell one day's chats apart.
    has_time_of_day = row.memory.get("occurredAt", "")[11:19] not in ("", "00:00:00")
    return row.kind != "MESSAGE" or has_time_of_day


def _is_same(row: Row, stored: dict[str, Any]) -> bool:
    def compared(memory: dict[str, Any]) -> object:
        return _canonical([memory.get(name) for name in ("text", "speaker", "role")])

    return compared(row.memory) in [
        compared(stored | past) for past in [stored, *stored["history"]]
    ]


def _content(row: Row) -> object:
    given = {name: value for name, value in row.memory.items() if value not in ([], {})}
    return _canonical(given | {"kind": row.kind})


def _canonical(value: object) -> object:
    """Normalise what depends on how a file was saved: 1.0 or 1, and composed accents."""
    match value:
        case str():
            return unicodedata.normalize("NFC", value)
        case float() if value.is_integer():
            return int(value)
        case list():
            return [_canonical(each) for each in value]
        case dict():
            return {_canonical(name): _canonical(each) for name, each in value.items()}
        case _:
            return value


def _digest(*parts: object) -> str:
    return blake2b(json.dumps(parts, sort_keys=True).encode(), digest_size=8).hexdigest()


def _key(name: str, position: int) -> str:
    return f"import:{name}:{position + 1}"

"""Stores checked rows in order, and counts what became of each."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from enum import StrEnum

from engine.errors import BadInput
from server.cli.api import Api, ApiError, Json
from server.cli.importing.identity import Stored, assign_keys
from server.cli.importing.rows import Row

# Well within the server's limits, and few enough for the progress bar to keep moving.
_BATCH_ROWS = 100
_BATCH_BYTES = 2**20
_PAGE = 100

_LOOK_UP = """
query Stored($scope: [String!]!, $keys: [String!]!, $first: Int!) {
  memories(scope: $scope, filter: {keys: $keys, anyValidity: true}, first: $first) {
    nodes { key revision kind slot session speaker role text history { text } }
  }
}
"""
_REMEMBER = """
mutation Import($scope: [String!]!, $memories: [MemoryInput!]!) {
  remember(scope: $scope, memories: $memories) { memories { revision } }
}
"""


class Outcome(StrEnum):
    NEW = "new"
    UPDATED = "updated"
    UNCHANGED = "already stored"


class Upload:
    def __init__(self, api: Api, scope: list[str]) -> None:
        self.outcomes: Counter[Outcome] = Counter()
        self.in_doubt = 0
        """Rows that were sent and not answered for."""
        self._api = api
        self._scope = scope
        self._stored: Stored = {}
        self._asked: set[str] = set()

    def prepare(self, rows: list[Row]) -> list[Row]:
        """Compare the rows with the scope, writing nothing, and return those to send."""
        own_keys = {row.memory["key"] for row in rows if "key" in row.memory}
        assign_keys(rows, self._look_up)
        stored = self._look_up(row.memory["key"] for row in rows)
        to_send = []
        for row in rows:
            key = row.memory["key"]
            if key in stored and key not in own_keys:
                # Sending it again would undo a revision made since.
                self.outcomes[Outcome.UNCHANGED] += 1
                continue
            if key in stored:
                _check_replaceable(row, stored[key])
            to_send.append(row)
        return to_send

    def send(self, rows: list[Row], advance: Callable[[int], None]) -> None:
        for batch in _batches(rows):
            self._send(batch)
            advance(len(batch))

    def _send(self, batch: list[Row]) -> None:
        self.in_doubt = len(batch)
        try:
            written = self._api.execute_with_retries(
                _REMEMBER, scope=self._scope, memories=[row.memory for row in batch]
            )["remember"]["memories"]
        except ApiError as error:
            if error.code in (None, "UNAVAILABLE", "INTERNAL"):
                raise
            self.in_doubt = 0
            if error.code != "LIMIT_EXCEEDED" or len(batch) == 1:
                raise ApiError(_with_places(error.message, batch), error.code) from None
            # This server's limits are lower than the defaults.
            self._send(batch[: len(batch) // 2])
            self._send(batch[len(batch) // 2 :])
            return
        self.in_doubt = 0
        for row, memory in zip(batch, written, strict=True):
            before = self._stored.get(row.memory["key"])
            if before is None:
                self.outcomes[Outcome.NEW] += 1
            elif before["revision"] == memory["revision"]:
                self.outcomes[Outcome.UNCHANGED] += 1
            else:
                self.outcomes[Outcome.UPDATED] += 1

    def _look_up(self, keys: Iterable[str]) -> Stored:
        """All that is known to be stored, once these keys have been asked for."""
        unknown = [key for key in keys if key not in self._asked]
        self._asked.update(unknown)
        for start in range(0, len(unknown), _PAGE):
            page = unknown[start : start + _PAGE]
            found = self._api.execute_with_retries(
                _LOOK_UP, scope=self._scope, keys=page, first=len(page)
            )
            self._stored |= {memory["key"]: memory for memory in found["memories"]["nodes"]}
        return self._stored


def _check_replaceable(row: Row, stored: Json) -> None:
    given = row.memory | {"kind": row.kind}
    for name in ("kind", "slot", "session"):
        if given.get(name) != stored[name]:
            raise BadInput(
                f"{row.place}: {name}: the key {stored['key']!r} is stored with the {name} "
                f"{json.dumps(stored[name], ensure_ascii=False)}, which cannot change; "
                "use another key or another --scope"
            )


def _batches(rows: list[Row]) -> Iterator[list[Row]]:
    batch: list[Row] = []
    size = 0
    for row in rows:
        row_size = len(json.dumps(row.memory))
        if batch and (len(batch) == _BATCH_ROWS or size + row_size > _BATCH_BYTES):
            yield batch
            batch, size = [], 0
        batch.append(row)
        size += row_size
    if batch:
        yield batch


def _with_places(message: str, batch: list[Row]) -> str:
    """The server names a row by its position in the batch, which the user never saw."""
    places = {str(position): row.place for position, row in enumerate(batch)}
    return re.sub(
        r"memories\[(\d+)\](\.?)",
        lambda match: places.get(match[1], match[0]) + (": " if match[2] else ""),
        message,
    )

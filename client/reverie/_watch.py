"""Follows `changes` over server-sent events and across connections. Nothing here waits or sends."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import httpx

from reverie._calls.call import SPAN, Call, Operation, given
from reverie._calls.older_servers import lacks_a_field, without_later_fields
from reverie._calls.shapes import one
from reverie._conversion import read
from reverie._http import CONNECT_SECONDS, Backoff, Endpoint, encode
from reverie.errors import ReverieError, Unavailable
from reverie.inputs import MemoryKind, Reach, RecordType, Scope
from reverie.models import Change

CHANGES = Operation(
    "subscription",
    "changes",
    # The server would read these anew for each change.
    one(Change, omit=("subject", "object", "quote")),
    **SPAN,
    types="[RecordType!]",
    session="String",
    kinds="[MemoryKind!]",
    ids="[ID!]",
    speaker="String",
    tags="[String!]",
    after="Cursor",
    snapshot="Boolean",
)
HEADERS = {"Accept": "text/event-stream"}
# The server sends a checkpoint at least every 15 seconds, so this much silence is a dead link.
TIMEOUT = httpx.Timeout(45, connect=CONNECT_SECONDS)


@dataclass(frozen=True)
class Request:
    """What a caller of `watch` asked to follow."""

    variables: dict[str, object]
    checkpoints: bool


def watch(
    *,
    scope: Scope,
    reach: Reach = "EXACT",
    types: Sequence[RecordType] | None = None,
    session: str | None = None,
    kinds: Sequence[MemoryKind] | None = None,
    ids: Sequence[str] | None = None,
    speaker: str | None = None,
    tags: Sequence[str] | None = None,
    after: str | None = None,
    snapshot: bool = False,
    checkpoints: bool = False,
) -> Request:
    """Each change once and in order, for as long as you iterate, whatever outages come.

    It subscribes when the first change is asked for. To begin at a known place, give `after` a
    change's `cursor` or a page's `changes_cursor`, or ask for a `snapshot`.

    A memory that a revision takes out of `speaker` or `tags` comes as REMOVED.
    """
    variables = given(scope=scope, reach=reach, types=types, session=session, kinds=kinds)
    variables |= given(ids=ids, speaker=speaker, tags=tags)
    return Request(variables | {"after": after, "snapshot": snapshot}, checkpoints)


class Watch:
    """A subscription's state across connections, so that each change is delivered once."""

    def __init__(self, wanted: Request, endpoint: Endpoint, retry_seconds: float) -> None:
        self._variables = dict(wanted.variables)
        self._document = CHANGES.document(self._variables)
        self._checkpoints = wanted.checkpoints
        self._endpoint = endpoint
        self._backoff = Backoff(retry_seconds)
        self._has_received = False
        self._unread = bytearray()
        # A snapshot has no cursors, so one that is cut short is taken again and compared.
        self._shown: dict[str | None, tuple[int | None, Change]] = {}
        self._unconfirmed: set[str | None] = set()

    def begin(self) -> dict[str, Any]:
        """The options of the next request."""
        self._unread.clear()
        self._unconfirmed = set(self._shown)
        content = encode(self._document, self._variables)
        return {"content": content, "headers": HEADERS, "timeout": TIMEOUT}

    def receive(self, chunk: bytes) -> Iterator[Change | Call[Change]]:
        """Each is a change, or a call whose result is one. The server writes one to a line."""
        self._unread += chunk
        if b"\n" not in chunk:
            return
        *lines, self._unread = self._unread.split(b"\n")
        for line in lines:
            if line.startswith(b"data:") and (result := line[5:].strip()):
                data = self._endpoint.data_of(200, bytes(result))
                yield from self._deliver(read(Change, data["changes"]))

    def pause_after(self, error: ReverieError) -> float:
        if (
            lacks_a_field(error)
            and (less := without_later_fields(self._document)) != self._document
        ):
            self._document = less
            return 0
        # During a restart a gateway may answer anything, which has no code.
        if error.code is None and self._has_received:
            error = Unavailable(str(error))
        return self._backoff.pause_after(error)

    def _deliver(self, change: Change) -> Iterator[Change | Call[Change]]:
        self._has_received, self._backoff = True, Backoff(math.inf)
        if change.kind == "SNAPSHOT":
            revision = change.node.revision if change.node else None
            earlier = self._shown.get(change.record_id)
            self._shown[change.record_id] = revision, replace(change, node=None, at=None)
            self._unconfirmed.discard(change.record_id)
            if earlier is None or earlier[0] != revision:
                yield change
            return
        for record_id in self._unconfirmed:
            yield self._why_missing(self._shown[record_id][1])
            # Only now: if the call fails, the next snapshot must find it missing again.
            del self._shown[record_id]
        self._shown, self._unconfirmed = {}, set()
        self._variables |= {"after": change.cursor, "snapshot": False}
        if self._checkpoints or change.kind != "CHECKPOINT":
            yield change

    def _why_missing(self, shown: Change) -> Change | Call[Change]:
        """A memory that the second snapshot lacks may have only left the filter."""
        has_labels = self._variables.get("tags") or "speaker" in self._variables
        if shown.type != "MEMORY" or not has_labels:
            return replace(shown, kind="DELETED")
        return Call(
            "query exists($id: ID!) { node(id: $id) { id } }",
            {"id": shown.record_id},
            lambda data: replace(shown, kind="REMOVED" if data["node"] else "DELETED"),
        )


def is_stream(response: httpx.Response) -> bool:
    content_type: str = response.headers.get("content-type", "")
    return response.is_success and content_type.startswith(HEADERS["Accept"])

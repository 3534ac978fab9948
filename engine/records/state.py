"""What an agent keeps between turns besides memories. The server does not read it."""

import json
from dataclasses import dataclass, field, fields
from datetime import datetime
from typing import Any, Self

from engine.records.record import Document, Record, RecordType


@dataclass(kw_only=True)
class Stateful(Record):
    state_json: str = "{}"
    """As text, so that any key and any number comes back unchanged."""

    @property
    def state(self) -> dict[str, Any]:
        state: dict[str, Any] = json.loads(self.state_json)
        return state


@dataclass(kw_only=True)
class ScopeState(Stateful):
    record_type = RecordType.SCOPE_STATE
    id_prefix = "sta"
    collection = "scope_states"


@dataclass(kw_only=True)
class SessionLog(Stateful):
    """Its events point to it, so an append costs the same however many it has."""

    record_type = RecordType.SESSION_LOG
    id_prefix = "log"
    collection = "session_logs"

    session: str
    event_count: int = 0
    last_event_at: datetime | None = None
    receipts: list[str] = field(default_factory=list, compare=False)
    """The idempotency keys of its latest revisions, hashed, the current one last."""


@dataclass(frozen=True, kw_only=True)
class SessionEvent:
    """Never changes, and is on the feed only as its log's next revision."""

    id: str
    scope: str
    log_id: str
    position: int
    occurred_at: datetime
    sort_key: str
    data_json: str

    @property
    def data(self) -> Any:
        return json.loads(self.data_json)

    def to_document(self) -> Document:
        document = dict(vars(self))
        document["_id"] = document.pop("id")
        return document

    @classmethod
    def from_document(cls, document: Document) -> Self:
        values = document | {"id": document["_id"]}
        return cls(**{each.name: values[each.name] for each in fields(cls)})

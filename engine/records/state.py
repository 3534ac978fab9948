"""What an agent keeps between turns besides memories. The server does not read it."""

import json
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from engine.records.document import Stored
from engine.records.index import PAGED, Index
from engine.records.record import Record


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
    id_prefix = "sta"
    collection = "scope_states"


@dataclass(kw_only=True)
class SessionLog(Stateful):
    """Its events point to it, so an append costs the same however many it has."""

    id_prefix = "log"
    collection = "session_logs"
    indexes = (*PAGED, Index("scope", "session", having="session", unique=True))

    session: str
    event_count: int = 0
    last_event_at: datetime | None = None
    receipts: list[str] = field(default_factory=list, compare=False)
    """The idempotency keys of its latest revisions, hashed, the current one last."""


@dataclass(frozen=True, kw_only=True)
class SessionEvent(Stored):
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

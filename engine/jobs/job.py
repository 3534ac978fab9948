"""A job as it is stored."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from engine.records.document import Stored


class JobKind(StrEnum):
    """The work that can follow a write."""

    EMBED = "EMBED"
    LINK = "LINK"
    OBSERVE = "OBSERVE"


class JobState(StrEnum):
    """Where a job stands. A finished one is deleted."""

    QUEUED = "QUEUED"
    RUNNING = "RUNNING"
    FAILED = "FAILED"


@dataclass(kw_only=True)
class Job(Stored):
    """Work to do on some memories. It holds none of their text, so erasure need not find it."""

    id: str
    scope: str
    sort_key: str
    kind: JobKind
    memory_ids: list[str]
    """Those that are still to do."""
    created_at: datetime
    run_at: datetime | None
    """When it may next be claimed, which for a running job is the end of its lease."""
    state: JobState = JobState.QUEUED
    attempts: int = 0
    lease: str | None = None
    error: str | None = None

    def __post_init__(self) -> None:
        self.kind, self.state = JobKind(self.kind), JobState(self.state)

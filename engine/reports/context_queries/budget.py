"""Per-request limits on context queries."""

from asyncio import Semaphore
from dataclasses import dataclass, field

from engine.reports.context_queries.query import MAX_QUERIES


@dataclass
class RequestBudget:
    """Bytes and concurrent reads, shared by a request so that aliases cannot multiply them."""

    bytes_read: int = 0
    reads: Semaphore = field(default_factory=lambda: Semaphore(MAX_QUERIES))

from asyncio import Semaphore
from dataclasses import dataclass, field

from engine.reports.context_queries.query import MAX_QUERIES


@dataclass
class RequestBudget:
    """Shared by all the calls of one request, so that aliases do not multiply its limits."""

    bytes_read: int = 0
    reads: Semaphore = field(default_factory=lambda: Semaphore(MAX_QUERIES))

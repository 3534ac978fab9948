"""Finding the memories that answer a query, by their words, meaning and context."""

from engine.recall.results import Hit, Lane, Recalled, RecallMode, Report, Request
from engine.recall.service import Recall, RecallStatus
from engine.recall.settings import RecallSettings
from engine.recall.traces import Trace

__all__ = [
    "Hit",
    "Lane",
    "Recall",
    "RecallMode",
    "RecallSettings",
    "RecallStatus",
    "Recalled",
    "Report",
    "Request",
    "Trace",
]

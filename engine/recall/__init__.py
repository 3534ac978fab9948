"""Finding the memories that answer a query, by their words, meaning and context."""

from engine.recall.results import Hit, Lane, Recalled, RecallMode, RecallReport, RecallRequest
from engine.recall.service import Recall
from engine.recall.settings import RecallSettings
from engine.recall.traces import Trace

__all__ = [
    "Hit",
    "Lane",
    "Recall",
    "RecallMode",
    "RecallReport",
    "RecallRequest",
    "RecallSettings",
    "Recalled",
    "Trace",
]

"""Context queries: equality look-ups in memories and in external MongoDB collections."""

from engine.reports.context_queries.budget import RequestBudget
from engine.reports.context_queries.query import Condition, ContextQuery
from engine.reports.context_queries.service import (
    ContextQueries,
    ContextQueryResult,
    SourceDescription,
)
from engine.reports.context_queries.settings import ContextQuerySettings

__all__ = [
    "Condition",
    "ContextQueries",
    "ContextQuery",
    "ContextQueryResult",
    "ContextQuerySettings",
    "RequestBudget",
    "SourceDescription",
]

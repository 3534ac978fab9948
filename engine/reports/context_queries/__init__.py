"""The records that a job asks for, from memories and from the collections that are listed."""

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

"""The records that a job asks for, from memories and from the collections that are listed."""

from engine.reports.context_queries.allowance import Allowance
from engine.reports.context_queries.query import Condition, ContextQuery
from engine.reports.context_queries.service import ContextQueries, Description, Result
from engine.reports.context_queries.settings import ContextQuerySettings

__all__ = [
    "Allowance",
    "Condition",
    "ContextQueries",
    "ContextQuery",
    "ContextQuerySettings",
    "Description",
    "Result",
]

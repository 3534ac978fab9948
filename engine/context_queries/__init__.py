"""The records that a job asks for, from memories and from the collections that are listed."""

from engine.context_queries.allowance import Allowance
from engine.context_queries.query import Condition, ContextQuery
from engine.context_queries.service import ContextQueries, Description, Result
from engine.context_queries.settings import ContextQuerySettings

__all__ = [
    "Allowance",
    "Condition",
    "ContextQueries",
    "ContextQuery",
    "ContextQuerySettings",
    "Description",
    "Result",
]

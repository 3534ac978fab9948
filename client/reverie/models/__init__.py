"""What calls return. Each field is the GraphQL field of that name, which the schema describes.

Kinds and types are plain strings, since a newer server may have more of them.
"""

from reverie.models.agent import ConsolidationReport, Context, Finding, Hit, Profile, SessionWindow
from reverie.models.records import (
    Entity,
    Episode,
    Memory,
    Procedure,
    Record,
    Relation,
    Reminder,
    ScopeState,
    SessionLog,
)
from reverie.models.results import (
    Appended,
    Change,
    ChildScope,
    Page,
    SessionEvent,
    Stats,
    Subgraph,
    Token,
)

__all__ = [
    "Appended",
    "Change",
    "ChildScope",
    "ConsolidationReport",
    "Context",
    "Entity",
    "Episode",
    "Finding",
    "Hit",
    "Memory",
    "Page",
    "Procedure",
    "Profile",
    "Record",
    "Relation",
    "Reminder",
    "ScopeState",
    "SessionEvent",
    "SessionLog",
    "SessionWindow",
    "Stats",
    "Subgraph",
    "Token",
]

"""The Python client for Reverie, a memory server for AI agents."""

from reverie.async_client import AsyncClient
from reverie.client import Client
from reverie.errors import (
    BadCursor,
    BadInput,
    Conflict,
    CursorExpired,
    Forbidden,
    Internal,
    LimitExceeded,
    NotFound,
    ReverieError,
    Unauthenticated,
    Unavailable,
)
from reverie.inputs import MemoryFilter, MemoryInput
from reverie.models import (
    Change,
    Context,
    Entity,
    Episode,
    Hit,
    Memory,
    Page,
    Record,
    Relation,
    Reminder,
    ScopeState,
    SessionLog,
)

__all__ = [
    "AsyncClient",
    "BadCursor",
    "BadInput",
    "Change",
    "Client",
    "Conflict",
    "Context",
    "CursorExpired",
    "Entity",
    "Episode",
    "Forbidden",
    "Hit",
    "Internal",
    "LimitExceeded",
    "Memory",
    "MemoryFilter",
    "MemoryInput",
    "NotFound",
    "Page",
    "Record",
    "Relation",
    "Reminder",
    "ReverieError",
    "ScopeState",
    "SessionLog",
    "Unauthenticated",
    "Unavailable",
]

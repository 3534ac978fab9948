"""Sessions as agent frameworks keep them: events, a state, and state that sessions share."""

from engine.session_logs.append import Append, EventDraft, ScopeStatePatch, StatePatch
from engine.session_logs.service import SessionLogs, erase_session_logs

__all__ = [
    "Append",
    "EventDraft",
    "ScopeStatePatch",
    "SessionLogs",
    "StatePatch",
    "erase_session_logs",
]

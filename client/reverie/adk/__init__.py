"""Memory and session services for Google's Agent Development Kit. Needs the `adk` extra."""

from reverie.adk.memory import ReverieMemoryService
from reverie.adk.sessions import ReverieSessionService

__all__ = ["ReverieMemoryService", "ReverieSessionService"]

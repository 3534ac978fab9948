"""A store for LangGraph's long-term memory. Needs the `langgraph` extra."""

from reverie.langgraph.store import ReverieStore

__all__ = ["ReverieStore"]

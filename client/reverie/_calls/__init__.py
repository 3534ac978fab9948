"""The clients' methods, by subject, as descriptions of a request that either client can send."""

from reverie._calls import call, graph, learning, memories, prompts, reminders, scopes, sessions

__all__ = ["call", "graph", "learning", "memories", "prompts", "reminders", "scopes", "sessions"]

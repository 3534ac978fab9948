"""Episodes: a session's messages, split wherever there is a long pause."""

from engine.episodes.service import Episodes

__all__ = ["Episodes"]

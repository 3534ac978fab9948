"""Runs of one session's messages with no long silence in them."""

from engine.episodes.service import Episodes

__all__ = ["Episodes"]

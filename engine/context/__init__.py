"""What an agent puts in its prompt, within a budget of tokens."""

from engine.context.briefing import Briefing, Briefings
from engine.context.compaction import Compaction, Window
from engine.context.profile import Profile, Profiles
from engine.context.tokens import ContextSettings, Tokens

__all__ = [
    "Briefing",
    "Briefings",
    "Compaction",
    "ContextSettings",
    "Profile",
    "Profiles",
    "Tokens",
    "Window",
]

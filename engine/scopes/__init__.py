"""The tree of scopes, and what each holds."""

from engine.scopes.service import ChildScope, Counts, Scopes

__all__ = ["ChildScope", "Counts", "Scopes"]

"""The tree of scopes, and what each holds."""

from engine.scopes.policies import Policies, Policy
from engine.scopes.service import ChildScope, Counts, Scopes

__all__ = ["ChildScope", "Counts", "Policies", "Policy", "Scopes"]

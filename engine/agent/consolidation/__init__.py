"""Tidying a scope with no model: promoting, folding, flagging and scoring. It erases nothing."""

from engine.agent.consolidation.review import Finding, FindingKind
from engine.agent.consolidation.service import Consolidation, ConsolidationReport

__all__ = ["Consolidation", "ConsolidationReport", "Finding", "FindingKind"]

"""Tidying a scope with no model: promoting, folding, flagging and scoring. It erases nothing."""

from engine.consolidation.review import Finding, FindingKind
from engine.consolidation.service import Consolidation, Report

__all__ = ["Consolidation", "Finding", "FindingKind", "Report"]

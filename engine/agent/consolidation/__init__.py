"""Promotes facts, folds repeats, flags conflicts and scores novelty, without a model or erasure."""

from engine.agent.consolidation.promotion import end_stale_promotions
from engine.agent.consolidation.review import Finding, FindingKind
from engine.agent.consolidation.service import Consolidation, ConsolidationReport

__all__ = ["Consolidation", "ConsolidationReport", "Finding", "FindingKind", "end_stale_promotions"]

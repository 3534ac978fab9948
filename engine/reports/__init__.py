"""Memories summed up, for dashboards."""

from engine.reports.counts import Grouping, Interval, MemoryCount, MemoryCounts
from engine.reports.sessions import Session, Sessions

__all__ = ["Grouping", "Interval", "MemoryCount", "MemoryCounts", "Session", "Sessions"]

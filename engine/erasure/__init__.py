"""Forgetting: complete, in bounded transactions, and safe to repeat when cut short."""

from engine.erasure.service import Cleanup, Erasure, erase_records

__all__ = ["Cleanup", "Erasure", "erase_records"]

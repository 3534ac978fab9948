"""Forgetting: complete, in bounded transactions, and safe to repeat when cut short."""

from engine.erasure.erased import Erased
from engine.erasure.service import Cleanup, Erasure, erase_records, scope_to_forget

__all__ = ["Cleanup", "Erased", "Erasure", "erase_records", "scope_to_forget"]

"""Forgetting: complete, in bounded transactions, and safe to repeat when cut short."""

from engine.erasure.service import Dependant, Erasure, erase_records

__all__ = ["Dependant", "Erasure", "erase_records"]

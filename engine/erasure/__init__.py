"""Forgetting: complete, in bounded transactions, and safe to repeat when cut short."""

from engine.erasure.service import Dependant, Erasure

__all__ = ["Dependant", "Erasure"]

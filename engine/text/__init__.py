"""Turning text into what recall compares: terms, passages and the dates that it mentions."""

from engine.text.folding import fold, words
from engine.text.passages import Span, split_passages
from engine.text.terms import LANGUAGES, Analyzer

__all__ = ["LANGUAGES", "Analyzer", "Span", "fold", "split_passages", "words"]

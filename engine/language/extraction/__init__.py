"""Finds the entities, relations and salient sentences in a text. Uses no database."""

from engine.language.extraction.interface import (
    Extraction,
    Extractor,
    KnownName,
    Mention,
    Statement,
    Utterance,
)
from engine.language.extraction.rules import RuleExtractor
from engine.language.extraction.salience import best_sentence, split_sentences

__all__ = [
    "Extraction",
    "Extractor",
    "KnownName",
    "Mention",
    "RuleExtractor",
    "Statement",
    "Utterance",
    "best_sentence",
    "split_sentences",
]

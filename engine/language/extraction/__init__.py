"""Finds the entities, relations and salient sentences in a text. Uses no database."""

from engine.language.extraction.interface import (
    USER,
    Ending,
    Extraction,
    Extractor,
    KnownName,
    Mention,
    Naming,
    Statement,
    Utterance,
)
from engine.language.extraction.rules import RuleExtractor, extract
from engine.language.extraction.salience import best_sentence, split_sentences

__all__ = [
    "USER",
    "Ending",
    "Extraction",
    "Extractor",
    "KnownName",
    "Mention",
    "Naming",
    "RuleExtractor",
    "Statement",
    "Utterance",
    "best_sentence",
    "extract",
    "split_sentences",
]

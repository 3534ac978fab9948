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
from engine.language.names import name_anchor, name_key, text_anchors

__all__ = [
    "Extraction",
    "Extractor",
    "KnownName",
    "Mention",
    "RuleExtractor",
    "Statement",
    "Utterance",
    "best_sentence",
    "name_anchor",
    "name_key",
    "split_sentences",
    "text_anchors",
]

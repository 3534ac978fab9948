"""Finds the entities, relations and telling sentences in a text. Touches no database."""

from engine.extraction.keys import name_anchor, name_key, text_anchors
from engine.extraction.protocol import (
    Extraction,
    Extractor,
    KnownName,
    Mention,
    Statement,
    Utterance,
)
from engine.extraction.rules import RuleExtractor
from engine.extraction.salience import best_sentence, split_sentences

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

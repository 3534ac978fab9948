"""Tells whether words stand in a heading, where capitals do not mark a name."""

from engine.language.extraction.mention_spans import is_sentence_initial, precedes_verb
from engine.language.extraction.name_boundaries import MAX_NAME_TOKENS, is_capitalized
from engine.language.tokens import Sentence, key_at

_NEARBY = 16


def is_heading(sentence: Sentence, start: int, end: int) -> bool:
    """True in bold, after "#", and of a list item's label."""
    # The heading's first words may have been left out of the name.
    for _ in range(MAX_NAME_TOKENS):
        start -= start > 0 and is_capitalized(sentence[start - 1])
    before, after = key_at(sentence, start - 1), key_at(sentence, end)
    if before == "*" and after in ("*", ":"):
        return not precedes_verb(sentence, end + 2)
    is_item = start > 0 and sentence[0].key in ("-", "*", "•")
    if is_item and is_sentence_initial(sentence, start) and after == ":":
        return True
    return sentence[0].key == "#" and not has_prose(sentence)


def is_within_heading(sentence: Sentence, start: int) -> bool:
    """True of "Salt Water" in "**Gargle with Salt Water**"."""
    for at in range(start - 1, max(start - _NEARBY, 0), -1):
        if sentence[at - 1].key == sentence[at].key == "*":
            return sentence[at + 1].attached and sentence[at + 1].key != ":"
    return sentence[0].key == "#"


def has_prose(sentence: Sentence) -> bool:
    return any(token.text.islower() for token in sentence[:_NEARBY])

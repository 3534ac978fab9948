"""Picks the sentence that each message offers for its episode's title and summary."""

import re
from collections.abc import Sequence

from engine.language.authors import Author
from engine.language.extraction import best_sentence
from engine.language.own_words import own_words
from engine.records import Memory, MemoryKind

_LEAST_SALIENCE = 0.0001
"""Ranks a mere greeting above a message that offers nothing."""
_GAP = re.compile(r"(?<=\S) {3,}+(?=\S)")


def highlights_of(memories: Sequence[Memory]) -> dict[str, tuple[str, float]]:
    """A sentence and its salience for each message. It is empty if none is a person's own."""
    return {m.id: _highlight(m) for m in memories if m.kind is MemoryKind.MESSAGE}


def _highlight(message: Memory) -> tuple[str, float]:
    if message.author is Author.ASSISTANT:
        return "", 0.0
    text = message.full_text
    own = _GAP.sub(
        lambda gap: gap[0] if text[gap.start() : gap.end()].isspace() else " […] ", own_words(text)
    )
    sentence, salience = best_sentence(own)
    return sentence, max(salience, _LEAST_SALIENCE) if sentence else 0.0

"""Finds a title in quotation marks, which is a name whatever its words are."""

from engine.language.extraction.name_boundaries import MAX_NAME_TOKENS, is_capitalized
from engine.language.extraction.vocabulary import FUNCTION_WORDS, INTERJECTIONS
from engine.language.tokens import Sentence, TokenKind, key_at


def quoted_title_end(sentence: Sentence, start: int) -> int | None:
    """The end of a title in quotation marks, such as "Of Mice and Men"."""
    quote = key_at(sentence, start - 1)
    if (
        quote not in ('"', "'")
        or not sentence[start].attached
        or sentence[start].key in INTERJECTIONS
    ):
        return None
    if start > 1 and sentence[start - 1].attached:
        return None
    is_announced = key_at(sentence, start - 2) in ("called", "named", "titled")
    for end in range(start + 1, min(start + MAX_NAME_TOKENS, len(sentence))):
        token = sentence[end]
        closing = key_at(sentence, end + 1) if token.key in ",.!" else token.key
        if closing == quote:
            is_title = is_announced or is_capitalized(sentence[end - 1])
            return end if end - start > 1 and is_title else None
        if (
            not is_announced
            and token.kind is TokenKind.WORD
            and token.text.islower()
            and token.key not in FUNCTION_WORDS
        ):
            break
    return None

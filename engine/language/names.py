"""Keys for comparing and looking up names. They are stored, so a change needs a migration."""

from collections.abc import Iterable
from itertools import pairwise

import regex

from engine.language import folding
from engine.language.tokens import Token, TokenKind, normalize, tokenize

_MAX_ANCHOR_LENGTH = 40
_PUNCTUATION = regex.compile(r"[\p{P}ʼ]")


def name_key(name: str) -> str:
    """Equal for names that differ only in case, width or spacing. Accents stay distinct."""
    # Folding can leave a letter and its accent apart, so they are composed again.
    return " ".join(normalize(normalize(name).casefold()).split())


def name_words(names: Iterable[str]) -> list[str]:
    """The words of some names, without case or accents. O'Brien gives o, brien and obrien."""
    spellings = (each for name in names for each in (name, _PUNCTUATION.sub("", name)))
    return sorted({word for each in spellings for word in folding.words(each)})


def name_anchor(name: str) -> str:
    """A look-up key that `text_anchors` returns for every text in which the name could match."""
    words = _words(name)
    if len(words) > 1 and words[0].kind is words[1].kind is TokenKind.CHARACTER:
        return (words[0].key + words[1].key)[:_MAX_ANCHOR_LENGTH]
    return words[0].key[:_MAX_ANCHOR_LENGTH] if words else ""


def text_anchors(text: str) -> set[str]:
    """The text's words, and in scripts without spaces its characters and their pairs."""
    words = _words(text)
    anchors = {word.key[:_MAX_ANCHOR_LENGTH] for word in words}
    anchors.update(
        (first.key + second.key)[:_MAX_ANCHOR_LENGTH]
        for first, second in pairwise(words)
        if first.kind is second.kind is TokenKind.CHARACTER
    )
    return anchors


def _words(text: str) -> list[Token]:
    return [token for token in tokenize(text) if token.kind is not TokenKind.MARK]

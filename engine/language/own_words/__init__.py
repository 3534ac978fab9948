"""Tells what an author says from what they quote, paste, invent or ask to have worked on."""

from engine.language.own_words.markup import bare_code, block_quotes, marked_code
from engine.language.own_words.pastes import mail, transcripts
from engine.language.own_words.quotations import quoted_speech
from engine.language.own_words.requests import supplied_texts
from engine.language.own_words.spans import blank

__all__ = ["own_words", "without_code"]


def own_words(text: str) -> str:
    """The text at the same length, with spaces in place of all that is not the author's own.

    Line breaks stay. In doubt it blanks: a fact missed does less harm than a stranger's taken.
    """
    own = without_code(text)
    for find in (block_quotes, quoted_speech):
        own = blank(own, find(own))
    return blank(own, [*mail(own), *transcripts(own), *supplied_texts(own, text)])


def without_code(text: str) -> str:
    """As `own_words`, but only code is blank."""
    unmarked = blank(text, marked_code(text))
    return blank(unmarked, bare_code(unmarked))

"""Tells what an author says from what they quote, paste or ask to have worked on."""

import re

_BORROWED = re.compile(r"^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)|^ {0,3}>[^\n]*|`[^`\n]+`", re.M | re.S)


def own_words(text: str) -> str:
    """The text at the same length, with spaces in place of all that is not the author's own."""
    return _BORROWED.sub(lambda found: re.sub(r"[^\n]", " ", found[0]), text)

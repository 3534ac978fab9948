"""Blanks parts of a text, and finds where a pasted text ends."""

import re
from collections.abc import Iterable

from engine.language.passages import Span

_VISIBLE = re.compile(r"[^\r\n]")
_PARAGRAPH_BREAK = re.compile(r"\n[ \t\r]*+\n")
_SIGN_OFF = re.compile(
    r"""^(?:(?:best|kind|warm|many|all\ the|yours)\ )?
    (?:regards|wishes|best|cheers|thanks|thank\ you|sincerely|truly|love|yours),
    \s{1,4}(?-i:\w[^\n.?!]{0,40})(?:\n[^\n]{1,60}){0,4}\n[ \t\r]*+\n(?!\s*+p\.?s\b)""",
    re.I | re.M | re.X,
)
_BACK_TO_THE_CHAT = re.compile(
    r"""\s*+(?:by\ the\ way|btw|anyway|unrelated|separately|on\ (?:another|a\ different)\ note
    |for\ context|fyi|as\ for\ me|(?:can|could)\ you|(?:how|what)\ (?:should|do|can)\ i)\b""",
    re.I | re.X,
)
_OUT_OF_CHARACTER = re.compile(
    r"\b(?:in (?:reality|real life)|irl|out of character|(?:joking|jokes) aside)\b", re.I
)


def blank(text: str, spans: Iterable[Span]) -> str:
    pieces, done = [], 0
    for start, end in sorted(spans):
        if end > done:
            start = max(start, done)
            pieces += [text[done:start], _VISIBLE.sub(" ", text[start:end])]
            done = end
    return "".join([*pieces, text[done:]])


def paragraph_end(text: str, start: int) -> int:
    found = _PARAGRAPH_BREAK.search(text, start)
    return found.start() if found else len(text)


def paste_end(text: str, start: int) -> int:
    """A paste runs to the end, unless it is signed or the last paragraph returns to the chat."""
    last = None
    for paragraph in _PARAGRAPH_BREAK.finditer(text, start):
        if signed := _SIGN_OFF.search(
            text, max(start, paragraph.start() - 320), paragraph.end() + 8
        ):
            return signed.end()
        last = paragraph
    if last and text[start : last.start()].strip() and _BACK_TO_THE_CHAT.match(text, last.end()):
        return last.start()
    return len(text)


def fiction_end(text: str, start: int) -> int:
    found = _OUT_OF_CHARACTER.search(text, start)
    return found.start() if found else len(text)

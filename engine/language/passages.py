"""Splits long texts into passages, so that recall can still find one sentence in them."""

import re

Span = tuple[int, int]

# In UTF-8 bytes, which follow a model's token count across scripts better than characters do.
WHOLE_TEXT_BYTES = 900
PASSAGE_BYTES = 400

# From the best place to cut to the worst.
_BREAKS = [
    re.compile(pattern)
    for pattern in (
        r"\n\s*\n",
        r"\n",
        r"[.!?…][\"'”’)\]]*\s|[。！？।؟]",
        r"[,;:]\s|[，、；]",
        r"\s",
    )
]
# When a cut falls inside a word, passages overlap so that one of them has the whole word.
_OVERLAP = 24


def split_passages(text: str) -> list[Span]:
    """The spans of a text's passages, in order; one for a short text."""
    if len(text) <= WHOLE_TEXT_BYTES and len(text.encode()) <= WHOLE_TEXT_BYTES:
        return [(0, len(text))]
    spans: list[Span] = []
    start = 0
    while start < len(text):
        window = (
            text[start : start + PASSAGE_BYTES].encode()[:PASSAGE_BYTES].decode(errors="ignore")
        )
        if start + len(window) == len(text):
            length = step = len(window)
        elif cut := _best_cut(window):
            length = step = cut
        else:
            length, step = len(window), len(window) - _OVERLAP
        passage = window[:length]
        if content := passage.strip():
            first = start + len(passage) - len(passage.lstrip())
            spans.append((first, first + len(content)))
        start += step
    return spans or [(0, 0)]


def _best_cut(window: str) -> int | None:
    for pattern in _BREAKS:
        if ends := [match.end() for match in pattern.finditer(window, len(window) // 3)]:
            return ends[-1]
    return None

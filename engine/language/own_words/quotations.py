"""Finds speech in quotation marks, leaving titles, names and single terms."""

import re
from collections.abc import Iterator

from engine.language.own_words.spans import paragraph_end
from engine.language.passages import Span

_MAX_TITLE_WORDS = 14
_MAX_TERM_WORDS = 4
_OPENING = re.compile(r"""(?<![\w"'’])(?:["'](?=[^\s,.;:)])|[“„«‘])|[「『]""")
_CLOSING = {
    '"': re.compile(r'(?<!\s)["”](?!\w)|"(?=\s|$)'),
    "“": re.compile(r'[”"]'),
    "„": re.compile(r'[“”"]'),
    "«": re.compile("»"),
    "「": re.compile("」"),
    "『": re.compile("』"),
    "'": re.compile(r"(?<!\s)'(?!\w)"),
    "‘": re.compile(r"’(?!\w)"),
}
# An apostrophe looks the same, so these close within a line or are no quotation marks.
_SINGLE = "'‘"
_MAX_SINGLE_LENGTH = 400
_ELISION = re.compile(r"\d\ds?\b|(?:em|til|till|cause|cuz|bout|n|tis)\b", re.I)
_WORD = re.compile(r"\w[\w'’-]*")
_PERSONAL = re.compile(r"\b(?:i|my|me|we|our|you|your)\b(?!-)|[我私]", re.I)
_OPENS_A_STATEMENT = re.compile(r"(?:I|We)['’]")
_SPEECH_VERB = re.compile(
    r"\b(?:said|says?|wrote|writes|replied|asked|texted|(?:told|tells) \w+)[,:]? *$", re.I
)
_MINOR_WORD = re.compile("an?|the|and|n?or|but|of|in|on|at|to|for|from|with|by|as|vs|de|l[ae]|is")


def quoted_speech(text: str) -> Iterator[Span]:
    position = 0
    unclosed: set[str] = set()
    while opening := _OPENING.search(text, position):
        mark, position = opening[0], opening.end()
        if mark in _SINGLE:
            closing = _CLOSING[mark].search(text, position, position + _MAX_SINGLE_LENGTH)
            if (
                not closing
                or _ELISION.match(text, position)
                or "\n" in text[position : closing.end()]
            ):
                continue
        else:
            closing = None if mark in unclosed else _CLOSING[mark].search(text, position)
        if closing:
            before = text[max(0, opening.start() - 30) : opening.start()]
            if _is_speech(text[position : closing.start()], before):
                yield opening.start(), closing.end()
            position = closing.end()
        else:
            unclosed.add(mark)
            position = paragraph_end(text, position)
            yield opening.start(), position


def _is_speech(quoted: str, before: str) -> bool:
    words = _WORD.findall(quoted)
    if len(words) > _MAX_TITLE_WORDS or (len(words) > 2 and _SPEECH_VERB.search(before)):
        return True
    if _OPENS_A_STATEMENT.match(quoted) and any(word.islower() for word in words):
        return True
    capitalized = all(not word.islower() or _MINOR_WORD.fullmatch(word) for word in words)
    if _PERSONAL.search(quoted):
        # Capitals mark a title only beside small letters.
        return not capitalized or quoted in (quoted.upper(), quoted.lower())
    return not capitalized and len(words) > _MAX_TERM_WORDS

"""Splits the start of a text into sentences, each exactly as it is written."""

import regex

from engine.core.limits import MAX_QUOTE_LENGTH
from engine.language.extraction.statements.short_answers import short_answer
from engine.language.tokens import ABBREVIATIONS

MAX_SCANNED = 20_000
"""How many characters of a text are looked at."""
_MAX_SENTENCE = 500

_ABBREVIATION = "|".join(sorted(ABBREVIATIONS | {r"e\.g", r"i\.e", "approx"}))
_SENTENCE_END = regex.compile(
    rf"(?:[!?…]|(?=\.)(?<!\b(?i:{_ABBREVIATION})|\b[A-HJ-Z](?=\. ?[A-Z](?!\b[^.])))\.)[.!?]{{0,9}}+"
    r"""["')”]?(?=\s|\Z|\p{Lu}\p{Ll}+ |I\b)|\n(?! ?\p{Ll}(?<=[^\n]{60}\n ?.))"""
    # People often type no full stop after a stock reply: "I hope so I love snow".
    r"|(?= (?i:i|my)\b)(?<=\b(?i:i see|i (?:hope|guess) so|sounds (?!like)\w{3,12}"
    r"|do you do|to hear that|(?:^|[.!?] |yes,? )i do))"
)
_JOKE = regex.compile(
    r"\b(?:(?:just|only|i'?m|i am|i was) (?:kidding|joking)|jk|j/k|yeah,? right|said no one)\b"
    r"|^\W*(?:kidding|not|i wish|as if|in my dreams)\W*$|(?<!\S)/s\b",
    regex.I,
)
# Such a sentence is parsed together with the one before it.
_REFERS_BACK = regex.compile(
    r"i (?:\w+ly )?(?:love|hate|like|enjoy) (?:it|them|those)\b"
    r"|i have (?:one|two|three|four|five|six|\d\d?)(?: of them)?[.!]*$"
    r"|(?:that(?:'?s| is) where i (?:live|work)|i (?:live|work) there)(?: now| too)?[.!]*$"
    r"|(?:it|that|they)(?:'?s|'re| is| are) my fav",
    regex.I,
)
_PLAIN_MARKS = str.maketrans("’‘ʼ´“”\t\r\n\u00a0", "''''\"\"    ")


def plain_sentences(own_words: str) -> list[str]:
    """The sentences at the start of a text, without jokes and overlong ones."""
    text, start = own_words[:MAX_SCANNED], 0
    ends = [match.end() for match in _SENTENCE_END.finditer(text)]
    found: list[str] = []
    for end in ends if len(own_words) > MAX_SCANNED else [*ends, len(text)]:
        sentence, start = text[start:end].strip(), end
        if joke := _JOKE.search(plain(sentence)):
            if joke.start() < 10:
                del found[-1:]
        elif found and _refers_back(found[-1], sentence) and _is_short_pair(found[-1], text, end):
            found[-1] = text[text.rindex(found[-1], 0, end) : end].strip()
        elif 0 < len(sentence) <= _MAX_SENTENCE:
            found.append(sentence)
    return found


def _refers_back(previous: str, sentence: str) -> bool:
    return bool(
        _REFERS_BACK.match(plain(sentence)) or short_answer(plain(f"{previous} {sentence}"))
    )


def _is_short_pair(previous: str, text: str, end: int) -> bool:
    return end - text.rindex(previous, 0, end) <= MAX_QUOTE_LENGTH


def plain(text: str) -> str:
    """The text with plain quotation marks and spaces, and of the same length."""
    return text.translate(_PLAIN_MARKS)

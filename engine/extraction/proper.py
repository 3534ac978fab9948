"""Finds names that nobody has told us of: by their capitals, or their @, # or http."""

from collections.abc import Iterator

import regex

from engine.extraction.protocol import MAX_NAME_LENGTH, Mention
from engine.extraction.spans import Span, acts, acts_as_person, opens
from engine.extraction.tokens import (
    ABBREVIATIONS,
    Kind,
    Sentence,
    Token,
    is_initial,
    key_at,
    spell,
)
from engine.extraction.vocabulary import (
    CALENDAR,
    CHATTER,
    GRAMMAR,
    NEVER_ALONE,
    ROLES,
    Usage,
    usage,
    word_set,
)

_MAX_NAME_TOKENS = 10
_SIGNED = (Kind.HANDLE, Kind.TAG, Kind.URL)
_TRIMMED = GRAMMAR | CHATTER
_PARTICLES = word_set("of de del della da di du dos la van von der den bin ibn al")
_NAME_OPENERS = word_set(
    """
    new north south east west northern southern central great grand lake mount cape fort port saint
    san santa los las el la le rio united project
    """
)
_UNITS = word_set(
    """
    times years year months weeks days day hours minutes people percent am pm % : / more or miles km
    """
)
_KIN = ROLES - {"team", "system", "family", "baby", "man"} - ABBREVIATIONS
_GERMAN = word_set("ich und ist nicht der das ein eine einen mit wir habe auf für dem zum")
_NUMBER = regex.compile(r"\d{1,4}[A-Za-z]?")
_COLOUR_OR_NUMBER = regex.compile(r"#(?:[\d_-]+|(?=[a-f]*\d)[\da-f]{6}|([a-f])\1{2,5})")
_DRAWN_OUT = regex.compile(r"(\p{L})\1\1|^(?:b?w?a?h[ae]){2,}h?$")


def proper_names(sentence: Sentence) -> Iterator[Span]:
    telling = _capitals_tell(sentence)
    position = 0
    while position < len(sentence):
        token, end = sentence[position], position + 1
        if token.kind in _SIGNED:
            if len(token.text) <= MAX_NAME_LENGTH and not _COLOUR_OR_NUMBER.fullmatch(token.key):
                yield Span(position, end, Mention(token.text, token.kind.value))
        elif _is_capitalized(token):
            end = _run_end(sentence, position)
            if span := _name_in_run(sentence, position, end, telling):
                yield span
                end = max(end, span.end)
        position = end


def _is_capitalized(token: Token) -> bool:
    """True of "Oslo", "NASA" and "iPhone"."""
    text = token.text
    return (
        token.kind is Kind.WORD
        and (text[0].isupper() or (text[0].islower() and text[1:2].isupper() and len(text) > 3))
        and "_" not in text
    )


def _capitals_tell(sentence: Sentence) -> bool:
    """Not in shouting, in a headline, or in German, where every noun has one."""
    if len(_GERMAN.intersection(token.key for token in sentence)) > 1:
        return False
    grammar = [token.text for token in sentence[1:] if token.key in GRAMMAR and token.key != "i"]
    return not grammar or any(token.text.islower() for token in sentence if token.kind is Kind.WORD)


def _run_end(sentence: Sentence, start: int) -> int:
    """Where the capitalized words that begin here end, with what joins them."""
    end = start + 1
    while end < len(sentence):
        token = sentence[end]
        if _is_capitalized(token) and token.key != "i":
            step = 1
        elif not (step := _link_length(sentence, end)):
            break
        end += step
    return end


def _link_length(sentence: Sentence, at: int) -> int:
    """The length of "-Luc", "of the Rings" or ".js", where such a link continues a name."""
    if at + 1 == len(sentence):
        return 0
    before, link, after = sentence[at - 1 : at + 2]
    capitalized = _is_capitalized(after) and after.key != "i"
    if link.glued and after.glued:
        if link.key in ("-", "&", "'"):
            return 2 if capitalized or (link.key == "-" and after.key.isdigit()) else 0
        if link.key == ".":
            return 2 if after.key in ("js", "com", "org", "net", "io") or is_initial(after) else 0
        return 2 if link.key == after.key == "+" else 0
    if link.key == ".":
        shortened = before.key in ABBREVIATIONS or is_initial(before)
        return 2 if shortened and capitalized and after.key not in _TRIMMED else 0
    if link.key == "of":
        # "Bank of America" is one name; "Ana of Acme" is two.
        if usage(before.key) is not Usage.COMMON or opens(sentence, at - 1):
            return 0
        if after.key == "the" and at + 2 < len(sentence):
            return 3 if _is_capitalized(sentence[at + 2]) else 0
    return 2 if link.text in _PARTICLES and capitalized else 0


def _name_in_run(sentence: Sentence, start: int, end: int, telling: bool) -> Span | None:
    if end - start > _MAX_NAME_TOKENS:
        return None
    if not (telling and _is_quoted_title(sentence, start, end)):
        start, end = _trim(sentence, start, end)
        if start == end:
            return None
        numbered = _is_numbered(sentence, start, end)
        if not _is_name(sentence, start, end, numbered):
            return None
        if not telling and all(usage(t.key) is not Usage.PROPER for t in sentence[start:end]):
            return None
        end += numbered
    name = spell(sentence[start:end])
    return Span(start, end, Mention(name)) if len(name) <= MAX_NAME_LENGTH else None


def _is_quoted_title(sentence: Sentence, start: int, end: int) -> bool:
    return (
        end - start > 1
        and key_at(sentence, start - 1) == '"'
        and '"' in (key_at(sentence, end), key_at(sentence, end + 1))
        and sentence[start].key not in CHATTER
    )


def _trim(sentence: Sentence, start: int, end: int) -> tuple[int, int]:
    """Leaves "Ana" of "Thanks Ana", "Visited Ana", "Aunt Ana" and "Ana Monday"."""
    while start < end and _is_lead_in(sentence, start, end):
        start += 1
    while start < end and (_is_filler(sentence[end - 1]) or sentence[end - 1].key.endswith("day")):
        last = sentence[end - 1]
        if not _is_filler(last) and last.key not in CALENDAR:
            break
        end -= 1
    return start, end


def _is_filler(token: Token) -> bool:
    if token.text in ("US", "WHO", "+"):
        return False
    return (
        token.key in _TRIMMED
        or token.kind is Kind.MARK
        or token.text in _PARTICLES
        or (not token.key.isdigit() and _DRAWN_OUT.search(token.key) is not None)
    )


def _is_lead_in(sentence: Sentence, start: int, end: int) -> bool:
    first = sentence[start]
    if _is_filler(first):
        return not (is_initial(first) and key_at(sentence, start + 1) == "." and end - start > 2)
    if end - start == 1 or sentence[start + 1].glued:
        return False
    if first.key in _KIN or (first.key in CALENDAR and first.key.endswith("day")):
        return True
    if not opens(sentence, start) or first.key in _NAME_OPENERS:
        return False
    return usage(first.key) is Usage.COMMON and usage(sentence[start + 1].key) is not Usage.COMMON


def _is_numbered(sentence: Sentence, start: int, end: int) -> bool:
    """True of "Gate 14", not of "Oslo 3 times"."""
    return (
        _NUMBER.fullmatch(key_at(sentence, end)) is not None
        and sentence[end - 1].key not in NEVER_ALONE
        and key_at(sentence, end + 1) not in _UNITS
        and not key_at(sentence, end + 2).isdigit()
    )


def _is_name(sentence: Sentence, start: int, end: int, numbered: bool) -> bool:
    words = [token for token in sentence[start:end] if token.kind is Kind.WORD]
    name = spell(sentence[start:end])
    if key_at(sentence, end) == "'t" or name.casefold() in NEVER_ALONE:
        return name in ("US", "WHO") and key_at(sentence, start - 1) == "the"
    if len(name) == 1 or all(word.key in NEVER_ALONE for word in words):
        return len(words) > 1 and words[0].key in _NAME_OPENERS
    usages = {usage(word.key) for word in words}
    if name.isupper() and usages == {Usage.COMMON} and len(words[0].text) > 1:
        return False
    if not opens(sentence, start):
        hyphenated = key_at(sentence, end) == "-" and sentence[end].glued
        return not (hyphenated and usages == {Usage.COMMON})
    if numbered:
        return acts(sentence, end + 1) or usages != {Usage.COMMON}
    if len(words) > 1:
        return usages != {Usage.COMMON} or words[0].key in _NAME_OPENERS or acts(sentence, end)
    if usages == {Usage.PROPER} or not name[1:].islower():
        return True
    return acts_as_person(sentence, end) if usages == {Usage.COMMON} else acts(sentence, end)

"""Finds names that nobody has told us of: by their capitals, or their @, # or http."""

from collections.abc import Iterator

import regex

from engine.language.extraction import runs
from engine.language.extraction.protocol import MAX_NAME_LENGTH, Mention
from engine.language.extraction.spans import Span, acts, is_introduced, opens
from engine.language.extraction.vocabulary import (
    GRAMMAR,
    NEVER_ALONE,
    Usage,
    is_inflected,
    usage,
    word_set,
)
from engine.language.tokens import SIGNED, Kind, Sentence, key_at, spell

_GERMAN = word_set("ich und ist nicht der das ein eine einen mit wir habe auf für dem zum")
_DETERMINERS = word_set("a an some any your my our their his her more")
_PLACE_OPENERS = word_set("in to from at")
_COLOUR_OR_NUMBER = regex.compile(r"#(?:[\d_-]+|(?=[a-f]*\d)[\da-f]{6}|([a-f])\1{2,5})")
_ABSTRACT_ENDINGS = ("ing", "ology", "ics", "ism", "ness", "ence", "ful", "ous", "ly")


def proper_names(sentence: Sentence) -> Iterator[Span]:
    telling = _capitals_tell(sentence)
    position = 0
    while position < len(sentence):
        token, start, end = sentence[position], position, position + 1
        name = kind = None
        if token.kind in SIGNED:
            if not _COLOUR_OR_NUMBER.fullmatch(token.key):
                name, kind = token.text, token.kind.value
        elif not runs.is_capitalized(token):
            if _is_lower_case_place(sentence, position):
                name = token.text.capitalize()
        elif title_end := runs.quoted_title_end(sentence, position):
            end = title_end
            name = spell(sentence[start:end])
        else:
            end = runs.run_end(sentence, position)
            if end - start <= runs.MAX_NAME_TOKENS and (
                found := _name_in_run(sentence, start, end, telling)
            ):
                position = end
                start, end = found
                name = spell(sentence[start:end])
        if name and len(name) <= MAX_NAME_LENGTH:
            yield Span(start, end, Mention(name, kind))
        position = max(position, end)


def _capitals_tell(sentence: Sentence) -> bool:
    """Not in shouting, in a headline, or in German, where every noun has one."""
    words = [token for token in sentence if token.kind is Kind.WORD]
    if len(_GERMAN.intersection(word.key for word in words)) > 1:
        return False
    return any(word.text.islower() for word in words) or not any(
        word.key in GRAMMAR and len(word.key) > 1 for word in words[1:]
    )


def _is_lower_case_place(sentence: Sentence, position: int) -> bool:
    """True of "lisbon" in "i live in lisbon", which can be nothing but a name."""
    if key_at(sentence, position - 1) not in _PLACE_OPENERS:
        return False
    key, following = sentence[position].key, key_at(sentence, position + 1)
    whole = following in GRAMMAR or not following.isalpha()
    return whole and len(key) > 3 and usage(key) is Usage.PROPER


def _name_in_run(sentence: Sentence, start: int, end: int, telling: bool) -> tuple[int, int] | None:
    start, end = runs.trim(sentence, start, end)
    words = [token for token in sentence[start:end] if token.kind is Kind.WORD]
    if not words or key_at(sentence, end) == "'t":
        return None
    name = spell(sentence[start:end])
    usages = {usage(word.key) for word in words}
    if name in ("US", "WHO"):
        return (start, end) if key_at(sentence, start - 1) == "the" else None
    # The plural of an abbreviation, as in "PDFs", is judged as the abbreviation is.
    singular = name[:-1] if name.endswith("s") and name[:-1].isupper() else name
    if len(singular) == 1 or singular.casefold() in NEVER_ALONE:
        return None
    if all(word.key in NEVER_ALONE for word in words) and words[0].key not in runs.NAME_OPENERS:
        return None
    shouted = name.isupper() and Usage.COMMON in usages and len(words[0].text) > 3
    if (shouted and not _is_placed(sentence, start)) or (not telling and usages != {Usage.PROPER}):
        return None
    if runs.takes_number(sentence, end):
        plain = opens(sentence, start) and usages == {Usage.COMMON}
        if (
            not plain
            or words[-1].key in runs.NUMBERED
            or key_at(sentence, end + 1) in ("is", "was")
        ):
            return start, end + 1
    if end - start == 1:
        return (start, end) if _is_name_alone(sentence, start) else None
    if opens(sentence, start) and usages == {Usage.COMMON} and len(words[0].text) > 1:
        led = words[0].key in runs.NAME_OPENERS or words[0].key in runs.NUMBERED
        return (start, end) if led or acts(sentence, end) else None
    return start, end


def _is_placed(sentence: Sentence, position: int) -> bool:
    """True after a lower-case "at", where even "ACME" is a name."""
    return position > 0 and sentence[position - 1].text in _PLACE_OPENERS - {"to"}


def _is_name_alone(sentence: Sentence, position: int) -> bool:
    word, end = sentence[position], position + 1
    kind = usage(word.key)
    if kind is Usage.PROPER or not (word.text.istitle() or word.text.isupper()):
        return True
    if not opens(sentence, position):
        return kind is not Usage.COMMON or not _is_stray_capital(sentence, position)
    if kind is Usage.COMMON:
        return is_introduced(sentence, end)
    return (kind is Usage.UNLISTED and word.text.isupper()) or acts(sentence, end)


def _is_stray_capital(sentence: Sentence, position: int) -> bool:
    """True of "a fellow Chef", "80 g Flour", "went Kayaking", "she Wanted" and "Self-care"."""
    key, following = sentence[position].key, sentence[position + 1 : position + 3]
    before = key_at(sentence, position - 1)
    described = before.isalpha() and before not in GRAMMAR and not is_inflected(before)
    return (
        before in _DETERMINERS
        or before in runs.MEASURES
        or (described and key_at(sentence, position - 2) in ("a", "an"))
        or (len(following) == 2 and following[0].key == "-" and following[1].glued)
        or (len(key) > 6 and key.endswith(_ABSTRACT_ENDINGS))
        or (is_inflected(key) and not key.endswith("s"))
    )

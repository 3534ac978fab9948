"""Finds unknown names by their capital letters, or by a leading @, # or http."""

from collections.abc import Iterator

import regex

from engine.language.extraction import name_boundaries
from engine.language.extraction.interface import MAX_NAME_LENGTH, Mention
from engine.language.extraction.mention_spans import (
    MentionSpan,
    is_sentence_initial,
    precedes_introduction,
    precedes_verb,
)
from engine.language.extraction.name_forms import named
from engine.language.extraction.ordinary_phrases import is_ordinary
from engine.language.extraction.quoted_titles import quoted_title_end
from engine.language.extraction.vocabulary import (
    FUNCTION_WORDS,
    NON_NAMES,
    WordType,
    is_inflected,
    word_set,
    word_type,
)
from engine.language.tokens import PREFIXED_KINDS, Sentence, TokenKind, detokenize, key_at

_GERMAN = word_set("ich und ist nicht der das ein eine einen mit wir habe auf für dem zum")
_DETERMINERS = word_set("a an some any your my our their his her more")
_PLACE_PREPOSITIONS = word_set("in to from at")
_COLOUR_OR_NUMBER = regex.compile(r"#(?:[\d_-]+|(?=[a-f]*\d)[\da-f]{6}|([a-f])\1{2,5})")
_ABSTRACT_ENDINGS = ("ing", "ology", "ics", "ism", "ness", "ence", "ful", "ous", "ly", "ant", "al")


def proper_names(sentence: Sentence) -> Iterator[MentionSpan]:
    case_is_reliable = _is_case_reliable(sentence)
    position = 0
    while position < len(sentence):
        token, start, end = sentence[position], position, position + 1
        name = kind = title_end = None
        if token.kind in PREFIXED_KINDS:
            # What is left of an address whose secret is masked: "https://[masked]@db".
            is_cut = token.key.endswith("[masked") or (
                key_at(sentence, position - 1) == "]" and token.key.startswith("@")
            )
            if not (is_cut or _COLOUR_OR_NUMBER.fullmatch(token.key)):
                name, kind = token.text, token.kind.value
        elif not name_boundaries.is_capitalized(token):
            if _is_lower_case_place(sentence, position):
                name = token.text.capitalize()
        elif title_end := quoted_title_end(sentence, position):
            end = title_end
            name = detokenize(sentence[start:end])
        else:
            end = name_boundaries.run_end(sentence, position)
            if end - start <= name_boundaries.MAX_NAME_TOKENS and (
                found := _name_in_run(sentence, start, end, case_is_reliable)
            ):
                position = end
                start, end = found
                if not is_ordinary(sentence, start, end):
                    name = detokenize(sentence[start:end])
        if name and len(name) <= MAX_NAME_LENGTH:
            # A title's form says nothing of its type.
            yield MentionSpan(start, end, Mention(name, kind) if kind or title_end else named(name))
        position = max(position, end)


def _is_case_reliable(sentence: Sentence) -> bool:
    """Capitals don't mark names in all-caps text, in headlines, or in German."""
    words = [token for token in sentence if token.kind is TokenKind.WORD]
    if len(_GERMAN.intersection(word.key for word in words)) > 1:
        return False
    return any(word.text.islower() for word in words) or not any(
        word.key in FUNCTION_WORDS and len(word.key) > 1 for word in words[1:]
    )


def _is_lower_case_place(sentence: Sentence, position: int) -> bool:
    """True of "lisbon" in "i live in lisbon", which can only be a name."""
    if key_at(sentence, position - 1) not in _PLACE_PREPOSITIONS:
        return False
    key, following = sentence[position].key, key_at(sentence, position + 1)
    whole = following in FUNCTION_WORDS or not following.isalpha()
    return whole and key.isalpha() and len(key) > 3 and word_type(key) is WordType.PROPER


def _name_in_run(
    sentence: Sentence, start: int, end: int, case_is_reliable: bool
) -> tuple[int, int] | None:
    start, end = name_boundaries.trim(sentence, start, end)
    words = [token for token in sentence[start:end] if token.kind is TokenKind.WORD]
    if not words or key_at(sentence, end) == "'t":
        return None
    name = detokenize(sentence[start:end])
    word_types = {word_type(word.key) for word in words}
    if name in ("US", "WHO"):
        return (start, end) if key_at(sentence, start - 1) == "the" else None
    # Treat a plural abbreviation, such as "PDFs", like its singular.
    singular = name[:-1] if name.endswith("s") and name[:-1].isupper() else name
    if len(singular) == 1 or singular.casefold() in NON_NAMES:
        return None
    if (
        all(word.key in NON_NAMES for word in words)
        and words[0].key not in name_boundaries.NAME_PREFIXES
    ):
        return None
    all_caps = name.isupper() and WordType.COMMON in word_types and len(words[0].text) > 3
    if (all_caps and not _follows_preposition(sentence, start)) or (
        not case_is_reliable and word_types != {WordType.PROPER}
    ):
        return None
    if name_boundaries.takes_number(sentence, end):
        plain = is_sentence_initial(sentence, start) and word_types == {WordType.COMMON}
        if (
            not plain
            or words[-1].key in name_boundaries.NUMBERED_NOUNS
            or key_at(sentence, end + 1) in ("is", "was")
        ):
            return start, end + 1
    if end - start == 1:
        return (start, end) if _is_one_word_name(sentence, start) else None
    if (
        is_sentence_initial(sentence, start)
        and word_types == {WordType.COMMON}
        and len(words[0].text) > 1
    ):
        has_prefix = (
            words[0].key in name_boundaries.NAME_PREFIXES
            or words[0].key in name_boundaries.NUMBERED_NOUNS
        )
        return (start, end) if has_prefix or precedes_verb(sentence, end) else None
    return start, end


def _follows_preposition(sentence: Sentence, position: int) -> bool:
    """True after a lower-case "at", where even "ACME" is a name."""
    return position > 0 and sentence[position - 1].text in _PLACE_PREPOSITIONS - {"to"}


def _is_one_word_name(sentence: Sentence, position: int) -> bool:
    word, end = sentence[position], position + 1
    kind = word_type(word.key)
    if kind is WordType.PROPER or not (word.text.istitle() or word.text.isupper()):
        return True
    if not is_sentence_initial(sentence, position):
        return kind is not WordType.COMMON or not _is_stray_capital(sentence, position)
    if kind is WordType.COMMON:
        return precedes_introduction(sentence, end)
    return (kind is WordType.UNLISTED and word.text.isupper()) or precedes_verb(sentence, end)


def _is_stray_capital(sentence: Sentence, position: int) -> bool:
    """True of "a fellow Chef", "80 g Flour", "went Kayaking", "she Wanted" and "Self-care"."""
    key, following = sentence[position].key, sentence[position + 1 : position + 3]
    before = key_at(sentence, position - 1)
    described = before.isalpha() and before not in FUNCTION_WORDS and not is_inflected(before)
    return (
        before in _DETERMINERS
        or before in name_boundaries.MEASURES
        or (described and key_at(sentence, position - 2) in ("a", "an"))
        or (len(following) == 2 and following[0].key == "-" and following[1].attached)
        or (len(key) > 6 and key.endswith(_ABSTRACT_ENDINGS))
        or (is_inflected(key) and not key.endswith("s"))
    )

"""Decides whether a word such as "and" or "in" joins two parts of one name, or two names."""

import regex

from engine.language.extraction.mention_spans import is_sentence_initial
from engine.language.extraction.vocabulary import (
    CALENDAR,
    FUNCTION_WORDS,
    NAME_HEADS,
    NON_NAMES,
    PLACES,
    ROLES,
    WordType,
    word_set,
    word_type,
)
from engine.language.tokens import Sentence, Token, key_at

_PREPOSITIONS = word_set("in to for on the")
_MODEL = regex.compile(r"\d\p{Lu}\p{Ll}{3,}|\p{Ll}\d{1,4}\p{L}?")  # "4Runner", "i7"
_SUFFIX = regex.compile(r".*(?:ed|ing|ly)|.{6,}|like|style|born|area|era|made|free|run|wide|size")
_MAX_PART = 4


def link_length(sentence: Sentence, start: int, at: int) -> int:
    """The token count of "and Caicos" or "in the Wild" if it continues the name from `start`."""
    link = sentence[at].text
    if link == ":":
        return 2 if _has_subtitle(sentence, start, at) else 0
    if link == "+" and sentence[at].attached:
        # "Disney+"
        is_sum = key_at(sentence, at + 1).isalnum() and sentence[at + 1].attached
        return 0 if is_sum else 1
    if link == "'" and sentence[at].attached and sentence[at - 1].key.endswith("s"):
        # "Farmers' Market"
        owned = _capitalized_from(sentence, at + 1)
        return 2 if owned and _are_common([sentence[at - 1], *owned]) else 0
    if _MODEL.fullmatch(link):
        return 1
    if link == "-" and at + 1 < len(sentence):
        # "Scikit-learn" and "Kim Soo-hyun", but not "Lisbon-based"
        before, hyphen, after = sentence[at - 1 : at + 2]
        is_word = hyphen.attached and after.attached and after.text.isalpha()
        is_rare = word_type(before.key) is WordType.UNLISTED and before.text.istitle()
        is_part = is_rare and after.key not in FUNCTION_WORDS and not _SUFFIX.fullmatch(after.key)
        return 2 if is_word and is_part else 0
    if link not in _PREPOSITIONS and link not in ("and", "&"):
        return 0
    first = at + 1 + (key_at(sentence, at + 1) in ("the", "a"))
    left, right = sentence[max(start, at - _MAX_PART) : at], _capitalized_from(sentence, first)
    if not right:
        return 0
    if f"{left[-1].key} and {right[0].key}" in PLACES:
        joins = link in ("and", "&")
    elif (left[-1].key in NON_NAMES - NAME_HEADS and len(left) == 1) or right[0].key in CALENDAR:
        joins = False
    elif link == "&":
        joins = not (_stands_alone(left) and _stands_alone(right))
    elif (len(left) == 1 and is_sentence_initial(sentence, start)) or right[0].key in ROLES:
        joins = False
    elif link == "and":
        # "Food and Drug Administration", "Department of Health and Human Services"
        after_of = key_at(sentence, at - 2) == "of" and left[0].key in NAME_HEADS
        shares_head = len(left) == 1 and len(right) > 1 and right[-1].key in NAME_HEADS
        two_heads = len(right) == 1 and {left[-1].key, right[0].key} <= NAME_HEADS
        is_one = after_of or shares_head or two_heads
        joins = is_one and first == at + 1 and _are_common([left[-1], *right])
    else:
        # "Plan to Eat", but not "from Slack to Zoom" or "Data Science on Coursera"
        joins = _are_common([*left, *right]) and key_at(sentence, start - 1) != "from"
        joins = joins and (link == "for" or left[-1].key not in NAME_HEADS)
    return first - at + 1 if joins else 0


def _has_subtitle(sentence: Sentence, start: int, colon: int) -> bool:
    """True of "Deus Ex: Mankind Divided", not of "to Japan: Tokyo" or "from Ana: Bring bags"."""
    subtitle = _capitalized_from(sentence, colon + 1)
    if not subtitle or subtitle[0].key in NON_NAMES - {"the"}:
        return False
    following = key_at(sentence, colon + 2)
    is_whole = len(subtitle) > 1 or not following.isalpha() or following in FUNCTION_WORDS
    return (
        is_whole
        and not is_sentence_initial(sentence, start)
        and key_at(sentence, start - 1) not in ("from", "by")
        and word_type(subtitle[0].key) is not WordType.PROPER
        and (colon - start > 1 or _are_common([sentence[start]]))
    )


def _capitalized_from(sentence: Sentence, start: int) -> list[Token]:
    words = []
    for token in sentence[start : start + _MAX_PART]:
        if not token.text[0].isupper() or token.text == "I":
            break
        words.append(token)
    return words


def _are_common(words: list[Token]) -> bool:
    return all(
        word_type(word.key) is WordType.COMMON and (word.text.istitle() or word.text.islower())
        for word in words
    )


def _stands_alone(words: list[Token]) -> bool:
    """True of each side of "Ana & Bo"."""
    return not _are_common(words[-1:]) or words[-1].key in ROLES

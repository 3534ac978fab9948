"""Finds where a name begins and ends within a run of capitalized words."""

import regex

from engine.language.extraction.mention_spans import is_sentence_initial, precedes_verb
from engine.language.extraction.name_links import link_length
from engine.language.extraction.vocabulary import (
    CALENDAR,
    FUNCTION_WORDS,
    INTERJECTIONS,
    ROLES,
    WordType,
    is_inflected,
    word_set,
    word_type,
)
from engine.language.tokens import (
    ABBREVIATIONS,
    Sentence,
    Token,
    TokenKind,
    is_initial,
    key_at,
)

MAX_NAME_TOKENS = 10
# Common words that begin names, and those that take a number.
NAME_PREFIXES = word_set(
    """
    new north south east west northern southern central great grand lake mount cape fort port saint
    san santa los las el la le rio united project
    """
)
NUMBERED_NOUNS = word_set(
    """
    gate room terminal platform route highway building floor level flight line track pier dock hall
    studio apartment unit suite block zone sector district phase sprint
    """
)
MEASURES = word_set("g kg ml oz lb cup cups tbsp tsp")

_FILLERS = FUNCTION_WORDS | INTERJECTIONS
_PARTICLES = word_set("of de del della da di du dos la van von der den bin ibn al")
_JOB_TITLES = word_set("ceo cto cfo coo vp president founder")
_FORMS_OF_ADDRESS = ROLES - word_set("team system family baby man") - ABBREVIATIONS
_LEAD_INS = word_set(
    """
    glad hope guess bet think wish love miss poor good nice happy ask tell call meet see email text
    ping remind visit try use check
    """
)
_NAMED_DAYS = word_set("ash black cyber easter palm")
_UNITS = MEASURES | word_set(
    """
    times years year months month weeks week days day hours minutes people percent am pm % more
    miles km
    """
)
_NUMBER = regex.compile(r"\d{1,4}[a-z]?")
_ELONGATED = regex.compile(r"(\p{Ll})\1\1|(\p{Lu})\2{3}|^(?i:(?:b?w?a?h[ae]){2,20}h?)$")


def is_capitalized(token: Token) -> bool:
    """True of "Oslo", "NASA" and "iPhone"."""
    text = token.text
    return (
        token.kind is TokenKind.WORD
        and (text[0].isupper() or (text[0].islower() and text[1:2].isupper() and len(text) > 3))
        and text != "I"
        and "_" not in text
    )


def run_end(sentence: Sentence, start: int) -> int:
    """The end of the capitalized words that begin at `start`, connectors included."""
    end = start + 1
    while end < len(sentence) and sentence[end].key not in _JOB_TITLES:
        step = 1 if is_capitalized(sentence[end]) else _connector_length(sentence, end)
        if not (step := step or link_length(sentence, start, end)):
            break
        end += step
    # "C++" and "C#"
    while (
        key_at(sentence, end) in ("+", "#")
        and sentence[end].attached
        and is_initial(sentence[start])
    ):
        end += 1
    return end


def _connector_length(sentence: Sentence, at: int) -> int:
    """The token count of "-Luc", "of the Rings" or ".js" where it continues a name, or 0."""
    if at + 1 == len(sentence):
        return 0
    before, connector, after = sentence[at - 1 : at + 2]
    capitalized = is_capitalized(after)
    if connector.attached and after.attached:
        if connector.key == ".":
            is_letter = is_initial(before) and is_initial(after)
            return (
                2
                if capitalized or is_letter or after.key in ("js", "com", "org", "net", "io")
                else 0
            )
        numbered = connector.key == "-" and after.key.isdigit()
        return 2 if numbered or (capitalized and connector.key in ("-", "&", "'")) else 0
    if connector.key == ".":
        shortened = before.key in ABBREVIATIONS or is_initial(before)
        return 2 if shortened and capitalized and after.key not in _FILLERS else 0
    if connector.key == "'s":
        # "Joe's Diner" is one name; "Ana's Toyota" is two.
        plain = capitalized and after.text.istitle() and word_type(after.key) is WordType.COMMON
        return 2 if plain and after.key not in ROLES and after.key not in CALENDAR else 0
    if connector.key == "of":
        # "Bank of America" is one name; "Ana of Acme" and "Photos of Oslo" are not.
        if (
            word_type(before.key) is not WordType.COMMON
            or before.key in ROLES
            or is_sentence_initial(sentence, at - 1)
        ):
            return 0
        if after.key in ("the", "a") and at + 2 < len(sentence):
            return 3 if is_capitalized(sentence[at + 2]) else 0
    return 2 if connector.text in _PARTICLES and capitalized else 0


def trim(sentence: Sentence, start: int, end: int) -> tuple[int, int]:
    """Reduces "Thanks Ana", "Visited Ana", "Aunt Ana" and "Ana Monday" to "Ana"."""
    while start < end and _is_lead_in(sentence, start, end):
        start += 1
    if key_at(sentence, end - 2) in _NAMED_DAYS and _is_weekday(sentence[end - 1]):
        return start, end
    while start < end and _is_trailer(sentence[end - 1]):
        end -= 1
    return start, end


def _is_filler(token: Token) -> bool:
    return token.text not in ("US", "WHO") and (
        token.key in _FILLERS
        or token.kind in (TokenKind.MARK, TokenKind.CLITIC)
        or token.text in _PARTICLES
        or _ELONGATED.search(token.text) is not None
    )


def _is_trailer(token: Token) -> bool:
    if is_initial(token) or token.text in ("+", "#", "ID"):
        return False
    return _is_filler(token) or _is_weekday(token)


def _is_weekday(token: Token) -> bool:
    return token.key in CALENDAR and token.key.endswith("day")


def _is_lead_in(sentence: Sentence, start: int, end: int) -> bool:
    first = sentence[start]
    if (
        end - start > 1
        and sentence[start + 1].attached
        and sentence[start + 1].kind in (TokenKind.MARK, TokenKind.CLITIC)
        and (sentence[start + 1].kind is TokenKind.MARK or not is_sentence_initial(sentence, start))
    ):
        return first.kind is not TokenKind.WORD or first.key in INTERJECTIONS
    if end - start == 1:
        return _is_filler(first)
    if _needs_its_first_word(sentence, start):
        return False
    if _is_filler(first):
        return True
    if first.key in _FORMS_OF_ADDRESS or _is_weekday(first):
        return True
    if (
        not is_sentence_initial(sentence, start)
        or first.key in NAME_PREFIXES
        or first.key in NUMBERED_NOUNS
    ):
        return False
    if first.key == "will":
        return not precedes_verb(sentence, end)
    if word_type(first.key) is WordType.UNLISTED:
        # In another language, as in "Ayer Ana llegó", an unlisted word is an ordinary one.
        following = key_at(sentence, end)
        foreign = following.isalpha() and word_type(following) is WordType.UNLISTED
        return foreign and word_type(sentence[start + 1].key) is WordType.PROPER
    if first.key in CALENDAR:
        return not precedes_verb(sentence, end)
    if word_type(first.key) is not WordType.COMMON or not first.text.istitle():
        return False
    if first.key in _LEAD_INS or first.key.endswith("ly") or is_inflected(first.key):
        return True
    second = sentence[start + 1]
    return word_type(second.key) is not WordType.COMMON and not is_initial(second)


def _needs_its_first_word(sentence: Sentence, start: int) -> bool:
    """True of a mid-sentence "After Effects": without "After", only a common word is left."""
    first, second = sentence[start : start + 2]
    return (
        first.text.istitle()
        and first.key not in INTERJECTIONS
        and first.key != "the"
        and not is_sentence_initial(sentence, start)
        and second.key not in _FILLERS
        and word_type(second.key) is WordType.COMMON
    )


def takes_number(sentence: Sentence, end: int) -> bool:
    """True of "Gate 14", not of "Oslo 3 times", "Ana 2 books" or "Python 3.12"."""
    if not _NUMBER.fullmatch(key_at(sentence, end)):
        return False
    if key_at(sentence, end + 2).isdigit() and sentence[end + 2].attached:
        return False
    last, following = sentence[end - 1].key, key_at(sentence, end + 1)
    if last in NUMBERED_NOUNS:
        return True
    counted = (
        following.endswith("s")
        and not following.endswith("ss")
        and following not in FUNCTION_WORDS
        and not precedes_verb(sentence, end + 1)
    )
    return not (counted or following in _UNITS or last in CALENDAR or last in ROLES)

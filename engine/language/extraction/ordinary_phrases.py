"""Tells names from other capitalized words: headings, acronyms, job titles, dishes and terms."""

from collections.abc import Iterable
from itertools import pairwise

import regex

from engine.language.extraction.headings import has_prose, is_heading, is_within_heading
from engine.language.extraction.mention_spans import precedes_verb
from engine.language.extraction.name_boundaries import (
    NAME_PREFIXES,
)
from engine.language.extraction.vocabulary import (
    ACRONYMS,
    DEMONYMS,
    DISHES,
    FUNCTION_WORDS,
    NAME_HEADS,
    ORDINARY_HEADS,
    PLACES,
    WordType,
    is_inflected,
    word_set,
    word_type,
)
from engine.language.tokens import Sentence, Token, TokenKind, is_initial, key_at

_INDEFINITE = word_set("a an each every another any one per multiple several")
_DEFINITE = word_set("the this these those its")
_NAMING = word_set("at called named joined joining left")
_BEFORE_AN_ACRONYM = _NAMING | word_set("from in on to with for via use uses using used")
_TIMES = word_set("yesterday today tomorrow tonight last next")
_COOKED = word_set("spicy creamy crispy roasted grilled baked fried poached steamed stuffed glazed")
_BEFORE_A_NAME = word_set(
    "called named cat kitten dog puppy pup pet rabbit bunny hamster parrot horse friend nickname"
)
_BEFORE_A_TITLE = word_set("from watch watched watching saw seen read reading play played playing")
_ABSTRACT = regex.compile(r".{4,}(?:[ts]ions?|ness|ity|ing)")
_CODE_WORD = regex.compile(r"\p{Lu}\p{Ll}\p{Lu}|\p{Lu}\d|.+(?:Error|Exception|Warning)")
_ACRONYM = regex.compile(r"\p{Lu}{2,}(?:s|ers?)?")
_ADJECTIVE = regex.compile(r".{3,}(?:ian|ean|ese|esque|ist|ic)")


def is_ordinary(sentence: Sentence, start: int, end: int) -> bool:
    """Whether these capitalized words name no one thing, going by their form and their place."""
    words, before = _words(sentence, start, end), key_at(sentence, start - 1)
    if " ".join(word.key for word in words) in PLACES or _is_introduced(sentence, start, end):
        return False
    if _is_part_of_something_else(sentence, start, end):
        return True
    if len(words) == 1 and _is_code_word(words[0], sentence, start):
        return True
    lettered = [word for word in words if word.key.isalpha() and len(word.key) > 1] or words
    *modifiers, head = lettered
    if _has_name_head(lettered):
        return False
    if is_heading(sentence, start, end):
        is_proper = all(word_type(word.key) is WordType.PROPER for word in lettered)
        return not is_proper and not any(map(_is_coined, words))
    if _are_common(lettered) and is_within_heading(sentence, start):
        return True
    if before in _NAMING or (start > 1 and sentence[start - 1].text == "The"):
        return False
    if _is_among(head, ORDINARY_HEADS) or head.key in DEMONYMS:
        return _are_common(modifiers)
    if _is_dish(lettered, before):
        return True
    if _are_common(lettered):
        return len(lettered) == len(words) and _is_noun_phrase(sentence, start, end)
    if len(words) == 1:
        return _is_adjective(sentence, start)
    return lettered[0].key in DEMONYMS and before in _INDEFINITE | _DEFINITE


def is_doubtful(sentence: Sentence, start: int, end: int) -> bool:
    """Whether only its capitals suggest that this is a name."""
    words = _words(sentence, start, end)
    before = key_at(sentence, start - 1)
    if (
        not words
        or before in _NAMING
        or before in ('"', "'")
        or sentence[start].key in NAME_PREFIXES
    ):
        return False
    if " ".join(word.key for word in words) in PLACES or _has_name_head(words):
        return False
    if _is_introduced(sentence, start, end) or precedes_verb(sentence, end):
        return False
    is_code = all(word.text.isupper() and word.key not in ACRONYMS for word in words)
    return _are_common(words) or (is_code and not has_prose(sentence))


def _words(sentence: Sentence, start: int, end: int) -> list[Token]:
    return [token for token in sentence[start:end] if token.kind is TokenKind.WORD]


def _is_among(word: Token, nouns: frozenset[str]) -> bool:
    return word.key in nouns or word.key.removesuffix("s") in nouns


def _has_name_head(words: list[Token]) -> bool:
    """True of "Central Park", "Lake Tahoe" and "National Museum of Design"."""
    before_of = (word.key for word, following in pairwise(words) if following.key == "of")
    return len(words) > 1 and not NAME_HEADS.isdisjoint([words[0].key, words[-1].key, *before_of])


def _is_part_of_something_else(sentence: Sentence, start: int, end: int) -> bool:
    """True in "Alzheimer's disease", "Re-write", "A. Hence" and a file's path."""
    first, after = sentence[start], (key_at(sentence, end), key_at(sentence, end + 1))
    if start == 0 and is_initial(first) and key_at(sentence, 1) == "." and end > 2:
        return len(sentence[2].key) > 1 and word_type(sentence[2].key) is WordType.COMMON
    return (
        after in (("'s", "disease"), ("'s", "syndrome"))
        or (first.text in ("Re", "Co", "Pre", "Non") and end - start == 1 and after[0] == "-")
        or (first.attached and key_at(sentence, start - 1) == "\\")
    )


def _is_dish(words: list[Token], before: str) -> bool:
    # A pet may be named after one, as in "two cats, Kimchi and Tofu".
    if len(words) == 1 and (before not in FUNCTION_WORDS or before in ("and", "is")):
        return False
    if any(map(_is_coined, words)):
        return False
    if before in _INDEFINITE | _DEFINITE and any(_is_among(word, DISHES) for word in words):
        return True
    is_food = _is_among(words[-1], DISHES) or words[0].key in _COOKED
    return is_food and not any(map(_is_proper, words[:-1]))


def _is_introduced(sentence: Sentence, start: int, end: int) -> bool:
    """True of any word in "called Tofu", "my cat, Tofu" and "Tofu is my cat"."""
    before = key_at(sentence, start - 1 - (key_at(sentence, start - 1) == ","))
    owned = (key_at(sentence, end), key_at(sentence, end + 1)) == ("is", "my")
    return before in _BEFORE_A_NAME or (owned and key_at(sentence, end + 2) in _BEFORE_A_NAME)


def _is_noun_phrase(sentence: Sentence, start: int, end: int) -> bool:
    """Whether common words stand where a name would not: "a Worker", "the Gentle Formula"."""
    before, keys = key_at(sentence, start - 1), [token.key for token in sentence[start:end]]
    is_abstract = _ABSTRACT.fullmatch(keys[-1]) and "of" not in keys
    if is_abstract and (before in ("and", "or", ",") or len(keys) > 1):
        return before not in _BEFORE_A_TITLE
    if len(keys) > 1:
        is_determined = before in _INDEFINITE or (before in _DEFINITE and "of" not in keys)
        return is_determined and keys[0] not in NAME_PREFIXES
    if keys[0] in NAME_HEADS or before in _INDEFINITE or before[-1:].isdigit():
        return True
    if before in _DEFINITE:
        # Teams and bands are plural.
        return not keys[0].endswith("s") or _precedes_noun(sentence, end)
    if keys[0].endswith("s") and is_inflected(keys[0]):
        return before in ("of", "and", "or", "for")
    return before in ("of", "and", "or") and _precedes_noun(sentence, end)


def common_nouns(sentences: Iterable[Sentence]) -> set[str]:
    """The words that a text capitalizes and yet counts, as in "a Worker", with their plurals."""
    return {
        token.key + ending
        for sentence in sentences
        for position, token in enumerate(sentence)
        if key_at(sentence, position - 1) in _INDEFINITE
        and token.text.istitle()
        and word_type(token.key) is WordType.COMMON
        for ending in ("", "s", "es")
    }


def _are_common(words: list[Token]) -> bool:
    return all(word_type(word.key) is WordType.COMMON and not _is_coined(word) for word in words)


def _is_proper(word: Token) -> bool:
    return word_type(word.key) in (WordType.PROPER, WordType.EITHER) and word.key not in PLACES


def _is_coined(word: Token) -> bool:
    """True of "YouTube" and "NASA"."""
    text = word.text
    return (word.key in ACRONYMS and text.isupper()) or not (
        text.istitle() or text.isupper() or text.islower() or text.isdigit()
    )


def _is_code_word(word: Token, sentence: Sentence, position: int) -> bool:
    """True of "NaT" and "KeyError", and of an acronym that nothing shows to be a name."""
    if word.key in ACRONYMS:
        return False
    if not _ACRONYM.fullmatch(word.text):
        return bool(_CODE_WORD.fullmatch(word.text))
    before = key_at(sentence, position - 1)
    if before in _NAMING or (position == 0 and precedes_verb(sentence, 1)):
        return False
    if _precedes_noun(sentence, position + 1) or before in _INDEFINITE or not word.text.isupper():
        return True
    # Terms are mostly shortened to two or three letters, and organizations to more.
    return before not in _BEFORE_AN_ACRONYM and (len(word.text) < 4 or not has_prose(sentence))


def _is_adjective(sentence: Sentence, position: int) -> bool:
    """True of "Athenian" in "Athenian democracy"."""
    has_ending = _ADJECTIVE.fullmatch(sentence[position].key)
    paired = key_at(sentence, position + 1) == "and" and key_at(sentence, position + 2) in DEMONYMS
    return bool(has_ending) and (paired or _precedes_noun(sentence, position + 1))


def _precedes_noun(sentence: Sentence, end: int) -> bool:
    following = key_at(sentence, end)
    return (
        following.isalpha()
        and following not in FUNCTION_WORDS
        and following not in _TIMES
        and not following.endswith("ly")
        and not precedes_verb(sentence, end)
    )

"""Tells names from other capitalized words: headings, acronyms, job titles, dishes and terms."""

from collections.abc import Iterable
from itertools import pairwise

import regex

from engine.language.extraction.mention_spans import is_sentence_initial, precedes_verb
from engine.language.extraction.name_boundaries import (
    MAX_NAME_TOKENS,
    NAME_PREFIXES,
    is_capitalized,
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

_NEARBY = 16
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
    words = [token for token in sentence[start:end] if token.kind is TokenKind.WORD]
    before = key_at(sentence, start - 1)
    if " ".join(word.key for word in words) in PLACES or _is_introduced(sentence, start, end):
        return False
    if len(words) == 1 and _is_code_word(words[0], sentence, start):
        return True
    if key_at(sentence, end) == "'s" and key_at(sentence, end + 1) in ("disease", "syndrome"):
        return True
    if start == 0 and len(words) > 1 and is_initial(words[0]) and key_at(sentence, 1) == ".":
        # A list's item, as in "A. Hence".
        return len(words[1].key) > 1 and word_type(words[1].key) is WordType.COMMON
    # "Mushroom Risotto" and "Chapter 2" are judged by their last word, "Head of Design" too.
    lettered = [word for word in words if word.key.isalpha() and len(word.key) > 1] or words
    head, types = lettered[-1].key, {_type_of(word) for word in lettered}
    keys = [word.key for word in lettered]
    if len(keys) > 1 and not NAME_HEADS.isdisjoint([head, keys[0], *_before_of(keys)]):
        return False
    if _is_heading(sentence, start, end):
        return types != {WordType.PROPER} and not any(map(_is_coined, words))
    if types == {WordType.COMMON} and _is_within_heading(sentence, start):
        return True
    if before in _NAMING or (start > 1 and sentence[start - 1].text == "The"):
        return False
    heads = {head, head.removesuffix("s")}
    if heads & ORDINARY_HEADS or head in DEMONYMS:
        return all(_type_of(word) is WordType.COMMON for word in lettered[:-1])
    # A pet may be named after a dish, as in "two cats, Kimchi and Tofu".
    may_be_pet = len(words) == 1 and (before not in FUNCTION_WORDS or before in ("and", "is"))
    if (heads & DISHES and not may_be_pet) or keys[0] in _COOKED:
        return not any(_is_coined(word) or _is_proper(word) for word in lettered[:-1])
    if types == {WordType.COMMON}:
        return len(lettered) == len(words) and _is_noun_phrase(sentence, start, end)
    if len(words) == 1:
        return _is_adjective(sentence, start)
    return keys[0] in DEMONYMS and before in _INDEFINITE | _DEFINITE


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


def _before_of(keys: list[str]) -> list[str]:
    return [word for word, following in pairwise(keys) if following == "of"]


def _type_of(word: Token) -> WordType:
    return WordType.UNLISTED if _is_coined(word) else word_type(word.key)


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
    return before not in _BEFORE_AN_ACRONYM and (len(word.text) < 4 or not _has_prose(sentence))


def _is_heading(sentence: Sentence, start: int, end: int) -> bool:
    """True in bold, after "#", and of a list item's label."""
    # The heading's first words may have been left out of the name.
    for _ in range(MAX_NAME_TOKENS):
        start -= start > 0 and is_capitalized(sentence[start - 1])
    before, after = key_at(sentence, start - 1), key_at(sentence, end)
    if before == "*" and after in ("*", ":"):
        return not precedes_verb(sentence, end + 2)
    is_item = start > 0 and sentence[0].key in ("-", "*", "•")
    if is_item and is_sentence_initial(sentence, start) and after == ":":
        return True
    return sentence[0].key == "#" and not _has_prose(sentence)


def _is_within_heading(sentence: Sentence, start: int) -> bool:
    """True of "Salt Water" in "**Gargle with Salt Water**"."""
    for at in range(start - 1, max(start - _NEARBY, 0), -1):
        if sentence[at - 1].key == sentence[at].key == "*":
            return sentence[at + 1].attached and sentence[at + 1].key != ":"
    return sentence[0].key == "#"


def _has_prose(sentence: Sentence) -> bool:
    return any(token.text.islower() for token in sentence[:_NEARBY])


def _is_adjective(sentence: Sentence, position: int) -> bool:
    """True of "Athenian" in "Athenian democracy"."""
    has_ending = _ADJECTIVE.fullmatch(sentence[position].key)
    return bool(has_ending) and _precedes_noun(sentence, position + 1)


def _precedes_noun(sentence: Sentence, end: int) -> bool:
    following = key_at(sentence, end)
    return (
        following.isalpha()
        and following not in FUNCTION_WORDS
        and following not in _TIMES
        and not following.endswith("ly")
        and not precedes_verb(sentence, end)
    )

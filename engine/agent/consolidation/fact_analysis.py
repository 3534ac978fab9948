"""English patterns that detect repeated facts and contradictions."""

import json
import re
from dataclasses import dataclass
from hashlib import blake2b

from engine.language.extraction.vocabulary import WordType, word_type
from engine.language.terms import Analyzer

MAX_FACT_LENGTH = 600

# Keep signs and symbols: -5 is not 5, and C++ is not C#.
_TOKEN = re.compile(r"[-−]?\.?\d+(?:[.,:/-]\d+)*|\w+(?:'\w+)?|[^\w\s.,!;:\"'“”‘()\[\]–—-]")
_CONTRACTIONS = [
    (re.compile(pattern), words)
    for pattern, words in {
        r"\b([Cc])an(?:'t|not)\b": r"\1an not",
        r"\b([Ww])on't\b": r"\1ill not",
        r"n't\b": " not",
        r"'m\b": " am",
        r"'re\b": " are",
        r"'ve\b": " have",
    }.items()
]
_CLOSING_MARKS = re.compile(r"(?<=\w)[.!]+$|(?<=[^\W\d])(?<!\b[Nn]o)(?<!\bnot)(?<!\bnever),$")
_FILLER = frozenset({"a", "an", "the", "really", "very", "just", "actually", "also", "definitely"})
_CHANGED_BY_AN_ARTICLE = frozenset({"few", "little"})
_NEGATIONS = frozenset({"not", "never", "no"})
_AUXILIARIES = frozenset({"do", "does", "longer", "anymore", "now"})
_SENTIMENT_VERBS = dict.fromkeys(
    ["like", "likes", "love", "loves", "enjoy", "enjoys"], True
) | dict.fromkeys(["hate", "hates", "dislike", "dislikes"], False)
_SINGLE_VALUED = re.compile(
    r"(.*?\b(?:favou?rite (?:\w+ ){1,3}?(?:is|are)|(?:name|birthday|email|address|timezone) is"
    r"|lives? in|works? (?:at|for)|born in)) (.+)"
)
_BEFORE_A_VALUE = frozenset("am is are has have cost costs at on of weighs earns takes".split())  # noqa: SIM905


@dataclass(frozen=True, slots=True)
class FactDigests:
    """The stored hashes that facts are compared by.

    Repeats have the same `signature`. Contradictions have the same `subject` and opposed stances.
    A `stance` is + or - for affirmed or negated, followed by a hash of the values.
    """

    signature: str
    subject: str
    stance: str


def analyze_fact(text: str, speaker: str | None, analyzer: Analyzer) -> FactDigests | None:
    words = normalized_words(text) if len(text) <= MAX_FACT_LENGTH else []
    # "Not really" negates like "not", but "not just" does not, so keep "just".
    gist = " ".join(word for word in words if word == "just" or word not in _FILLER)
    if not (tokens := _TOKEN.findall(gist.casefold())):
        return None
    subject, affirmed, values = _split(tokens)
    stance = ("+" if affirmed else "-") + _digest(values)
    return FactDigests(_digest(speaker, words), _digest(speaker, analyzer.terms(subject)), stance)


def contradict(one: str, other: str) -> bool:
    """Whether two stances affirm and deny the same value, or affirm different values."""
    if one[1:] == other[1:]:
        return one[0] != other[0]
    return one[0] == other[0] == "+"


def normalized_words(text: str) -> list[str]:
    """The words that repeats must share. Signs are kept: O- is not O, and .env is not env."""
    text = text.replace("’", "'")
    for pattern, spelled in _CONTRACTIONS:
        text = pattern.sub(spelled, text)
    words = [_CLOSING_MARKS.sub("", word) for word in text.split()]
    words = [word.lower() if _can_lowercase(word, n) else word for n, word in enumerate(words)]
    return [
        word
        for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False)
        if word not in _FILLER
        or before in _NEGATIONS
        or not after[:1].isalnum()
        or after in _CHANGED_BY_AN_ARTICLE
    ]


def _can_lowercase(word: str, position: int) -> bool:
    """Whether the capital adds no meaning: Oslo or a first word, but not Apple, Mb, MW, A or An."""
    if word in ("A", "An") or not (word.isalpha() and word.istitle()):
        return False
    return (
        position == 0
        or word == "I"
        or (len(word) > 2 and word_type(word.lower()) is WordType.PROPER)
    )


def _split(tokens: list[str]) -> tuple[list[str], bool, list[str]]:
    """A fact's subject tokens, whether it is affirmed, and its values (numbers, or one value)."""
    affirmed = sum(token in _NEGATIONS for token in tokens) % 2 == 0
    core = [token for token in tokens if token not in _NEGATIONS and token not in _AUXILIARIES]
    values: list[str] = []
    if single := _SINGLE_VALUED.fullmatch(" ".join(core)):
        core, values = single[1].split(), [single[2]]
    subject: list[str] = []
    for token in core:
        if token in _SENTIMENT_VERBS:
            affirmed, token = affirmed == _SENTIMENT_VERBS[token], "like"
        elif token[-1].isdigit() and subject and subject[-1] in _BEFORE_A_VALUE:
            values.append(token)
            token = "#"
        subject.append(token)
    return subject, affirmed, values


def _digest(*parts: object) -> str:
    return blake2b(json.dumps(parts).encode(), digest_size=12).hexdigest()

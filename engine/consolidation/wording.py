"""What a text's English wording shows: a preference or a decision, a repeat, a contradiction."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import blake2b

from engine.text import Analyzer, fold

LONGEST_FACT = 600
LONGEST_PROMOTED = 300
PROMOTED_PER_MESSAGE = 5

_SENTENCE = re.compile(r"(?:[^.!?\n]|[.!?](?=[^\s.!?]))+[.!?]*")
_OPENING = r"(?:(?:and|but|so|well|oh|ok|okay|yes|yeah|no|also|actually|honestly|btw|fyi),? )*"
_HOW = r"(?:(?:really|absolutely|just|also|much|always|usually|generally|strongly|finally) )*"
_POINTS_AWAY = r"(?!(?:it|that|this|these|those|them|you|your|him|her|how|what|when|the way|to)\b)"
_STATED = {
    "preference": re.compile(
        rf"{_OPENING}(?:i {_HOW}(?:(?:do not|don't|never) {_HOW})?"
        rf"(?:(?:prefer|like|love|hate) to (?!(?:hear|see|know|think)\b)"
        rf"|(?:prefer|like|love|enjoy|hate|dislike|can't stand) {_POINTS_AWAY})"
        r"|i(?:'m| am) (?:allergic to|a (?:big |huge )?fan of|(?:a )?(?:vegan|vegetarian)\b)"
        r"|i(?:'d| would) rather |my favou?rite (?:\w+ ){1,3}(?:is|are) )"
    ),
    "decision": re.compile(
        rf"{_OPENING}(?:(?:i|we)(?:'ve| have)? {_HOW}(?:decided|chose|chosen|agreed|settled on) "
        r"|(?:let's|(?:i|we)(?:'ll| will)) (?:go with|use|stick with) )"
    ),
}
_UNSURE = re.compile(r"\?|\b(?:if|maybe|perhaps|unless)\b")

# Signs and symbols are kept, for -5 is not 5 and C++ is not C#.
_TOKEN = re.compile(r"[-−]?\d+(?:[.,:/-]\d+)*|\w+(?:'\w+)?|[^\w\s.,!;:\"'“”‘()\[\]–—-]")
_SPELLED_OUT = [
    (re.compile(pattern), words)
    for pattern, words in {
        r"\b(?:can't|cannot)\b": "can not",
        r"\bwon't\b": "will not",
        r"n't\b": " not",
        r"'m\b": " am",
        r"'re\b": " are",
        r"'ve\b": " have",
    }.items()
]
_FILLER = frozenset({"the", "really", "very", "just", "actually", "also", "definitely"})
# In capitals, these may be a name or a label.
_ARTICLE = re.compile(r"(?<=\s)an?(?= \w)")
_NEGATIONS = frozenset({"not", "never", "no"})
_AUXILIARIES = frozenset({"do", "does", "longer", "anymore", "now"})
_FEELINGS = dict.fromkeys(
    ["like", "likes", "love", "loves", "enjoy", "enjoys"], True
) | dict.fromkeys(["hate", "hates", "dislike", "dislikes"], False)
_ONE_VALUE = re.compile(
    r"(.*?\b(?:favou?rite (?:\w+ ){1,3}?(?:is|are)|(?:name|birthday|email|address|timezone) is"
    r"|lives? in|works? (?:at|for)|born in)) (.+)"
)
_BEFORE_A_VALUE = frozenset("am is are has have cost costs at on of weighs earns takes".split())  # noqa: SIM905


@dataclass(frozen=True, slots=True)
class Reading:
    signature: str
    subject: str
    stance: str


def stated_sentences(text: str) -> Iterator[tuple[str, str]]:
    """Each sentence that states a preference or a decision, with which of the two it is."""
    found = 0
    for match in _SENTENCE.finditer(text):
        sentence = match[0].strip()
        plain = " ".join(fold(sentence).split()) if len(sentence) <= LONGEST_PROMOTED else "?"
        tag = next((tag for tag, pattern in _STATED.items() if pattern.match(plain)), None)
        if tag and not _UNSURE.search(plain):
            yield sentence, tag
            if (found := found + 1) == PROMOTED_PER_MESSAGE:
                return


def read_fact(text: str, speaker: str | None, analyzer: Analyzer) -> Reading | None:
    """Only filler, case and punctuation may differ between repeats, never a word that tells."""
    if len(text) > LONGEST_FACT:
        return None
    plain = _ARTICLE.sub("", text).casefold().replace("’", "'")
    for pattern, words in _SPELLED_OUT:
        plain = pattern.sub(words, plain)
    tokens = [token for token in _TOKEN.findall(plain) if token not in _FILLER]
    if not tokens:
        return None
    subject, affirmed, values = _split(tokens)
    stance = ("+" if affirmed else "-") + _digest(values)
    return Reading(_digest(speaker, tokens), _digest(speaker, analyzer.terms(subject)), stance)


def contradict(one: str, other: str) -> bool:
    """Of two stances on a subject: yes and no to the same value, or yes to two values."""
    if one[1:] == other[1:]:
        return one[0] != other[0]
    return one[0] == other[0] == "+"


def _split(tokens: list[str]) -> tuple[list[str], bool, list[str]]:
    """What a fact is about, and what it claims of that: yes or no, its numbers, its one value."""
    affirmed = sum(token in _NEGATIONS for token in tokens) % 2 == 0
    core = [token for token in tokens if token not in _NEGATIONS and token not in _AUXILIARIES]
    values: list[str] = []
    if single := _ONE_VALUE.fullmatch(" ".join(core)):
        core, values = single[1].split(), [single[2]]
    subject: list[str] = []
    for token in core:
        if token in _FEELINGS:
            affirmed, token = affirmed == _FEELINGS[token], "like"
        elif token[-1].isdigit() and subject and subject[-1] in _BEFORE_A_VALUE:
            values.append(token)
            token = "#"
        subject.append(token)
    return subject, affirmed, values


def _digest(*parts: object) -> str:
    return blake2b(json.dumps(parts).encode(), digest_size=12).hexdigest()

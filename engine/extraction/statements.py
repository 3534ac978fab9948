"""Reads plain English statements as typed relations.

A sentence is matched as a line of its lower-case words, in which each name is `<n>`.
"""

from collections.abc import Iterator, Sequence

import regex

from engine.extraction import predicates
from engine.extraction.protocol import Mention, Statement
from engine.extraction.spans import Span
from engine.extraction.tokens import Sentence
from engine.extraction.vocabulary import CHATTER, GRAMMAR

# Beyond this a sentence is no plain statement, and the patterns' cost stays bounded.
_MAX_SENTENCE_TOKENS = 120

_NAME = r"<\d+>"
_WHO = rf"(?:i|{_NAME})"
_OWNER = rf"(?P<subject>my|our|{_NAME}(?= 's))(?: 's)?"
_OBJECT = rf"(?P<object>{_NAME})"
_TIE = rf"(?:(?:{predicates.TIE_ADJECTIVES}) )*(?P<tie>{'|'.join(predicates.TIES)})"
_ADVERBS = r"(?:(?:also|still|now|currently|actually|really|just|absolutely|recently|do) )*"
_CLAUSE_START = (
    rf"(?<=^ |(?:[^\w\s>]|\b(?:and|but|so|because|since|as|now|well|currently|actually|also"
    rf"|though|although|days|where|{'|'.join(sorted(CHATTER))}|{'|'.join(predicates.TIES)})) )"
)
_VERBS = "|".join(f"(?P<{name}>{phrase})" for name, phrase in predicates.VERBS.items())
_VERB_PHRASE = rf"{_ADVERBS}(?:{_VERBS}) (?:the )?{_OBJECT}"

_ACTION = regex.compile(
    rf"(?={_WHO} ){_CLAUSE_START}(?P<subject>{_WHO})(?: and (?P<subject>{_WHO}))?"
    rf"(?: ,(?= who))?(?: who)? {_VERB_PHRASE}"
)
_FURTHER_ACTION = regex.compile(rf"(?: , {_NAME})?(?: ,)? (?:and|but) {_VERB_PHRASE}")
_TIES = [
    regex.compile(f" {pattern}")
    for pattern in (
        rf"{_OWNER} {_TIE}(?: is| 's name is| named| called| is named| is called)? {_OBJECT}",
        # The second comma tells "my sister, Bea, is here" from "I miss my sister, Bea".
        rf"{_OWNER} {_TIE} , {_OBJECT}(?= , (?!i |you |it |and |but |so ))",
        rf"(?<=^ |\W ){_OBJECT} (?:is|'s) {_OWNER} {_TIE}(?= [^\w']| and | from | $)",
        rf"{_OBJECT} , {_OWNER} {_TIE}(?= [,.!] )",
        rf"(?P<subject>{_WHO}) (?:have|has|'ve got) an? {_TIE}(?: ,)? (?:named|called) {_OBJECT}",
    )
]
_FAVOURITE = regex.compile(rf" {_OWNER} favou?rite (?:\w+ ){{0,2}}is (?:the )?{_OBJECT}")

_QUESTION = regex.compile(
    r"[?¿؟]|^ (?:(?:so|and|but|hey|,) )*(?:who|what|where|why|how|which|do|does|did|is|are|am"
    r"|was|were|can|could|(?:will|have|has) (?:you|i|we|my)) "
)
# Whatever follows one of these in its sentence is not asserted.
_UNASSERTED = regex.compile(
    r" (?:if|unless|whether|wish\w*|hop(?:e|es|ed|ing|efully)|suppos\w+|imagin\w+|pretend\w*"
    r"|assum\w+|dream\w*|maybe|perhaps|probably|possibly|might|would|could|should|doubt\w*"
    r"|wonder\w*|say|says|said|claim\w*|thinks?|thought|guess|rumou?r\w*|false|untrue|lie|lied"
    r"|someday|hypothetical\w*|ideally|used to|one day|back then|formerly|previously) "
)
_NEGATED = regex.compile(
    r" (?:not|'t|never|no|nor|neither|nobody|dont|doesnt|isnt)(?: \w+| <\d+>)* $"
)
_TAKEN_BACK = regex.compile(
    r" (?:if|unless|anymore|any more|no longer|no more|someday|one day|i wish|kidding|jk"
    r"|in my dreams)\b|^ or "
)
_NEXT_WORD = regex.compile(r" ('s|- \w+|\w*)")
_MAY_FOLLOW = GRAMMAR | CHATTER | {"", "last", "right", "full", "part", "nowadays", "remotely"}


def statements(
    sentence: Sentence, spans: Sequence[Span], speaker: Mention | None
) -> Iterator[Statement]:
    if not spans or len(sentence) > _MAX_SENTENCE_TOKENS:
        return
    line = _line(sentence, spans)
    if _QUESTION.search(line):
        return
    for subject, predicate, match in _candidates(line):
        source = spans[int(subject[1:-1])].mention if subject[0] == "<" else speaker
        target = spans[int(match["object"][1:-1])].mention
        if source and source != target and target.type not in ("tag", "url"):
            yield Statement(source, predicate, target, predicate in predicates.EXCLUSIVE)


def _line(sentence: Sentence, spans: Sequence[Span]) -> str:
    words = [token.key.replace("<", "(").replace(">", ")") for token in sentence]
    for number, span in reversed(list(enumerate(spans))):
        words[span.start : span.end] = [f"<{number}>"]
    return f" {' '.join(words)} ".replace(" im ", " i 'm ")


def _candidates(line: str) -> Iterator[tuple[str, str, regex.Match[str]]]:
    for pattern in _TIES:
        for match in pattern.finditer(line):
            # "My sister is Ana's friend" does not make Ana my sister.
            owns = line.startswith(" 's ", match.end()) and " is " in match[0]
            if _is_asserted(line, match) and not owns:
                yield match["subject"], predicates.TIES[match["tie"]], match
    for match in _FAVOURITE.finditer(line):
        if _is_asserted(line, match) and _ends_phrase(line, match):
            yield match["subject"], "likes", match
    for first in _ACTION.finditer(line):
        action = first if _is_asserted(line, first) else None
        while action and _ends_phrase(line, action):
            predicate = next(name for name in predicates.VERBS if action[name])
            for subject in first.captures("subject"):
                yield subject, predicate, action
            action = _FURTHER_ACTION.match(line, action.end())


def _is_asserted(line: str, match: regex.Match[str]) -> bool:
    before = line[: match.start()].rstrip() + " "
    return not (
        before.count('"') % 2
        or _UNASSERTED.search(before)
        or _NEGATED.search(before)
        or _TAKEN_BACK.search(line[match.end() :])
    )


def _ends_phrase(line: str, match: regex.Match[str]) -> bool:
    """Whether the name is the whole object, as it is not in "I live in Ana's flat"."""
    following = _NEXT_WORD.match(line, match.end())
    return following is None or following[1] in _MAY_FOLLOW or following[1].startswith("- ")

"""Reads plain English statements as typed relations.

A sentence is matched as a line of its lower-case words, in which each name is `<n>`.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from engine.language.extraction import predicates
from engine.language.extraction.assertion import is_asserted, is_question
from engine.language.extraction.interface import Mention, Statement
from engine.language.extraction.mention_spans import MentionSpan
from engine.language.extraction.vocabulary import (
    FUNCTION_WORDS,
    INTERJECTIONS,
    PLACES,
    WordType,
    word_set,
    word_type,
)
from engine.language.tokens import Sentence

# Longer sentences are rarely plain statements, and this bounds the patterns' cost.
_MAX_SENTENCE_TOKENS = 120

_NAME = r"<\d+>"
_SUBJECT = rf"(?:i|{_NAME})"
_OWNER = rf"(?P<subject>my|our|{_NAME}(?= 's))(?: 's)?"
_OBJECT = rf"(?P<object>{_NAME})"
_OBJECTS = rf"{_OBJECT}(?:(?: , {_OBJECT})*(?: ,)? (?:and|&) {_OBJECT}(?= [^\w'<]| $| too ))?"
_RELATIVE_NOUN = "|".join(predicates.RELATIONSHIPS)
_RELATIVE = rf"(?:(?:{predicates.RELATIONSHIP_ADJECTIVES}) )*(?P<relative>{_RELATIVE_NOUN})"
_FAVOURITE = r"(?:(?:all|time|-|other|absolute|new) )*favou?rite"
_ADVERBS = r"(?:(?:also|still|now|currently|actually|really|just|absolutely|both|do) )*"
_CLAUSE_START = (
    r"(?<=^ |(?:[^\w\s>]|\b(?:and|but|so|because|since|now|well|currently|actually|also|though"
    rf"|although|{'|'.join(sorted(INTERJECTIONS))}|(?<!of \w+ )(?:{_RELATIVE_NOUN}))) )"
)
_VERBS = "|".join(f"(?P<{name}>{'|'.join(forms)})" for name, forms in predicates.VERBS.items())
_VERB_PHRASE = rf"{_ADVERBS}(?P<verb>{_VERBS}) (?:the )?{_OBJECTS}"

_ACTION = regex.compile(
    rf" (?:(?=i |{_NAME} (?:, )?who )|(?={_NAME}){_CLAUSE_START})"
    rf"(?P<subject>{_SUBJECT})(?: and (?P<subject>{_SUBJECT}))?(?:(?: ,)? who)? {_VERB_PHRASE}"
)
_FURTHER_ACTION = regex.compile(rf"(?: , {_NAME})?(?: ,)? (?:and|but) {_VERB_PHRASE}")
_NOUN_PHRASES = [
    regex.compile(f" {pattern}")
    for pattern in (
        rf"(?<!(?:g[ai]ves?|giving|show\w*|bought|buy|teach\w*|taught|fed|feed) )"
        rf"{_OWNER} {_RELATIVE}(?: named)? {_OBJECT}",
        rf"{_OWNER} {_RELATIVE}s(?: ,| are)? "
        rf"{_OBJECT}(?: , {_OBJECT})*(?: ,)? and {_OBJECT}(?! 's)",
        rf"{_OWNER} {_RELATIVE} (?:is|'s name is|is named|is called) {_OBJECT}(?! 's)",
        # The second comma distinguishes "my sister, Bea, is here" from "I miss my sister, Bea".
        rf"{_OWNER} {_RELATIVE} , {_OBJECT}(?= , (?!i |you |it |and |but |so ))",
        rf"{_CLAUSE_START}{_OBJECT} (?:is|'s) {_OWNER} {_RELATIVE}(?= [^\w']| and | from | $)",
        rf"(?<!(?:{'|'.join(sorted(INTERJECTIONS))}) (?:, )?)"
        rf"{_OBJECT} , {_OWNER} {_RELATIVE}(?= [,.!] )",
        rf"(?P<subject>{_SUBJECT}|we) (?:have|has|(?:'ve |just )?(?:got|adopted)) (?:an?|another) "
        rf"{_RELATIVE}(?: ,)? (?:named|called) {_OBJECT}",
    )
]
_FAVOURITES = [
    regex.compile(f" {pattern}")
    for pattern in (
        rf"{_OWNER} {_FAVOURITE}s? (?:\w+ ){{0,2}}(?:in {_NAME} )?"
        rf"(?:is|is called|are|has to be) (?:definitely )?(?:the |\" )?{_OBJECTS}",
        rf"{_CLAUSE_START}(?<!, )(?:\" )?{_OBJECT} (?:\" )?is (?:definitely )?(?:one of )?"
        rf"{_OWNER} {_FAVOURITE}s?(?=(?: \w+){{0,2}} (?:[^\w']|$))",
    )
]
_PLURAL_VERB = regex.compile(r"(?:are|have|live|reside|work|study|come|play|like|love|use) ")
_NEXT_WORD = regex.compile(r" ('s|\w*)")
_MAY_FOLLOW = (
    FUNCTION_WORDS | INTERJECTIONS | word_set("last next right full part nowadays remotely") | {""}
)
# "Moved to" one of these is a change of employer or product, not of home.
_NOT_PLACES = word_set(
    """
    google microsoft amazon facebook twitter instagram tesla boeing disney claude linux android
    ubuntu gmail firefox
    """
)
# Products' names are seldom accented, and seldom end like a town's.
_LOOKS_LIKE_A_PLACE = regex.compile(
    r"[\p{Latin}--\p{ASCII}]|(?:burg|ville| city| beach| county| islands?| springs)$", regex.V1
)


class _Match(NamedTuple):
    subjects: list[str]
    predicate: str
    match: regex.Match[str]


def statements(
    sentence: Sentence, spans: Sequence[MentionSpan], speaker: Mention | None
) -> Iterator[Statement]:
    if not spans or len(sentence) > _MAX_SENTENCE_TOKENS:
        return
    line = _line(sentence, spans)
    if is_question(line):
        return
    named = {f"<{number}>": span.mention for number, span in enumerate(spans)}
    for found in sorted(_matches(line), key=lambda found: found.match.start()):
        exclusive = found.predicate in predicates.EXCLUSIVE
        targets = [named[name] for name in found.match.captures("object")]
        if exclusive and not _is_one_home(targets, found.match):
            continue
        for source in (named.get(subject, speaker) for subject in found.subjects):
            for target in targets:
                if source and source != target and target.type not in ("tag", "url"):
                    yield Statement(source, found.predicate, target, exclusive)


def _line(sentence: Sentence, spans: Sequence[MentionSpan]) -> str:
    words = [token.key.replace("<", "(").replace(">", ")") for token in sentence]
    for number, span in reversed(list(enumerate(spans))):
        words[span.start : span.end] = [f"<{number}>"]
    return f" {' '.join(words)} ".replace(" im ", " i 'm ")


def _matches(line: str) -> Iterator[_Match]:
    for pattern in _NOUN_PHRASES:
        for match in pattern.finditer(line):
            if is_asserted(line, *match.span()):
                yield _Match([match["subject"]], predicates.RELATIONSHIPS[match["relative"]], match)
    for pattern in _FAVOURITES:
        for match in pattern.finditer(line):
            if is_asserted(line, *match.span()) and _ends_phrase(line, match):
                yield _Match([match["subject"]], "likes", match)
    for match in _ACTION.finditer(line):
        yield from _actions(line, match)


def _actions(line: str, first: regex.Match[str]) -> Iterator[_Match]:
    """One match for each verb, as in "Ana lives in Oslo and works at Acme"."""
    subjects = first.captures("subject")
    # In "friends of Ana and Bo live in Oslo", Bo is not the subject.
    if len(subjects) == 1 and subjects != ["i"] and _PLURAL_VERB.match(first["verb"] + " "):
        return
    action: regex.Match[str] | None = first
    while action and is_asserted(line, first.start(), action.end()) and _ends_phrase(line, action):
        yield _Match(subjects, next(name for name in predicates.VERBS if action[name]), action)
        action = _FURTHER_ACTION.match(line, action.end())


def _ends_phrase(line: str, match: regex.Match[str]) -> bool:
    """Whether the name is the whole object. False in "I live in Ana's flat"."""
    following = _NEXT_WORD.match(line, match.end())
    return following is None or following[1] in _MAY_FOLLOW


def _is_one_home(targets: list[Mention], match: regex.Match[str]) -> bool:
    """A wrong `lives_in` would end the right one, so "moved to" must name a likely place."""
    if len(targets) > 1:
        return False
    return "moved" not in match["verb"] or _is_place(targets[0].name.casefold())


def _is_place(name: str) -> bool:
    last_word = name.split()[-1]
    is_listed = word_type(last_word) is WordType.PROPER and last_word not in _NOT_PLACES
    return is_listed or name in PLACES or _LOOKS_LIKE_A_PLACE.search(name) is not None

"""Finds the clauses of a parsed sentence: subject, verb, tense and negation."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import regex

from engine.language.extraction.statements.clause import Clause, is_adverb
from engine.language.extraction.statements.sentence import ParsedSentence
from engine.language.extraction.statements.verb_groups import clause_at
from engine.language.extraction.vocabulary import word_set

if TYPE_CHECKING:
    from spacy.tokens import Token

_BOUNDARIES = word_set(
    "; : ( ) - -- — – . ! ? ... but because since so although though while which who when if unless"
)
_ASKING_BACK = regex.compile(
    r"(?: ,| and)? (?:(?:do|are|have|(?:what|how) (?:about|do|are)|what \w+ (?:\w+ )?do) (?:you|u)"
    r"|(?:you|yourself|u) \?|what (?:is|'s) your) "
)
_JOINERS = word_set(", and but then or so that as plus")


def clauses(sentence: ParsedSentence) -> Iterator[Clause]:
    found = dict(_verbs(sentence))
    for first in sorted(found):
        subject = found[first]
        shares_subject = any(
            subject.i < other < first for other in found if found[other] == subject
        )
        start = first if shares_subject else _left_edge(subject)
        if clause := clause_at(sentence, subject, first, start):
            later = [
                other if each == subject else _left_edge(each)
                for other, each in found.items()
                if other > clause.position
            ]
            yield _with_end(clause, [edge for edge in later if edge > clause.position])


def _left_edge(subject: "Token") -> int:
    return subject.i if subject.tag_ == "PRP" else subject.left_edge.i


def _verbs(sentence: ParsedSentence) -> Iterator[tuple[int, "Token"]]:
    """Where each group of verbs starts, with its subject."""
    subjects: dict[int, Token] = {}
    for token in sentence.tokens:
        first = None
        if token.lower_ in ("i", "we", "he", "she") and token.dep_ != "conj":
            first = token.i + 1
            if sentence.word(first) == "and":
                first = token.right_edge.i + 1
        elif token.lower_ == "me" and token.i == 0 and sentence.word(1) == "and":
            first = token.right_edge.i + 1
        elif token.lower_ == "who" and token.i > 0:
            first = token.i + 1
        elif token.dep_ in ("nsubj", "nsubjpass") and token.head.i > token.i:
            first = min(token.right_edge.i + 1, token.head.i)
            first += sentence.word(first) == ","
            joined = [each for each in token.conjuncts if token.i < each.i < first]
            # In "I love Oslo and Ana loves Rome", the verb agrees with Ana alone.
            if joined and token.i > 0 and token.head.tag_ == "VBZ":
                subjects[first] = joined[-1]
                continue
        elif (name := sentence.names.get(token.i)) and (name.start, name.end) == (0, token.i + 1):
            # The parser often takes a rare name for an adverb, and "lives" after it for a noun.
            is_verb = sentence.tag(name.end) in ("VBZ", "VBD")
            first = name.end if is_verb or sentence.word(name.end) in ("lives", "works") else None
        if first is not None:
            subjects[first] = token
    for token in sentence.tokens:
        if token.i not in subjects and (first := _joined_verb(sentence, token)) is not None:
            earlier = [position for position in subjects if position < first]
            # A verb that is joined to a main clause skips the clauses in between.
            own = [each for each in earlier if subjects[each].head == token.head]
            if earlier and first not in subjects:
                subjects[first] = subjects[max(own or earlier)]
    return iter(subjects.items())


def _joined_verb(sentence: ParsedSentence, token: "Token") -> int | None:
    """The start of "now works" in "lives in Oslo and now works at Acme"."""
    is_finite = token.tag_ in ("VBZ", "VBP", "VBD") or token.lower_ in ("works", "lives")
    is_finite |= token.lower_ in ("love", "like", "hate") and sentence.word(token.i + 1) == "to"
    if token.dep_ in ("aux", "auxpass") or any(c.dep_.startswith("nsubj") for c in token.lefts):
        return None
    first = token.i
    while is_adverb(sentence, first - 1) or (first and sentence.tokens[first - 1].dep_ == "aux"):
        first -= 1
        is_finite |= sentence.tag(first) in ("VBZ", "VBP", "VBD", "MD")
    if not is_finite and token.dep_ == "conj" and token.tag_ in ("VB", "VBN"):
        has_own_subject = any(child.dep_ == "nsubj" for child in token.head.lefts)
        is_modal = any(
            child.tag_ in ("MD", "TO") or child.dep_ == "neg" for child in token.head.lefts
        )
        is_finite = has_own_subject and not is_modal
    return first if is_finite and sentence.word(first - 1) in ("and", "but", ",") else None


def _asks_back(sentence: ParsedSentence, position: int) -> bool:
    """True at the "do" of "I like anime do you?"."""
    return _ASKING_BACK.match(sentence.line(position, position + 7)) is not None


def _with_end(clause: Clause, later_starts: list[int]) -> Clause:
    sentence = clause.sentence
    end = min(later_starts, default=len(sentence.tokens))
    for position in range(clause.position + 1, end):
        word = sentence.word(position)
        if position in sentence.names or sentence.is_hyphen(position):
            continue
        if word == "since" and sentence.tag(position + 1) != "PRP":
            continue
        if word == "so" and sentence.tag(position + 1) in ("JJ", "RB"):
            continue
        opens_clause = sentence.tag(position + 1) in ("WP", "WRB", "MD", "VB", "VBP", "VBZ", "UH")
        is_break = word in _BOUNDARIES or word[0] in "?!." or (word.isspace() and len(word) > 2)
        if is_break or (word == "," and opens_clause) or _asks_back(sentence, position):
            end = position
            break
    while end > clause.position + 1 and sentence.word(end - 1) in _JOINERS:
        end -= 1
    rest = sentence.line(clause.position, end)
    ceased = clause.ceased or (clause.negated and regex.search(r" any ?(?:more|longer) ", rest))
    return replace(clause, end=end, ceased=bool(ceased))

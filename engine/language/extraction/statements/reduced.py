"""Finds clauses that take their subject from another: "I'm Ana, from Peru", "since leaving"."""

from collections.abc import Iterator
from dataclasses import replace

import regex

from engine.language.extraction.statements import lexicon
from engine.language.extraction.statements.clause import Clause, Tense
from engine.language.extraction.statements.cue_words import CHANGES
from engine.language.extraction.statements.inflection import base_form

_LINKS = frozenset(["since", "after", "having"])
_DESCRIBING = {"living": "live", "working": "work", "studying": "study", "moving": "move"}
_NOW = regex.compile(r" (?:,|but|and) now (?:at|in) ")
_OPENERS = {"a", "an", "busy"} | lexicon.TRAITS | lexicon.DIETS
_HEDGED = regex.compile(r" (?:if|not|n't|than|like|or) ")


def reduced_clauses(clause: Clause) -> Iterator[Clause]:
    words = clause.sentence.words
    if _is_introduction(clause):
        yield from _further_complements(clause)
        yield from _circumstances(clause)
    if "now" in words:
        yield from _contrast(clause)
    if not _LINKS.isdisjoint(words):
        yield from _participles(clause)


def _is_introduction(clause: Clause) -> bool:
    """True of "I'm Raj" and "I'm a nurse", unlike "I'm curious"."""
    if (clause.verb, clause.subject.lower_, clause.tense) != ("be", "i", Tense.PRESENT):
        return False
    sentence, first = clause.sentence, clause.complement
    is_described = clause.next_word in _OPENERS or sentence.tag(first) == "CD"
    return not clause.negated and (is_described or first in sentence.names)


def _further_complements(clause: Clause) -> Iterator[Clause]:
    """Each later part of "I'm Raj, 42, vegan, from Pune", as if "I'm" were repeated."""
    sentence, first = clause.sentence, clause.complement
    name = sentence.names.get(first)
    if name and sentence.word(name.end) == "from":
        yield replace(clause, position=name.end - 1)
    commas = [each for each in range(first, clause.end) if sentence.word(each) == ","]
    for comma, end in zip(commas, [*commas[1:], clause.end], strict=False):
        position = comma + (sentence.word(comma + 1) == "and")
        part = replace(clause, position=position, end=end)
        if _HEDGED.search(part.rest):
            return
        if not _is_role(part):
            yield part


def _circumstances(clause: Clause) -> Iterator[Clause]:
    """The second verb of "I'm a nurse, living in Leeds" and "I'm busy working on a novel"."""
    sentence = clause.sentence
    for position in range(clause.position + 2, clause.end):
        if not (verb := _DESCRIBING.get(sentence.word(position))):
            continue
        before = position - 1 - (sentence.word(position - 1) in ("currently", "now"))
        is_own = sentence.word(before) in (",", "busy", "old") or sentence.tag(before) == "CD"
        # In "I'm a student, living in Leeds is dear", it begins a subject.
        is_subject = sentence.tokens[position].dep_ in ("csubj", "nsubj", "amod", "compound")
        is_listed = any(
            sentence.tag(each) == "VBG" for each in range(clause.position + 1, position)
        )
        if is_own and clause.holds and not (is_subject or is_listed or _HEDGED.search(clause.rest)):
            yield replace(clause, position=position, verb=verb, tense=Tense.PROGRESSIVE)


def _is_role(part: Clause) -> bool:
    """The reader of jobs takes these as a list, so that the second does not end the first."""
    return any(lexicon.is_occupation(each.head) for each in part.objects)


def _contrast(clause: Clause) -> Iterator[Clause]:
    """The "now at Globex" after "I used to work at Acme,"."""
    sentence = clause.sentence
    now = _NOW.search(sentence.line(clause.position))
    if not now or not (clause.is_past or clause.ceased):
        return
    position = clause.position + now.string[: now.start()].count(" ")
    if all(token.dep_ != "nsubj" for token in sentence.tokens[clause.position : position]):
        end = len(sentence.words)
        yield Clause(
            sentence, clause.subject, clause.head, position, "be", Tense.PRESENT, clause.start, end
        )


def _participles(clause: Clause) -> Iterator[Clause]:
    """What "since moving to Denver, I ..." takes for granted, as an event in the past."""
    sentence, subject = clause.sentence, clause.subject
    # In "my landlord is away since moving to Spain", another has moved.
    if subject.lower_ not in ("i", "we"):
        return
    # An earlier subject has the words before it.
    earlier = [each for each in range(clause.start) if sentence.tokens[each].dep_ == "nsubj"]
    for start in range(clause.start if earlier else 0, clause.end):
        link, position = sentence.word(start), start + 1
        if link not in _LINKS:
            continue
        word = sentence.word(position)
        verb = base_form(word)
        if verb in CHANGES and word.endswith("ing") != (link == "having"):
            end = clause.start if start < clause.start else clause.end
            head = sentence.tokens[position]
            event = Clause(sentence, subject, head, position, verb, Tense.PAST, start, end)
            if _is_over(event, clause):
                yield event


def _is_over(event: Clause, main: Clause) -> bool:
    """False of "after moving to Oslo, I need a visa", and of "after leaving", often an outing."""
    link = event.sentence.word(event.start)
    if link == "since":
        return True
    if link == "having":
        return event.start < main.start and event.verb != "leave"
    is_dated = regex.search(" (?:last|ago|recently) ", event.rest)
    # "I meant to travel after quitting."
    is_meant = any(event.sentence.tag(each) == "TO" for each in range(main.position, event.start))
    is_told = main.is_past and not (main.negated or is_meant or event.verb == "leave")
    return bool(is_dated or is_told)

"""Finds clauses that take their subject from another: "I'm Ana, from Peru", "since leaving"."""

from collections.abc import Iterator
from dataclasses import replace

import regex

from engine.language.extraction.statements import lexicon
from engine.language.extraction.statements.clause import Clause, Tense
from engine.language.extraction.statements.cue_words import CHANGES
from engine.language.extraction.statements.inflection import base_form

_DESCRIBING = ("live", "work", "study")
_NOW = regex.compile(r" (?:,|but|and) now (?:at|in) ")
_HEDGED = regex.compile(r" (?:if|not|n't|than|like|or) ")


def further_complements(clause: Clause) -> Iterator[Clause]:
    """Each later part of "I'm Raj, 42, vegan, living in Leeds", as if "I'm" were repeated."""
    sentence, first = clause.sentence, clause.complement
    if (clause.verb, clause.subject.lower_, clause.tense) != ("be", "i", Tense.PRESENT):
        return
    name = sentence.names.get(first)
    is_described = clause.next_word in {"a", "an"} | lexicon.TRAITS | lexicon.DIETS
    if clause.negated or not (name or is_described or sentence.tag(first) == "CD"):
        return
    if name and sentence.word(name.end) == "from":
        yield replace(clause, position=name.end - 1)
    commas = [each for each in range(first, clause.end) if sentence.word(each) == ","]
    for comma, end in zip(commas, [*commas[1:], clause.end], strict=False):
        position = comma + (sentence.word(comma + 1) == "and")
        part = replace(clause, position=position, end=end)
        verb = base_form(part.next_word) if part.next_word.endswith("ing") else ""
        if _HEDGED.search(part.rest):
            return
        if verb in _DESCRIBING:
            yield replace(part, position=part.complement, verb=verb, tense=Tense.ONGOING)
        elif not _is_role(part):
            yield part


def _is_role(part: Clause) -> bool:
    """The reader of jobs takes these as a list, so that the second does not end the first."""
    return any(lexicon.is_occupation(each.head) for each in part.objects)


def contrast(clause: Clause) -> Iterator[Clause]:
    """The "now at Globex" after "I used to work at Acme,"."""
    sentence = clause.sentence
    if not (clause.is_past or clause.ceased) or not (
        now := _NOW.search(sentence.line(clause.position))
    ):
        return
    position = clause.position + now.string[: now.start()].count(" ")
    if all(token.dep_ != "nsubj" for token in sentence.tokens[clause.position : position]):
        end = len(sentence.words)
        yield Clause(
            sentence, clause.subject, clause.head, position, "be", Tense.PRESENT, clause.start, end
        )


def participles(clause: Clause) -> Iterator[Clause]:
    """What "since moving to Denver, I ..." takes for granted, as an event in the past."""
    sentence, subject = clause.sentence, clause.subject.left_edge
    if clause.subject.lower_ in ("i", "we"):
        subject = clause.subject
    elif subject.lower_ != "my" or lexicon.relationship(clause.subject.lower_):
        return
    # An earlier subject has the words before it.
    earlier = [each for each in range(clause.start) if sentence.tokens[each].dep_ == "nsubj"]
    for start in range(clause.start if earlier else 0, clause.end):
        link, position = sentence.word(start), start + 1
        if link not in ("since", "after", "having"):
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
    """ "After moving to Oslo, I need a visa" is yet to come, and "after leaving" is any outing."""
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

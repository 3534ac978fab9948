"""States and ends the ties to relatives, friends and pets."""

from collections.abc import Iterator

import regex

from engine.language.extraction.interface import Ending, Mention, Statement
from engine.language.extraction.relatives import SYNONYMS
from engine.language.extraction.statements import lexicon
from engine.language.extraction.statements.assertion import is_supposed
from engine.language.extraction.statements.clause import Clause
from engine.language.extraction.statements.facts import NAMED
from engine.language.extraction.statements.inflection import singular
from engine.language.extraction.statements.kin import Kin, kin_at
from engine.language.extraction.statements.sentence import ParsedSentence
from engine.language.extraction.statements.subjects import Subjects

_PARTNERS = ("married_to", "has_partner")
_DEATH = regex.compile(
    r" (?:died|passed(?: away| on| last)|(?:was|were|been|got) put (?:down|to sleep)) "
)
_KEPT = regex.compile(" (?:pet|exotic|tropical|koi|betta|chickens) ")
_GONE = regex.compile(r" (?:miss|lost|losing|death|funeral|passing|memory|died|passed away) ")


def family_in_passing(sentence: ParsedSentence, subjects: Subjects) -> Iterator[Statement | Ending]:
    """ "My sister" says that there is one, even in a question."""
    for kin in subjects.kin:
        before = sentence.line(kin.start - 2, kin.start)
        if (
            kin.is_former
            or is_supposed(sentence, kin.start)
            or before.endswith((" not ", "n't ", " longer "))
        ):
            continue
        is_of_person = "person" in (kin.owner.type, kin.owner.guessed_type)
        if not (is_of_person or kin.is_named):
            continue
        if kin.predicate == "has_pet" and _GONE.search(sentence.line()):
            continue
        if kin.is_named and sentence.word(kin.end) == "?" and sentence.word(kin.start - 1) == "is":
            continue
        yield from _ties(kin, sentence.quote(kin.start, kin.end), sentence.line())


def family_in_clause(
    clause: Clause, people: list[Mention], subjects: Subjects, quote: str
) -> Iterator[Statement | Ending]:
    verb, sentence = clause.verb, clause.sentence
    has = verb in ("have", "own", "keep") and clause.holds
    if has or (verb in ("adopt", "get", "rescue") and clause.happened):
        for phrase in clause.objects:
            for owner in (
                people
                if phrase.determiner not in ("my", "our", "the", "your", "his", "her", "their")
                else []
            ):
                nouns = (
                    kin_at(sentence, owner, clause.start, p)
                    for p in range(phrase.start, phrase.end)
                )
                kin = next(filter(None, nouns), None)
                if (
                    kin is None
                    or (kin.end < phrase.end)
                    or _is_food(clause, kin, phrase.determiner, phrase.dropped)
                ):
                    continue
                if not clause.negated and phrase.determiner != "no":
                    yield from _ties(
                        kin, sentence.quote(clause.start, max(clause.end, kin.end)), clause.line
                    )
                elif kin.end >= clause.end or clause.ceased:
                    yield Ending(owner, kin.predicate, None, (kin.noun,), quote)
    if not clause.happened:
        return
    lost = subjects.kin_at(clause.complement) if verb in ("lose", "rehome", "put") else None
    if _DEATH.match(sentence.line(clause.position, clause.end + 1) + "") or _DEATH.search(
        clause.line
    ):
        lost = subjects.kin_at(clause.subject.i)
        if not lost and subjects.myself:
            for name in filter(lambda person: person.is_name, people):
                yield Ending(subjects.myself, "has_pet", name, _words(name), quote)
    elif verb == "put" and not regex.search(" down | to sleep ", clause.rest):
        lost = None
    elif verb in ("break", "split", "divorce", "separate") or clause.rest.startswith(" divorced "):
        lost = subjects.kin_at(clause.subject.i)
        lost = lost if lost and lost.predicate in _PARTNERS and " and i " in clause.line else None
    elif verb == "move" and clause.next_word == "out":
        lost = subjects.kin_at(clause.subject.i)
        lost = lost if lost and lost.predicate == "has_roommate" else None
    # A parent who has died is still a parent.
    if lost and lost.predicate in ("has_pet", "has_roommate", *_PARTNERS):
        for person in lost.people:
            known = person if lost.is_named else None
            yield Ending(
                lost.owner, lost.predicate, known, _words(person) if known else (lost.noun,), quote
            )


def _is_food(clause: Clause, kin: Kin, determiner: str, amounts: tuple[str, ...]) -> bool:
    is_counted = determiner in ("a", "an") or bool(amounts) or _KEPT.search(clause.rest)
    return " hot dog" in clause.rest or (kin.noun in lexicon.FOODS and not is_counted)


def _ties(kin: Kin, quote: str, line: str) -> Iterator[Statement | Ending]:
    nouns = [kin.noun, *SYNONYMS.get(kin.noun, ()), *lexicon.broader_terms(kin.noun)]
    nouns += ["pet"] * (kin.predicate == "has_pet") + [NAMED] * kin.is_named
    for person in kin.people:
        terms = (*(_words(person) if kin.is_named else ()), *nouns)
        yield Statement(
            kin.owner, kin.predicate, person, False, quote, tuple(dict.fromkeys(terms))[:12]
        )
    is_one = (
        kin.is_named and len(kin.people) == 1 and not regex.search(" (?:also|other|another) ", line)
    )
    if is_one and kin.predicate in (*_PARTNERS, "reports_to"):
        for predicate in _PARTNERS if kin.predicate == "married_to" else [kin.predicate]:
            yield Ending(kin.owner, predicate, terms=(NAMED,))


def _words(name: Mention) -> tuple[str, ...]:
    return tuple(singular(word) for word in name.name.lower().split()[:4])

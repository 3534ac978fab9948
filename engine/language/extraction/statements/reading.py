"""Turns the parsed sentences of one text into statements and endings."""

from collections.abc import Iterator, Sequence

from engine.core.limits import MAX_TERMS
from engine.language.extraction.interface import Ending, Mention, Statement
from engine.language.extraction.statements import lexicon
from engine.language.extraction.statements.assertion import is_asserted
from engine.language.extraction.statements.attributes import attributes
from engine.language.extraction.statements.clause import Clause
from engine.language.extraction.statements.clauses import clauses
from engine.language.extraction.statements.consequences import consequences
from engine.language.extraction.statements.facts import Fact, Holds
from engine.language.extraction.statements.family import family_in_clause, family_in_passing
from engine.language.extraction.statements.indirect import about_author
from engine.language.extraction.statements.passing import in_passing
from engine.language.extraction.statements.readers import READERS
from engine.language.extraction.statements.sentence import ParsedSentence
from engine.language.extraction.statements.subjects import Subjects
from engine.language.extraction.topics import EXCLUSIVE
from engine.language.extraction.vocabulary import word_set

# A name that is not known as a person's may be a company's or a product's.
_ONLY_OF_PEOPLE = word_set("owns has_habit plans")
_MAX_FOUND = 200


def read(sentences: Sequence[ParsedSentence], myself: Mention | None) -> list[Statement | Ending]:
    """`myself` is whom "I" stands for."""
    found: list[Statement | Ending] = []
    presupposed: list[Statement | Ending] = []
    subjects, number = None, 0
    for sentence in sentences:
        is_next = sentence.candidate.number == number + 1
        subjects = Subjects(sentence, myself, subjects if is_next else None)
        number = sentence.candidate.number
        passing = list(family_in_passing(sentence, subjects))
        if myself:
            passing += [_result(myself, *each) for each in in_passing(sentence)]
        presupposed += passing
        found += passing
        for clause in clauses(sentence):
            found += _read_clause(clause, subjects)
    found = found[:_MAX_FOUND]
    needless = {
        each
        for each in presupposed[:_MAX_FOUND]
        if isinstance(each, Statement) and any(_overrides(other, each) for other in found)
    }
    found = [each for each in found if each not in needless]
    own = [each for each in found if isinstance(each, Statement) and each.subject == myself]
    return [*found, *(ending for each in own for ending in consequences(each))]


def _read_clause(clause: Clause, subjects: Subjects) -> Iterator[Statement | Ending]:
    sentence = clause.sentence
    if not is_asserted(sentence, clause.head, clause.start, clause.end):
        return
    quote = sentence.quote(clause.start, clause.end)
    for position, fact in attributes(clause):
        for owner in subjects.at(position):
            yield _result(owner, fact, quote)
    if subjects.myself:
        yield from (_result(subjects.myself, fact, quote) for fact in about_author(clause))
    people = subjects.of(clause.subject)
    yield from family_in_clause(clause, people, subjects, quote)
    facts = [fact for reader in READERS for fact in reader(clause)] if people else []
    for person in people:
        is_person = "person" in (person.type, person.guessed_type)
        for fact in facts:
            needs_person = (fact.predicate in _ONLY_OF_PEOPLE and clause.verb != "drive") or (
                fact.predicate == "uses" and not (fact.phrase and fact.phrase.name)
            )
            if is_person or not needs_person:
                # An object may come before its clause, or take in a relative clause.
                start = min(clause.start, fact.phrase.start if fact.phrase else clause.start)
                end = max(clause.end, fact.phrase.end if fact.phrase else 0)
                yield _result(person, fact, sentence.quote(start, end))


def _result(subject: Mention, fact: Fact, quote: str) -> Statement | Ending:
    phrase = fact.phrase
    if isinstance(fact, Holds):
        own = fact.phrase.terms
        broader = [term for word in own for term in lexicon.broader_terms(word)]
        terms = tuple(dict.fromkeys([*fact.terms, *own, *broader]))[:MAX_TERMS]
        target = fact.phrase.mention(fact.kind)
        return Statement(subject, fact.predicate, target, fact.predicate in EXCLUSIVE, quote, terms)
    terms = phrase.terms if phrase else fact.terms
    name = phrase.name if phrase else None
    return Ending(
        subject, fact.predicate, name, terms[:MAX_TERMS], "" if fact.is_implied else quote
    )


def _overrides(other: Statement | Ending, presupposed: Statement) -> bool:
    """The "my dog" of "my dog died" states nothing, nor does the "my car" of "my car is a Golf"."""
    if isinstance(other, Ending) and other.quote and other.object == presupposed.subject:
        return other.predicate == "has_pet"
    if (other.subject, other.predicate) != (presupposed.subject, presupposed.predicate):
        return False
    if isinstance(other, Statement):
        return presupposed.predicate == "owns" and set(presupposed.terms) < set(other.terms)
    is_ended = other.object == presupposed.object or set(other.terms) <= set(presupposed.terms)
    return bool(other.quote) and is_ended

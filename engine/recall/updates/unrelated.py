"""Rules out two statements that have nothing in common but whom they are about."""

from engine.language.extraction.topics import TOPICS
from engine.language.extraction.vocabulary import WordType, word_type
from engine.recall.updates.clauses import Clause
from engine.recall.updates.question import Question
from engine.recall.updates.values import ValueKind
from engine.records import Memory

MAX_NAME_WORDS = 3


def share_only_a_person(
    question: Question, earlier: Memory, old: Clause, later: Memory, new: Clause
) -> bool:
    """True of "Ana is allergic to nuts" and "Ana moved to Porto", whose name makes them alike."""
    person = _common_person(old, new)
    old_topics, new_topics = (
        {TOPICS.get(claim["predicate"]) for claim in each.statements} for each in (earlier, later)
    )
    if (new.terms - person) & {*old.content} or new_topics & old_topics:
        return False
    if person and old_topics and new_topics:
        return True
    asked = {TOPICS.get(predicate) for predicate in question.predicates}
    if (new.terms - person) & question.terms or new_topics & asked:
        return False
    if new_topics:
        return bool(person or old_topics)
    if not person or new.predicates & (old.predicates | question.predicates):
        return False
    # "Phoenix is due in May" and "Phoenix slipped to June" open with no person.
    kinds = [{value.kind for value in each.values} - {ValueKind.NAME} for each in (old, new)]
    return kinds[0].isdisjoint(kinds[1])


def _common_person(old: Clause, new: Clause) -> set[str]:
    """The terms of the name, or of "the user", that both open with."""
    person = set()
    for at, (word, other) in enumerate(zip(old.words[:MAX_NAME_WORDS], new.words, strict=False)):
        if word != other:
            break
        is_name = old.is_name(word) if at else word_type(word) is not WordType.COMMON
        if is_name or word == "user":
            person.add(old.stems[at])
        elif word != "the":
            break
    return person

"""Keeps an "I" that is not the user's below the user's own words."""

from collections.abc import Sequence
from itertools import islice

from engine.language import english
from engine.language.authors import Author
from engine.language.folding import words
from engine.language.terms import Analyzer
from engine.recall.results import Hit
from engine.recall.updates.clauses import Clause
from engine.recall.updates.ordering import MARGIN
from engine.recall.updates.question import Question
from engine.recall.updates.reading import Reading
from engine.recall.updates.splitting import split_clauses

SIGNAL = "author"
MAX_OWN = 3
MIN_RELEVANCE = 0.15
MIN_SHARE = 0.5


def lower_borrowed(
    question: Question, hits: Sequence[Hit], readings: Sequence[Reading], analyzer: Analyzer
) -> None:
    """`hits` come best first. A story, a quotation or a text to translate is borrowed."""
    by_id = {each.memory.id: each for each in readings}
    answering = (
        hit
        for hit in hits
        if (reading := by_id.get(hit.memory.id))
        and (reading.best_share or (reading.statements and hit.relevance >= MIN_RELEVANCE))
    )
    own = list(islice(answering, MAX_OWN))
    if not own:
        return
    floor = own[-1].score
    for hit in hits:
        if hit.score < floor:
            break
        reading = by_id.get(hit.memory.id)
        borrowed = (
            hit.excerpt if hit.memory.author is Author.ASSISTANT else reading and reading.borrowed
        )
        if (
            borrowed
            and not english.FIRST_PERSON.isdisjoint(words(borrowed))
            and hit not in own
            and any(_poses(question, c) for c in split_clauses(borrowed, analyzer))
        ):
            hit.signals[SIGNAL] = hit.signals.get(SIGNAL, 0) + floor - MARGIN - hit.score


def _poses(question: Question, clause: Clause) -> bool:
    """Whether it answers the question in the first person."""
    if not clause.has(english.FIRST_PERSON) or clause.has(english.SECOND_PERSON):
        return False
    shared = len(question.terms & clause.terms)
    return shared >= max(MIN_SHARE * len(question.terms), 1) or bool(
        question.predicates & clause.predicates
    )

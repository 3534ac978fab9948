"""Chooses the memories that the update model reads: those likeliest to answer the question."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from engine.recall.updates.by_text import Weighed, probability
from engine.recall.updates.evidence import Evidence
from engine.recall.updates.question import Question
from engine.recall.updates.reading import Reading
from engine.recall.updates.readings import Readings
from engine.recall.updates.sessions import session_of, spread
from engine.recall.updates.similar import Similar

# The model's time grows with what it reads, so these bound a recall's.
MIN_PRIOR, MIN_PRIOR_TO_READ = 0.003, 0.015
MAX_MEMORIES, MAX_CHARACTERS = 8, 1100
LEADS = 3
MAX_SHARED = 2
SHORT_QUESTION = 8

_NO_TIE = dict.fromkeys(["cosine", "shared_words", "shared_names"], 0.0)


@dataclass(frozen=True, slots=True)
class Option:
    """A memory, and its chance of answering before the model has read it."""

    reading: Reading
    evidence: Evidence
    prior: float


def evidence_on(
    question: Question, readings: Readings, similar: Similar, by_rules: Sequence[Weighed]
) -> dict[Reading, Evidence]:
    """What is known of each memory with a vector, without reading its clauses."""
    ranks = {each: rank for rank, each in enumerate(readings.model_hits)}
    cosines = {
        each: similar.query_cosine(each.memory.id)
        for each in (*readings.model_hits, *readings.model_others)
        if each.memory.id in similar.vectors
    }
    best = max(cosines.values(), default=0)
    alone = {
        each: {
            "rank": math.log1p(ranks.get(each, len(ranks))),
            "query_cosine": cosine,
            "cosine_behind": best - cosine,
            "share": each.share(each.text.terms),
            "is_long": not each.is_short,
            "long_question": math.log(max(len(question.words) / SHORT_QUESTION, 1)),
            "rules": max(
                (w.chance for w in by_rules if each.memory in (w.earlier, w.later)), default=0
            ),
        }
        for each, cosine in cosines.items()
    }
    leads = sorted(alone, key=lambda each: alone[each]["rank"] / 10 - cosines[each])[:LEADS]
    counts = Counter(term for each in alone for term in each.text.terms)
    for each, evidence in alone.items():
        ties = [
            {
                name: value / (1 + rank)
                for name, value in likeness(lead, each, counts, similar).items()
            }
            for rank, lead in enumerate(leads)
            if lead is not each
        ]
        evidence.update(max(ties, key=lambda tie: sum(tie.values()), default=_NO_TIE))
    return alone


def likeness(first: Reading, second: Reading, counts: Counter[str], similar: Similar) -> Evidence:
    """An update may have no word of the question, and only name what it replaces."""
    shared = {term: 1 / (counts[term] - 1) for term in first.text.terms & second.text.terms}
    names = first.text.names | second.text.names
    return {
        "cosine": similar.cosine(first.memory.id, second.memory.id),
        "shared_words": min(sum(shared.values()), MAX_SHARED),
        "shared_names": min(sum(shared[term] for term in names & shared.keys()), MAX_SHARED),
    }


def with_wording(reading: Reading, evidence: Evidence) -> Evidence:
    return evidence | {"states": bool(reading.text.clauses)}


def options(found: Mapping[Reading, Evidence], weights: dict[str, float]) -> list[Option]:
    """The likeliest first. Clauses are read only if they could make a memory likely enough."""
    hopeful = [
        Option(reading, evidence, probability(weights, with_wording(reading, evidence)))
        for reading, evidence in found.items()
        if probability(weights, evidence, weights.get("states", 0)) >= MIN_PRIOR
    ]
    likely = [each for each in hopeful if each.prior >= MIN_PRIOR and each.reading.excerpt]
    return spread(((each.prior, each) for each in likely), lambda each: session_of(each.reading))


def to_read(found: Sequence[Option]) -> list[Reading]:
    """A text that was said twice is read once."""
    texts: set[str] = set()
    for each in found:
        wider = texts | {each.reading.excerpt}
        fits = len(wider) <= MAX_MEMORIES and sum(map(len, wider)) <= MAX_CHARACTERS
        if fits and each.prior >= MIN_PRIOR_TO_READ:
            texts = wider
    return [each.reading for each in found if each.reading.excerpt in texts]

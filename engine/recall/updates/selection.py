"""Chooses the memories that the update model reads: those likeliest to answer the question."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from engine.recall.updates.by_text import Weighed, probability
from engine.recall.updates.evidence import Evidence
from engine.recall.updates.question import Question
from engine.recall.updates.reading import Reading
from engine.recall.updates.readings import Readings
from engine.recall.updates.similar import Similar

# The model's time grows with what it reads, so these bound a recall's.
MIN_PRIOR = 0.025
MAX_MEMORIES, MAX_CHARACTERS = 7, 1300
LEADS = 3
MAX_SHARED = 2
SHORT_QUESTION = 8

_NO_TIE = dict.fromkeys(["cosine", "shared_words", "shared_names"], 0.0)

Option = tuple[Reading, Evidence]


def options(
    question: Question, readings: Readings, similar: Similar, by_rules: Sequence[Weighed]
) -> Iterator[Option]:
    """Each memory with a vector, and what is known of it without reading its clauses."""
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
        yield each, evidence | max(ties, key=lambda tie: sum(tie.values()), default=_NO_TIE)


def likeness(first: Reading, second: Reading, counts: Counter[str], similar: Similar) -> Evidence:
    """An update may have no word of the question, and only name what it replaces."""
    shared = {term: 1 / (counts[term] - 1) for term in first.text.terms & second.text.terms}
    names = first.text.names | second.text.names
    return {
        "cosine": similar.cosine(first.memory.id, second.memory.id),
        "shared_words": min(sum(shared.values()), MAX_SHARED),
        "shared_names": min(sum(shared[term] for term in names & shared.keys()), MAX_SHARED),
    }


def with_wording(option: Option) -> Evidence:
    reading, evidence = option
    return evidence | {"states": bool(reading.text.clauses)}


def likeliest(found: Sequence[Option], weights: dict[str, float]) -> list[Option]:
    """Clauses are read only for a memory that they could make likely enough."""
    hopeful = [
        (each[0], with_wording(each))
        for each in found
        if probability(weights, each[1], weights.get("states", 0)) >= MIN_PRIOR
    ]
    chosen: list[Option] = []
    room = MAX_CHARACTERS
    for reading, evidence in sorted(hopeful, key=lambda each: -probability(weights, each[1])):
        if probability(weights, evidence) < MIN_PRIOR or len(chosen) == MAX_MEMORIES:
            break
        if 0 < len(reading.excerpt) <= room:
            chosen.append((reading, evidence))
            room -= len(reading.excerpt)
    return chosen

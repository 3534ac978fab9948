"""Has the update model tell which memories answer, and then which of those replace others."""

import asyncio
import json
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from itertools import permutations

from engine.language.dictionary import may_be_english
from engine.language.identifiers import with_signs_spelled
from engine.models.errors import ModelFailure
from engine.models.loader import ModelLoader
from engine.models.updates.model import UpdateModel
from engine.recall.updates import selection
from engine.recall.updates.by_text import Weighed, can_follow, person, probability
from engine.recall.updates.evidence import Evidence
from engine.recall.updates.question import Period, Question
from engine.recall.updates.reading import Reading
from engine.recall.updates.readings import Readings
from engine.recall.updates.similar import Similar
from engine.recall.updates.splitting import asks_whether

WEIGHTS: dict[str, dict[str, float]] = json.loads(
    files(__package__).joinpath("model_weights.json").read_text(encoding="utf-8")
)
"""For a memory, and for a pair before and after it is compared.

`benchmarks.recall.fit_update_model` writes them.
"""

LOADING_SECONDS = READING_SECONDS = 10
MIN_PRIOR, MAX_PAIRS = 0.05, 3
# No one view is so sure that the others cannot overrule it.
MAX_ODDS = 4


@dataclass(frozen=True, slots=True)
class Answer:
    """A memory that the model has read, with its log-odds and what was known before."""

    reading: Reading
    odds: float
    evidence: Evidence


@dataclass(frozen=True, slots=True)
class Candidate:
    """A pair of memories, with what is known of whether the later replaces the earlier."""

    earlier: Reading
    later: Reading
    evidence: Evidence

    def weighed(self, weights: dict[str, float]) -> Weighed:
        chance = probability(weights, self.evidence)
        is_on_topic = self.evidence["later_answers"] > 0
        return Weighed(self.earlier.memory, self.later.memory, chance, is_on_topic)


@dataclass(frozen=True, slots=True)
class Judged:
    """The pairs as weighed in the end, and the memories that the model read."""

    pairs: list[Weighed]
    answers: list[Answer] = field(default_factory=list)


async def judge(
    loader: ModelLoader[UpdateModel],
    question: Question,
    readings: Readings,
    similar: Similar,
    by_rules: list[Weighed],
) -> Judged:
    """The rules' view stands for the memories that the model does not read."""
    if question.stays_true or (question.is_look_up and not by_rules):
        return Judged(by_rules)
    found = list(selection.options(question, readings, similar, by_rules))
    chosen = selection.likeliest(found, WEIGHTS["memory"])
    texts = " ".join([question.text, *(reading.excerpt for reading, _ in chosen)])
    if len(chosen) < 2 or not may_be_english(texts):
        return Judged(by_rules)
    if (model := await loader.wait(LOADING_SECONDS)) is None:
        return Judged(by_rules)
    try:
        async with asyncio.timeout(READING_SECONDS):
            answers = await read_memories(model, question, chosen)
            pairs = list(candidates(question, answers, similar, by_rules))
            compared = await compare(model, question, likeliest(pairs, WEIGHTS["before"]))
    except (ModelFailure, TimeoutError):
        loader.report_failure()
        return Judged(by_rules)
    weighed = _last_of_each(
        *(each.weighed(WEIGHTS["before"]) for each in pairs),
        *(each.weighed(WEIGHTS["after"]) for each in compared),
    )
    views = [*by_rules, *weighed]
    if question.asks_past:
        # The model doubts a later text that does not answer, which here only the earlier must.
        off_topic = {each.reading.memory.id for each in answers if each.odds <= -MAX_ODDS}
        views = [each for each in views if each.earlier.id not in off_topic]
        views.sort(key=lambda each: each.chance)
    return Judged(_last_of_each(*views), answers)


def _last_of_each(*views: Weighed) -> list[Weighed]:
    return list({(each.earlier.id, each.later.id): each for each in views}.values())


async def read_memories(
    model: UpdateModel, question: Question, chosen: Sequence[selection.Option]
) -> list[Answer]:
    texts = [with_signs_spelled(reading.excerpt) for reading, _ in chosen]
    found = await model.answers(with_signs_spelled(question.text), texts)
    return [Answer(each, odds, known) for (each, known), odds in zip(chosen, found, strict=True)]


def candidates(
    question: Question, answers: Sequence[Answer], similar: Similar, by_rules: Sequence[Weighed]
) -> Iterator[Candidate]:
    chances = {(each.earlier.id, each.later.id): each.chance for each in by_rules}
    counts = Counter(term for each in answers for term in each.reading.text.terms)
    best = max((each.odds for each in answers), default=0)
    for first, second in permutations(answers, 2):
        earlier, later = first.reading, second.reading
        ids = earlier.memory.id, later.memory.id
        # A look-up does not say which value is meant.
        is_open = ids in chances or not question.is_look_up
        if not is_open or not can_follow(question, earlier.memory, later.memory):
            continue
        if _is_ruled_out(earlier, later):
            continue
        chance = min(max(chances.get(ids, 0), 1e-6), 1 - 1e-6)
        evidence = selection.likeness(earlier, later, counts, similar) | {
            "rules": _bounded(math.log(chance / (1 - chance))),
            "earlier_answers": _bounded(first.odds),
            "later_answers": _bounded(second.odds),
            "behind_best": best - max(first.odds, second.odds),
            "earlier_cosine_behind": first.evidence["cosine_behind"],
            "later_cosine": second.evidence["query_cosine"],
            "long_question": first.evidence["long_question"],
            "asks_several": question.wants_several,
            "asks_event": question.period is Period.EVENT,
            "change": later.text.has_change,
            "other_author": person(earlier.memory) != person(later.memory),
        }
        yield Candidate(earlier, later, evidence)


def _bounded(odds: float) -> float:
    return min(max(odds, -MAX_ODDS), MAX_ODDS)


def _is_ruled_out(earlier: Reading, later: Reading) -> bool:
    if all(map(asks_whether, later.text.all_clauses)):
        return True
    if person(earlier.memory) == person(later.memory):
        return False
    # "I moved the launch" changes a shared thing, and "My launch has moved" does not.
    return any(clause.is_of_author for clause in earlier.answers[:1]) or any(
        clause.words[:1] == ["my"] for clause in later.answers[:1]
    )


def likeliest(found: Sequence[Candidate], weights: dict[str, float]) -> list[Candidate]:
    likely = [each for each in found if probability(weights, each.evidence) >= MIN_PRIOR]
    return sorted(likely, key=lambda each: -probability(weights, each.evidence))[:MAX_PAIRS]


async def compare(
    model: UpdateModel, question: Question, chosen: Sequence[Candidate]
) -> list[Candidate]:
    """The pairs, with the model's log-odds in their evidence."""
    texts = [
        (with_signs_spelled(each.earlier.excerpt), with_signs_spelled(each.later.excerpt))
        for each in chosen
    ]
    found = await model.compare(with_signs_spelled(question.text), texts)
    return [
        Candidate(
            each.earlier,
            each.later,
            each.evidence
            | {
                "replaces": odds.replaces,
                "both_answer": min(odds.earlier_answers, odds.later_answers),
            },
        )
        for each, odds in zip(chosen, found, strict=True)
    ]

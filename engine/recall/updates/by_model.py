"""Has the update model tell which memories answer, and then which of those replace others."""

import asyncio
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from importlib.resources import files

from engine.language.dictionary import may_be_english
from engine.language.identifiers import with_signs_spelled
from engine.models.errors import ModelFailure
from engine.models.loader import ModelLoader
from engine.models.updates.model import UpdateModel
from engine.recall.updates import model_pairs, selection
from engine.recall.updates.by_text import SURE, Weighed
from engine.recall.updates.model_pairs import MAX_ODDS, Answer, Candidate
from engine.recall.updates.question import Question
from engine.recall.updates.reading import Reading
from engine.recall.updates.readings import Readings
from engine.recall.updates.similar import Similar

WEIGHTS: dict[str, dict[str, float]] = json.loads(
    files(__package__).joinpath("model_weights.json").read_text(encoding="utf-8")
)
"""For a memory, and for a pair before and after it is compared.

`benchmarks.recall.fit_update_model` writes them.
"""

LOADING_SECONDS = READING_SECONDS = 10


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
    found = selection.evidence_on(question, readings, similar, by_rules)
    options = selection.options(found, WEIGHTS["memory"])
    chosen = selection.to_read(options)
    texts = " ".join([question.text, *(each.excerpt for each in chosen)])
    if not chosen or not may_be_english(texts):
        return Judged(by_rules)
    if (model := await loader.wait(LOADING_SECONDS)) is None:
        return Judged(by_rules)
    try:
        async with asyncio.timeout(READING_SECONDS):
            answers = await read_memories(model, question, chosen)
            pairs = list(model_pairs.candidates(question, options, answers, similar, by_rules))
            likely = model_pairs.likeliest(pairs, WEIGHTS["before"])
            compared = await compare(model, question, likely)
    except (ModelFailure, TimeoutError):
        loader.report_failure()
        return Judged(by_rules)
    after = [each.weighed(WEIGHTS["after"]) for each in compared]
    updates = [pair for pair, view in zip(compared, after, strict=True) if view.chance >= SURE]
    weighed = _last_of_each(*_without_comparing(pairs, updates), *after)
    views = [*by_rules, *weighed]
    if question.asks_past:
        # The model doubts a later text that does not answer, which here only the earlier must.
        off_topic = {each.reading.memory.id for each in answers if each.odds <= -MAX_ODDS}
        views = [each for each in views if each.earlier.id not in off_topic]
        views.sort(key=lambda each: each.chance)
    return Judged(_last_of_each(*views), _with_updates(answers, updates))


def _without_comparing(
    pairs: Sequence[Candidate], updates: Sequence[Candidate]
) -> Iterator[Weighed]:
    """Two answers may give one value. That is left to the rules, unless a change lies between."""
    for pair in pairs:
        weighed = pair.weighed(WEIGHTS["before"])
        if not weighed.is_likely or any(map(pair.spans, updates)):
            yield weighed


def _with_updates(answers: Sequence[Answer], updates: Sequence[Candidate]) -> list[Answer]:
    """Both memories of an update may answer only in the light of each other."""
    in_updates = [
        Answer(reading, pair.evidence["both_answer"])
        for pair in updates
        for reading in (pair.earlier, pair.later)
    ]
    by_odds = sorted([*answers, *in_updates], key=lambda each: each.odds)
    return list({each.reading: each for each in by_odds}.values())


def _last_of_each(*views: Weighed) -> list[Weighed]:
    return list({(each.earlier.id, each.later.id): each for each in views}.values())


async def read_memories(
    model: UpdateModel, question: Question, chosen: Sequence[Reading]
) -> list[Answer]:
    texts = [with_signs_spelled(each.excerpt) for each in chosen]
    found = await model.answers(with_signs_spelled(question.text), texts)
    return [Answer(each, odds) for each, odds in zip(chosen, found, strict=True)]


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

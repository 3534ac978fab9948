"""Finds replacements in the text of hits, for what the graph has no predicate for."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.resources import files
from itertools import permutations

from engine.language.authors import USER_ROLES
from engine.language.change_words import ANY_CHANGE
from engine.language.dictionary import may_be_english
from engine.recall.updates.claim_odds import claim_odds
from engine.recall.updates.clauses import Clause
from engine.recall.updates.evidence import Evidence, Setting, weigh
from engine.recall.updates.lexicon import ONE_AT_A_TIME
from engine.recall.updates.pair import Pair
from engine.recall.updates.question import Period, Question
from engine.recall.updates.reading import (
    MAX_SHORT_LENGTH,
    MIN_SHARE,
    SHARE_OF_BEST,
    Reading,
    stated_at,
)
from engine.recall.updates.readings import Readings
from engine.recall.updates.similar import Similar
from engine.recall.updates.unrelated import share_only_a_person
from engine.records import Memory

WEIGHTS: dict[str, dict[str, float]] = json.loads(
    files(__package__).joinpath("weights.json").read_text(encoding="utf-8")
)
"""By model, as `python -m benchmarks.recall.fit_updates` writes them."""

SURE = 0.5
# It takes less to rank first a later memory that has the question's words than to mark the earlier.
LIKELY = 0.2
# A question about an earlier value itself says that there was a change.
POSSIBLE = 0.05

MAX_EARLIER, MAX_EARLIER_CLAUSES, MAX_LATER_CLAUSES = 4, 2, 3
# A hit answers the question if it comes this close to the best one, in terms or in meaning.
COSINE_OF_BEST, MIN_COSINE = 0.7, 0.15

Comparison = tuple[Memory, Memory, list[tuple[str, Evidence]]]
"""An earlier memory, a later one, and the model and evidence for each pair of their clauses."""


@dataclass(frozen=True, slots=True)
class Replacement:
    """A memory, and a later one that says otherwise."""

    earlier: Memory
    later: Memory
    is_sure: bool = True
    ever_held: bool = True
    """False where a caller says that the earlier was never true, so that it is no past value."""


@dataclass(frozen=True, slots=True)
class Weighed:
    """A memory, a later one, and the chance that it replaces the first."""

    earlier: Memory
    later: Memory
    chance: float
    is_likely: bool
    """Enough for the later one to rank first, if not to mark the earlier."""


def in_one_slot(hits: Sequence[Reading]) -> Iterator[Replacement]:
    for first, second in permutations([each.memory for each in hits], 2):
        in_slot = first.slot and (first.scope, first.slot) == (second.scope, second.slot)
        if in_slot and first.start < second.start and first.text != second.text:
            yield Replacement(first, second)


def weigh_by_rules(question: Question, readings: Readings, similar: Similar) -> Iterator[Weighed]:
    for earlier, later, clauses in compare(question, readings, similar):
        chances = [
            (probability(WEIGHTS[model], found, claim_odds(question, earlier, later, found)), found)
            for model, found in clauses
        ]
        is_likely = any(p >= LIKELY and e["later_share"] >= MIN_SHARE for p, e in chances)
        yield Weighed(earlier, later, max(p for p, _ in chances), is_likely)


def replacements_among(question: Question, weighed: Sequence[Weighed]) -> Iterator[Replacement]:
    likeliest = max((each.chance for each in weighed), default=0)
    for each in weighed:
        least = 0 if each.is_likely else SURE
        if question.asks_past:
            least = min(max(likeliest, POSSIBLE), SURE)
        texts = (question.text, each.earlier.text, each.later.text)
        # Rules and model alike would take any two similar foreign sentences for an update.
        if each.chance >= least and may_be_english(" ".join(t[:MAX_SHORT_LENGTH] for t in texts)):
            yield Replacement(each.earlier, each.later, is_sure=each.chance >= SURE)


def probability(weights: dict[str, float], evidence: Evidence, odds: float = 0) -> float:
    total = odds + sum(weights.get(name, 0) * value for name, value in evidence.items())
    return 1 / (1 + math.exp(-total - weights["bias"]))


def log_odds(chance: float) -> float:
    chance = min(max(chance, 1e-6), 1 - 1e-6)
    return math.log(chance / (1 - chance))


def compare(question: Question, readings: Readings, similar: Similar) -> Iterator[Comparison]:
    """Each memory that answers, with a later one and the evidence from each pair of clauses."""
    if question.stays_true:
        return
    leading, laters = readings.hits[: MAX_EARLIER + 1], [*readings.hits, *readings.others]
    rivals = {
        earlier: [later for later in laters if _could_replace(question, earlier, later)]
        for earlier in leading
    }
    if not any(rivals.values()):
        return
    best_share = max((hit.best_share for hit in leading), default=0)
    best_cosine = max(
        (similar.query_cosine(h.memory.id) for h in leading if h.statements), default=0
    )
    answering = [
        hit
        for hit in leading
        if any(_may_answer(question, clause) for clause in hit.statements)
        or hit.best_share > SHARE_OF_BEST * best_share
        or similar.query_cosine(hit.memory.id) > max(COSINE_OF_BEST * best_cosine, MIN_COSINE)
    ]
    for earlier in answering[:MAX_EARLIER]:
        for later in rivals[earlier] if earlier.answers else ():
            first, second = earlier.memory.id, later.memory.id
            meaning = similar.features(first, second, best_cosine)
            follows = similar.next_by_author.get(first) == second
            setting = Setting(earlier, later, best_share, follows, meaning)
            suffix = "_by_meaning" if meaning else ""
            weighed = filter(None, (weigh(pair, setting) for pair in _pairs(question, setting)))
            if clauses := [(model + suffix, evidence) for model, evidence in weighed]:
                yield earlier.memory, later.memory, clauses


def _may_answer(question: Question, clause: Clause) -> bool:
    """In other words than the question's, which for a past value are often the later one's."""
    is_specific = clause.values or clause.names or clause.is_of_author
    topics = clause.predicates & question.predicates
    is_on_topic = topics if clause.is_of_author else topics & ONE_AT_A_TIME
    return bool(is_specific and (is_on_topic or question.asks_past))


def _pairs(question: Question, setting: Setting) -> Iterator[Pair]:
    earlier, later = setting.earlier.memory, setting.later.memory
    same_author = person(earlier) == person(later)
    for clause in setting.earlier.answers[:MAX_EARLIER_CLAUSES]:
        for span in setting.later.spans[:MAX_LATER_CLAUSES]:
            if share_only_a_person(question, earlier, clause, later, span):
                continue
            is_linked = not span.terms.isdisjoint([*question.terms, *clause.content])
            if (
                is_linked
                or setting.is_close
                or span.has(ANY_CHANGE)
                or span.predicates & question.predicates
            ):
                pair = Pair(question, clause, span)
                if same_author or pair.changes_shared_thing:
                    yield pair


def _could_replace(question: Question, earlier: Reading, later: Reading) -> bool:
    """What can be told without reading their clauses."""
    if not can_follow(question, earlier.memory, later.memory):
        return False
    if person(earlier.memory) != person(later.memory):
        return later.is_short and later.may_change and question.period is not Period.EVENT
    if earlier.text.may_have_value and later.text.may_have_value:
        return True
    # Of a long text, only amounts and times are read for such a question.
    if question.asks_typed and not (later.is_short or later.text.may_have_value):
        return False
    return later.may_change and question.period is not Period.EVENT


def can_follow(question: Question, earlier: Memory, later: Memory) -> bool:
    # One that has been ended, as by settling a conflict against it, replaces nothing.
    has_ended = later.valid_to is not None and later.valid_to <= question.moment
    return (
        not has_ended
        and earlier.scope == later.scope
        and stated_at(earlier) < stated_at(later)
        and None in (earlier.slot, later.slot)
        and earlier.id not in later.source_ids
    )


def person(memory: Memory) -> str:
    """Empty for the scope's user."""
    name = memory.speaker or memory.role or ""
    return "" if name.casefold() in USER_ROLES else name.casefold()

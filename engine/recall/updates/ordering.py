"""Marks replaced hits, and puts first what held at the time that a question asks about."""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations

from engine.language.authors import Author
from engine.language.identifiers import search_words
from engine.recall.hits import HitSet
from engine.recall.results import Hit
from engine.recall.updates.by_text import Replacement
from engine.recall.updates.clauses import MAX_TEXT_LENGTH
from engine.recall.updates.model_pairs import Answer
from engine.recall.updates.question import Period, Question
from engine.recall.updates.reading import Reading, stated_at
from engine.recall.updates.readings import STATING_KINDS
from engine.recall.updates.walk import Walked
from engine.records import Memory

VALIDITY = "validity"
MARGIN, OUTDATED_PENALTY, CURRENT_BONUS = 0.1, 0.7, 0.7

GRAPH = "graph"
ANSWER_MARGIN, ANSWER_RELEVANCE = 1.0, 0.9
MENTION_BONUS = 2.0

ANSWER = "answer"
ANSWER_BONUS = 8.0
UNREAD_RELEVANCE = 0.5
# The model is too sure of itself on text that is unlike its training data.
EVEN_ODDS, ODDS_SCALE = 2.0, 1.5


def raise_answers(answers: Sequence[Memory], hits: HitSet) -> None:
    """Above every other hit, and in the order that they had among themselves."""
    raised = [hit for memory in answers if (hit := hits.hit_for(memory))]
    if not raised:
        return
    ids = {hit.memory.id for hit in raised}
    best_other = max((h.score for h in hits.best_first() if h.memory.id not in ids), default=0)
    lowest = min(hit.score for hit in raised)
    for hit in raised:
        _add(hit, GRAPH, best_other + ANSWER_MARGIN - lowest)
        hit.relevance = max(hit.relevance, ANSWER_RELEVANCE)


def raise_by_model(question: Question, answers: Sequence[Answer], hits: HitSet) -> None:
    """By the chance that each states an answer. A likely one becomes a hit if it was none."""
    ranked = hits.best_first()
    known = {hit.memory.id for hit in ranked}
    for each in answers:
        memory = each.reading.memory
        if (each.odds > 0 or memory.id in known) and (hit := hits.hit_for(memory)):
            chance = 1 / (1 + math.exp((EVEN_ODDS - each.odds) / ODDS_SCALE))
            _add(hit, ANSWER, round(ANSWER_BONUS * chance, 1))
            hit.relevance = max(hit.relevance, chance)
    _keep_unread_ahead(question, ranked, answers)


def _keep_unread_ahead(
    question: Question, ranked: Sequence[Hit], answers: Sequence[Answer]
) -> None:
    """A relevant text of a kind that the model does not read gains as much as those it led."""
    quoting = {each.reading.memory.id for each in answers if each.reading.matches_by_borrowed}
    most = 0.0
    for hit in reversed(ranked):
        memory, gained = hit.memory, hit.signals.get(ANSWER, 0)
        is_unread = memory.kind not in STATING_KINDS or memory.id in quoting
        is_unread |= memory.author is Author.ASSISTANT and not question.about_user
        if is_unread and hit.relevance >= UNREAD_RELEVANCE:
            _add(hit, ANSWER, most - gained)
        most = max(most, gained)


def raise_mentions(hits: Sequence[Hit], walked: Walked) -> None:
    """Those about whom a question refers to, except the ones that only say who that is."""
    for hit in hits:
        if (
            walked.subjects.intersection(hit.memory.entity_ids)
            and hit.memory.id not in walked.links
        ):
            _add(hit, GRAPH, MENTION_BONUS)


def _add(hit: Hit, signal: str, amount: float) -> None:
    if amount > 0:
        hit.signals[signal] = hit.signals.get(signal, 0) + amount


def apply_replacements(
    question: Question, replacements: Sequence[Replacement], hits: HitSet
) -> None:
    in_order = sorted(replacements, key=lambda r: (stated_at(r.later), stated_at(r.earlier)))
    happened = [each for each in in_order if each.later.start <= question.moment]
    sure = [each for each in happened if each.is_sure]
    latest: dict[str, Memory] = {}
    for each in reversed(sure):
        latest.setdefault(each.earlier.id, latest.get(each.later.id, each.later))
    for each in sure:
        if latest[each.earlier.id].id != each.earlier.id and (hit := hits.hit_for(each.earlier)):
            hit.superseded_by = latest[each.earlier.id]

    sought = {each.earlier.id for each in happened if _is_looked_up(question, each)}
    past = [each for each in sure or happened if each.ever_held]
    denied = [(each.later, each.earlier) for each in sure if not each.ever_held]
    if question.period is Period.FIRST:
        ranked = [*denied, *((each.earlier, each.later) for each in reversed(past))]
    elif question.period is Period.PREVIOUS:
        ranked = [*denied, *_previous_first(question, past)]
    else:
        ranked = [
            *_outdated_in_order([each for each in sure if each.earlier.id not in sought], latest),
            *((each.later, each.earlier) for each in happened if each.earlier.id not in sought),
        ]
    ranked += [(r.earlier, r.later) for r in reversed(in_order) if r.later.start > question.moment]
    kept_above = sought | {r.earlier.id for r in in_order if r.later.start > question.moment}
    for first, second in ranked:
        if (above := hits.hit_for(first)) and (below := hits.hit_for(second)):
            _add(above, VALIDITY, below.score + MARGIN - above.score)
            above.relevance = max(above.relevance, below.relevance)
    if question.period in (Period.PRESENT, Period.EVENT):
        current = {latest[each].id for each in latest.keys() - kept_above}
        for hit in hits.best_first():
            if hit.memory.id in current:
                _add(hit, VALIDITY, CURRENT_BONUS)
            if hit.superseded_by and hit.memory.id not in kept_above:
                hit.signals[VALIDITY] = hit.signals.get(VALIDITY, 0) - OUTDATED_PENALTY


def raise_above_remarks(hits: Sequence[Hit], readings: Sequence[Reading]) -> None:
    """Puts the value asked for above the assistant's turns and bare questions that lead `hits`."""
    questions = {each.memory.id for each in readings if not each.text.clauses}
    in_updates = {m.id for h in hits if h.superseded_by for m in (h.memory, h.superseded_by)}
    for hit in hits:
        if hit.memory.id in in_updates:
            if hit is not hits[0]:
                _add(hit, VALIDITY, hits[0].score + MARGIN - hit.score)
            return
        if hit.memory.author is not Author.ASSISTANT and hit.memory.id not in questions:
            return


def _outdated_in_order(
    replacements: Sequence[Replacement], latest: Mapping[str, Memory]
) -> list[tuple[Memory, Memory]]:
    """Of two values that the same memory replaced, the later goes above the earlier."""
    outdated = sorted({r.earlier.id: r.earlier for r in replacements}.values(), key=stated_at)
    return [(b, a) for a, b in combinations(outdated, 2) if latest[a.id].id == latest[b.id].id]


def _is_looked_up(question: Question, replacement: Replacement) -> bool:
    """As by "Oslo": the query is no question, and has only the old value."""
    if not question.is_look_up or question.predicates:
        return False
    earlier, later = (
        set(search_words(memory.text[:MAX_TEXT_LENGTH]))
        for memory in (replacement.earlier, replacement.later)
    )
    return earlier.issuperset(question.words) and later.isdisjoint(question.words)


def _previous_first(
    question: Question, replacements: Sequence[Replacement]
) -> list[tuple[Memory, Memory]]:
    """The value before the one that the question names, or else before the present one."""
    chains: list[dict[str, Memory]] = []
    for each in replacements:
        chain = {each.earlier.id: each.earlier, each.later.id: each.later}
        for joined in [other for other in chains if other.keys() & chain.keys()]:
            chains.remove(joined)
            chain |= joined
        chains.append(chain)
    ranked: list[tuple[Memory, Memory]] = []
    for chain in chains:
        memories = sorted(chain.values(), key=stated_at)
        wanted = memories[question.named_after_before([m.text for m in memories]) - 1]
        ranked += [(wanted, other) for other in memories if other is not wanted]
    return ranked

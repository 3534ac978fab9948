"""The pairs of memories that the update model may compare, and what is known of each."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations

from engine.recall.updates.by_text import Weighed, can_follow, log_odds, person, probability
from engine.recall.updates.evidence import Evidence
from engine.recall.updates.question import Period, Question
from engine.recall.updates.reading import Reading, stated_at
from engine.recall.updates.selection import MIN_PRIOR, Option, likeness
from engine.recall.updates.sessions import session_of, spread
from engine.recall.updates.similar import Similar
from engine.recall.updates.splitting import asks_whether

MIN_CHANCE, MAX_PAIRS = 0.02, 3
# No one view is so sure that the others cannot overrule it.
MAX_ODDS = 4
# Near misses are on topic too, so the model needs more than the rules to rank the later first.
LIKELY = 0.35


@dataclass(frozen=True, slots=True)
class Answer:
    """A memory that the model has read, and its log-odds of stating an answer."""

    reading: Reading
    odds: float


@dataclass(frozen=True, slots=True)
class Candidate:
    """A pair of memories, with what is known of whether the later replaces the earlier."""

    earlier: Reading
    later: Reading
    evidence: Evidence

    def weighed(self, weights: dict[str, float]) -> Weighed:
        chance = probability(weights, self.evidence)
        return Weighed(self.earlier.memory, self.later.memory, chance, chance >= LIKELY)

    def spans(self, update: "Candidate") -> bool:
        """The change that `update` shows lies between these two as well."""
        ends = (self.earlier, update.earlier), (update.later, self.later)
        # A session is taken to hold one value, unless the change came within it.
        is_between = session_of(update.earlier) != session_of(update.later)
        return all(
            stated_at(first.memory) <= stated_at(second.memory)
            or (is_between and session_of(first) == session_of(second))
            for first, second in ends
        )


def candidates(
    question: Question,
    options: Sequence[Option],
    answers: Sequence[Answer],
    similar: Similar,
    by_rules: Sequence[Weighed],
) -> Iterator[Candidate]:
    """Of two memories that were read, or of one that answers and any other."""
    chances = {(each.earlier.id, each.later.id): each.chance for each in by_rules}
    counts = Counter(term for each in options for term in each.reading.text.terms)
    odds = {each.reading: each.odds for each in answers}
    best = max(odds.values(), default=0)
    for first, second in permutations(options, 2):
        earlier, later = first.reading, second.reading
        read = [odds[each] for each in (earlier, later) if each in odds]
        if len(read) < 2 and max(read, default=0) <= 0:
            continue
        ids = earlier.memory.id, later.memory.id
        # A look-up does not say which value is meant.
        is_open = ids in chances or not question.is_look_up
        if not is_open or not can_follow(question, earlier.memory, later.memory):
            continue
        if _is_ruled_out(earlier, later):
            continue
        unread = [each.prior for each in (first, second) if each.reading not in odds]
        evidence = likeness(earlier, later, counts, similar) | {
            "rules": _bounded(log_odds(chances.get(ids, 0))),
            "earlier_answers": _bounded(odds.get(earlier, 0)),
            "later_answers": _bounded(odds.get(later, 0)),
            "earlier_unread": earlier not in odds,
            "later_unread": later not in odds,
            "unread_prior": sum(math.log(prior / MIN_PRIOR) for prior in unread),
            "behind_best": best - max(read),
            "earlier_cosine_behind": first.evidence["cosine_behind"],
            "later_cosine": second.evidence["query_cosine"],
            "long_question": first.evidence["long_question"],
            "asks_several": question.wants_several,
            "long_messages": not (earlier.is_short or later.is_short),
            "asks_event": question.period is Period.EVENT,
            "change": later.text.has_change,
            "other_author": person(earlier.memory) != person(later.memory),
        }
        yield Candidate(earlier, later, evidence)


def likeliest(found: Sequence[Candidate], weights: dict[str, float]) -> list[Candidate]:
    chances = ((probability(weights, each.evidence), each) for each in found)
    return spread(
        ((chance, each) for chance, each in chances if chance >= MIN_CHANCE),
        lambda each: (session_of(each.earlier), session_of(each.later)),
    )[:MAX_PAIRS]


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

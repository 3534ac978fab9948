"""A memory's own words, as they bear on one question."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from engine.language.change_words import ANY_CHANGE, HEDGES
from engine.language.terms import Analyzer
from engine.recall.updates.clauses import MAX_TEXT_LENGTH, Clause
from engine.recall.updates.question import Question
from engine.recall.updates.texts import Text, read_text
from engine.records import Memory

MAX_PLAIN_LENGTH, MAX_SHORT_LENGTH = 100, 200
MIN_SHARE = 0.25
"""Of the question's terms, for a long text to be about it."""
SHARE_OF_BEST = 0.6
_CHANGE_SHARE, _AUTHOR_SHARE, _STATED_SHARE = 0.1, 0.05, 0.01
# About as much of a text as the update model reads.
MAX_EXCERPT_LENGTH, _JOINT_LENGTH = 290, 3


def stated_at(memory: Memory) -> tuple[datetime, str]:
    """Orders memories by when they were last said or confirmed."""
    moments = (memory.start, *memory.restated_at)
    return max(moments), memory.sort_key


@dataclass(frozen=True, eq=False)
class Reading:
    """The statements of one memory, and how well each matches a question's terms."""

    memory: Memory
    analyzer: Analyzer
    weights: Mapping[str, float]
    """The question's terms, with weights that add up to 1."""
    question: Question

    @cached_property
    def text(self) -> Text:
        return read_text(self.memory.text[:MAX_TEXT_LENGTH], self.analyzer)

    @property
    def may_change(self) -> bool:
        """It has a word of change, or is short enough to restate something with no such word."""
        return len(self.memory.text) <= MAX_PLAIN_LENGTH or self.text.has_change

    @property
    def borrowed(self) -> str:
        """The text with spaces in place of the author's own words; empty if all of it is."""
        if self.memory.text.startswith(self.text.own):
            return ""
        pairs = zip(self.memory.text, self.text.own, strict=False)
        return "".join(written if kept.isspace() else " " for written, kept in pairs)

    @property
    def matches_by_borrowed(self) -> bool:
        """Most of what it shares with the question is outside the author's own words."""
        return self.share(self.text.terms) > 2 * self.share(self.text.own_terms)

    @cached_property
    def excerpt(self) -> str:
        """The author's own words, or of a long text the clauses that bear most on the question."""
        text = " ".join(self.text.own.split())
        if len(text) > MAX_EXCERPT_LENGTH:
            kept: list[Clause] = []
            room = MAX_EXCERPT_LENGTH
            bearing = filter(self._bearing, self.text.all_clauses)
            for clause in sorted(bearing, key=self._bearing, reverse=True):
                if len(clause.text) <= room or not kept:
                    kept.append(clause)
                    room -= len(clause.text) + _JOINT_LENGTH
            text = self.text.quote(kept)
        return f"{self.memory.speaker}: {text}" if text and self.memory.speaker else text

    def _bearing(self, clause: Clause) -> float:
        stated = _CHANGE_SHARE * clause.has(ANY_CHANGE) + _AUTHOR_SHARE * clause.is_of_author
        return self.share(clause.terms) + clause.is_asserted * (_STATED_SHARE + stated)

    @cached_property
    def statements(self) -> list[Clause]:
        """Of a long text, only those that may have a term of the question."""
        roots = [term[: max(len(term) - 1, 3)] for term in self.weights]
        return [
            clause
            for clause in self.text.clauses
            if self.is_short or any(map(clause.text.lower().__contains__, roots))
            if not clause.has(HEDGES)
        ]

    @cached_property
    def spans(self) -> list[Clause]:
        """Each statement, and each short pair of adjacent ones, the likeliest update first."""
        if self.question.asks_typed and not self.is_short:
            return self._with_values
        numbers = {clause.number for clause in self.statements}
        pairs = [c for c in self.text.joined if {c.number, c.number + 1} <= numbers]
        # In a long text, a clause on another subject is likelier than an ellipsis.
        spans = [
            c
            for c in [*self.statements, *pairs]
            if self.is_short or self.share(c.terms) >= MIN_SHARE
        ]
        return sorted(spans, key=lambda span: (-self.share(span.terms), not span.has(ANY_CHANGE)))

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset().union(*(clause.terms for clause in self.statements))

    def share(self, terms: frozenset[str]) -> float:
        """How much of the question these terms cover."""
        return sum(weight for term, weight in self.weights.items() if term in terms)

    @cached_property
    def best_share(self) -> float:
        return max((self.share(clause.terms) for clause in self.statements), default=0)

    @property
    def is_short(self) -> bool:
        return len(self.memory.text) <= MAX_SHORT_LENGTH

    @cached_property
    def _with_values(self) -> list[Clause]:
        """A long text often names its subject in one clause, and gives the amount in another."""
        if self.share(self.terms) < MIN_SHARE:
            return []
        found = [c for c in self.statements if self.share(c.terms) and c.has_amount_or_time]
        return sorted(found, key=lambda clause: -self.share(clause.terms))

    @cached_property
    def answers(self) -> list[Clause]:
        """The statements that answer the question, best first. Only they can be outdated for it."""
        if self.question.asks_typed and not self.is_short:
            return self._with_values
        on_topic = [each for each in self.statements if each.predicates & self.question.predicates]
        if not self.is_short and self.best_share < MIN_SHARE:
            return []
        if not self.best_share:
            # It may have ranked for the words that are not its own.
            return on_topic or ([] if self.borrowed else self.statements)
        best = sorted(self.statements, key=lambda clause: -self.share(clause.terms))
        return [each for each in best if self.share(each.terms) >= SHARE_OF_BEST * self.best_share]

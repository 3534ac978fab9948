"""What can be read from a text whatever the question, kept for the next recall."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise

from engine.language.change_words import ANY_CHANGE
from engine.language.folding import words
from engine.language.own_words import own_words
from engine.language.terms import Analyzer
from engine.recall.updates.clauses import Clause
from engine.recall.updates.splitting import split_clauses
from engine.recall.updates.values import may_have_value

MAX_CLAUSES = 24
# Two short clauses are also read as one: "The dentist called. It's now at 4."
MAX_JOINED_LENGTH = 170
CACHED_TEXTS = 512
_NAME = re.compile(r"\b[A-Z]\w+")


@dataclass(frozen=True)
class Text:
    """The start of a memory's text, read only as far as it is asked about."""

    written: str
    analyzer: Analyzer
    may_have_value: bool
    has_change: bool

    @cached_property
    def terms(self) -> frozenset[str]:
        return self._terms(self.written)

    @cached_property
    def own_terms(self) -> frozenset[str]:
        return self.terms if self.own == self.written else self._terms(self.own)

    @cached_property
    def names(self) -> frozenset[str]:
        """The terms that have a capital."""
        return self._terms(" ".join(_NAME.findall(self.written)))

    def _terms(self, text: str) -> frozenset[str]:
        return frozenset(self.analyzer.terms(self.analyzer.without_stop_words(words(text))))

    @cached_property
    def own(self) -> str:
        return own_words(self.written)

    @cached_property
    def all_clauses(self) -> list[Clause]:
        return split_clauses(self.own, self.analyzer)[:MAX_CLAUSES]

    @cached_property
    def clauses(self) -> list[Clause]:
        return [clause for clause in self.all_clauses if clause.is_asserted]

    @cached_property
    def joined(self) -> list[Clause]:
        """Each has the number of its first half."""
        return [
            Clause(text, first.start, first.number, True, self.analyzer)
            for first, second in pairwise(self.clauses)
            if second.number == first.number + 1
            and len(text := f"{first.text}, {second.text}") <= MAX_JOINED_LENGTH
        ]

    def quote(self, clauses: Iterable[Clause]) -> str:
        """In their order. Neighbours keep the words that join them, such as "since" or "but"."""
        spans: list[tuple[int, int]] = []
        numbers = sorted(clause.number for clause in clauses)
        for number in numbers:
            clause = self.all_clauses[number]
            start = spans.pop()[0] if number - 1 in numbers else clause.start
            spans.append((start, clause.start + len(clause.text)))
        parts = (" ".join(self.own[start:end].split()) for start, end in spans)
        return " ".join(part if part[-1] in ".!?" else f"{part}." for part in parts)


@lru_cache(CACHED_TEXTS)
def read_text(written: str, analyzer: Analyzer) -> Text:
    found = set(words(written))
    has_value = may_have_value(found) or "@" in written
    return Text(written, analyzer, has_value, not ANY_CHANGE.isdisjoint(found))

"""What a recall is asked, and what it answers."""

import time
from dataclasses import dataclass, field
from enum import StrEnum

from engine.core.errors import BadInput, LimitExceeded
from engine.core.limits import Limits, check_fraction
from engine.memories import MemoryFilter
from engine.records import Memory
from engine.records.claim import Claim

MAX_QUERY_LENGTH = 20_000


class RecallMode(StrEnum):
    """How much work a recall does: words alone, with meaning, or token by token too."""

    KEYWORD = "KEYWORD"
    BALANCED = "BALANCED"
    DEEP = "DEEP"


class Lane(StrEnum):
    """A part of recall that needs a model, and so can be unavailable."""

    MEANING = "MEANING"
    TOKENS = "TOKENS"
    RERANKER = "RERANKER"
    HYDE = "HYDE"


@dataclass(frozen=True, slots=True)
class RecallRequest:
    """A query with its filter and options."""

    query: str
    filter: MemoryFilter = field(default_factory=MemoryFilter)
    mode: RecallMode = RecallMode.BALANCED
    first: int = 10
    min_relevance: float | None = None
    hypothetical: str | None = None
    """HyDE's answer, whose embedding is added to the query's."""
    session: str | None = None
    """The session that it is asked in, which is not "our last conversation"."""

    def check(self, limits: Limits) -> None:
        if len(self.query) > MAX_QUERY_LENGTH:
            raise LimitExceeded(
                f"query: at most {MAX_QUERY_LENGTH} characters, got {len(self.query)}"
            )
        if not self.query.strip():
            raise BadInput("query: cannot be blank")
        limits.check_page(self.first)
        check_fraction("minRelevance", self.min_relevance)


@dataclass(slots=True)
class Hit:
    """A memory that a recall found, with the signals that add up to its score."""

    memory: Memory
    excerpt: str
    relevance: float
    signals: dict[str, float]
    superseded_by: Memory | None = None
    """The later memory that replaced what this one says on the query's subject."""
    outdated_claims: list[Claim] = field(default_factory=list)
    """Of its statements, those that a later text replaced without ending their relations."""

    @property
    def score(self) -> float:
        return sum(self.signals.values())


@dataclass(slots=True)
class RecallReport:
    """The timings and counts of one recall, and what it had to do without."""

    timings: dict[str, float] = field(default_factory=dict)
    """Milliseconds by step."""
    passages: int = 0
    word_matches: int = 0
    embedded: int = 0
    candidates: int = 0
    unavailable: dict[str, str] = field(default_factory=dict)
    """The reason, by lane."""


class Stopwatch:
    """Adds the time of each step to a report."""

    def __init__(self, report: RecallReport) -> None:
        self._timings = report.timings
        self._last = time.perf_counter()

    def lap(self, step: str) -> None:
        before, self._last = self._last, time.perf_counter()
        self._timings[step] = self._timings.get(step, 0) + 1000 * (self._last - before)


@dataclass(slots=True)
class Recalled:
    """A recall's hits, best first, and its report."""

    hits: list[Hit]
    report: RecallReport
    trace_id: str | None = None

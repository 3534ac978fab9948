"""Chooses the memories of one recall that are compared for updates."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from engine.language.authors import Author
from engine.language.terms import Analyzer
from engine.recall.ranking.shortlist import Shortlist
from engine.recall.updates.question import Question
from engine.recall.updates.reading import Reading
from engine.recall.updates.similar import Similar
from engine.records import Memory, MemoryKind

MAX_HITS, MAX_MODEL_HITS = 8, 12
# Rules compare words, and so find nothing in a long text with less of the query's.
MIN_COVERAGE = 0.2
STATING_KINDS = (MemoryKind.MESSAGE, MemoryKind.FACT)


@dataclass(frozen=True, slots=True)
class Readings:
    """Hits come best first. The others can replace them, but did not rank."""

    hits: list[Reading] = field(default_factory=list)
    others: list[Reading] = field(default_factory=list)
    model_hits: list[Reading] = field(default_factory=list)
    """The model also reads long texts that are in other words than the query."""
    model_others: list[Reading] = field(default_factory=list)


def can_state(memory: Memory) -> bool:
    return memory.kind in STATING_KINDS and memory.author is not Author.ASSISTANT


def read_all(
    question: Question,
    found: Shortlist | None,
    analyzer: Analyzer,
    ranked: Sequence[Memory],
    similar: Similar,
    others: Sequence[Memory],
) -> Readings:
    """`others` are the memories that `similar` names."""
    if found is None:
        return Readings()
    term_weights = found.term_weights(analyzer)
    coverage = dict(zip(found.candidate_ids, found.features["words.coverage"], strict=True))
    parts = {t: term_weights.get(t, 0) * (1 + (t == question.head)) for t in question.terms}
    weights = {term: part / (sum(parts.values()) or 1) for term, part in parts.items()}
    read = {
        m.id: Reading(m, analyzer, weights, question) for m in (*ranked, *others) if can_state(m)
    }

    def for_rules(readings: Iterable[Reading]) -> list[Reading]:
        return [r for r in readings if r.is_short or coverage.get(r.memory.id, 0) >= MIN_COVERAGE]

    all_hits = [read[m.id] for m in ranked if m.id in read]
    hits = for_rules(all_hits)[:MAX_HITS]
    model_hits = [r for rank, r in enumerate(all_hits) if rank < MAX_MODEL_HITS or r in hits]
    return Readings(
        hits,
        for_rules(read[each] for each in similar.ids if each in read and read[each] not in hits),
        model_hits,
        [read[m.id] for m in others if m.id in read and read[m.id] not in model_hits],
    )

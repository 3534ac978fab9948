"""Finds, in the index, the memories that might replace the best candidates."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from engine.models.embedder import Floats
from engine.recall.index.analysis import TextStat
from engine.recall.index.columns import NONE
from engine.recall.index.postings import Rows
from engine.recall.ranking.corpus import Corpus
from engine.recall.ranking.meaning import QueryVectors

ANCHORS = 4
MAX_SIMILAR, MAX_RELATED = 6, 12
# Beside the candidates, this many of the latest passages with a word of change are compared.
MAX_CHANGES = 1000
MIN_AFFINITY = 0.4
_CHANGE_BONUS, _NEXT_BONUS, _RANK_PENALTY = 0.15, 0.25, 0.05


@dataclass(frozen=True, slots=True)
class Similar:
    """Memories like the best candidates, and the vectors to compare any of them by."""

    ids: list[str] = field(default_factory=list)
    related: list[str] = field(default_factory=list)
    """Near both the query and a candidate, if only a little: one clause may be on the subject."""
    vectors: dict[str, Floats] = field(default_factory=dict)
    """Of unit length, or zeros for a memory that has none."""
    next_by_author: dict[str, str] = field(default_factory=dict)
    background: float = 0
    query: Floats | None = None
    _query_cosines: dict[str, float] = field(default_factory=dict)

    @property
    def to_read(self) -> list[str]:
        return list(dict.fromkeys([*self.ids, *self.related]))

    def features(self, earlier: str, later: str, best_cosine: float) -> dict[str, float]:
        """Empty unless the query and both memories have vectors."""
        first, second = self.vectors.get(earlier), self.vectors.get(later)
        if self.query is None or first is None or second is None or not first @ second:
            return {}
        return {
            "cosine": self.cosine(earlier, later),
            "earlier_cosine_behind": best_cosine - self.query_cosine(earlier),
            "later_cosine": self.query_cosine(later),
            "cosine_lost": max(self.query_cosine(earlier) - self.query_cosine(later), 0),
        }

    def cosine(self, first: str, second: str) -> float:
        return self._rescaled(self.vectors.get(first), self.vectors.get(second))

    def query_cosine(self, memory_id: str) -> float:
        if memory_id not in self._query_cosines:
            self._query_cosines[memory_id] = self._rescaled(self.vectors.get(memory_id), self.query)
        return self._query_cosines[memory_id]

    def _rescaled(self, first: Floats | None, second: Floats | None) -> float:
        if first is None or second is None or len(first) != len(second):
            return 0
        return max((float(first @ second) - self.background) / (1 - self.background), 0)


def find_similar(
    corpus: Corpus, ranked: Rows, meaning: QueryVectors | None, background: float
) -> Similar:
    """`ranked` holds the candidates' rows, best first. A filter does not hide a replacement."""
    columns = corpus.columns
    ranked = ranked[~columns.by_assistant.take(ranked)]
    anchors = ranked[:ANCHORS]
    following = np.array([_next_by_author(corpus, row) for row in anchors.tolist()], np.int32)
    rows = np.concatenate([ranked, following, _latest_changes(corpus)])
    rows = np.unique(rows[rows != NONE])
    vectors, ids = corpus.vectors(rows), corpus.memory_ids(rows)
    at = rows.searchsorted(anchors)

    cosines = (vectors[at] @ vectors.T - background) / (1 - background)
    affinity = cosines + _CHANGE_BONUS * (columns.text_stats[rows, TextStat.CHANGE] > 0)
    affinity += _NEXT_BONUS * (following[:, None] == rows)
    follows = columns.occurred.take(anchors)[:, None] <= columns.occurred.take(rows)
    affinity *= follows
    best = affinity.max(axis=0, initial=0)
    best[at] = 0
    chosen = [n for n in np.argsort(-best)[:MAX_SIMILAR].tolist() if best[n] >= MIN_AFFINITY]
    related: list[int] = []
    if meaning and vectors.shape[1] == len(meaning.vectors[0]):
        to_anchors = np.where(anchors[:, None] != rows, cosines, -np.inf)
        related = _related(to_anchors, vectors @ meaning.vectors[0])
    return Similar(
        ids=[ids[n] for n in chosen],
        related=[ids[n] for n in related],
        # A candidate's own passage comes last, and so stands for its memory.
        vectors={
            ids[n]: vectors[n] for n in [*chosen, *related, *rows.searchsorted(ranked).tolist()]
        },
        next_by_author={
            ids[n]: ids[rows.searchsorted(row)]
            for n, row in zip(at.tolist(), following.tolist(), strict=True)
            if row != NONE
        },
        background=background,
        query=meaning.vectors[0] if meaning else None,
    )


def _latest_changes(corpus: Corpus) -> Rows:
    """A large scope has enough of them near its end."""
    start, occurred = max(corpus.size - 50 * MAX_CHANGES, 0), corpus.columns.occurred
    rows = corpus.latest(np.flatnonzero(_are_changes(corpus, np.s_[start:])) + start, MAX_CHANGES)
    if len(rows) < MAX_CHANGES:
        before = np.flatnonzero(_are_changes(corpus, np.s_[:start]))
    else:
        # An import can add older memories last, and so does a load if their segment is gone.
        before = np.flatnonzero(occurred[:start] > occurred.take(rows).min())
        before = before[_are_changes(corpus, before)]
    return corpus.latest(np.concatenate([before, np.sort(rows)]), MAX_CHANGES)


def _are_changes(corpus: Corpus, rows: Rows | slice) -> NDArray[np.bool_]:
    """With the rows that a filter hides."""
    columns = corpus.columns
    wanted: NDArray[np.bool_] = columns.text_stats[rows, TextStat.CHANGE] > 0
    return (wanted | ~corpus.allowed[rows]) & corpus.existing[rows] & ~columns.by_assistant[rows]


def _related(to_anchors: Floats, to_query: Floats) -> list[int]:
    by_rank = to_anchors - _RANK_PENALTY * np.arange(len(to_anchors))[:, None]
    nearness = by_rank.max(axis=0, initial=-np.inf) + to_query
    return [n for n in np.argsort(-nearness)[:MAX_RELATED].tolist() if nearness[n] > 0]


def _next_by_author(corpus: Corpus, row: int) -> int:
    columns = corpus.columns
    for following in (after := int(columns.next[row]), int(columns.next[after])):
        if corpus.existing[following] and columns.speaker[following] == columns.speaker[row]:
            return following
    return NONE

"""The first pass: a rough score for every row, then all the features of the best few."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.language.terms import Analyzer
from engine.models.embedder import Floats
from engine.recall.index.analysis import TextStat
from engine.recall.index.columns import NONE
from engine.recall.index.postings import Rows
from engine.recall.ranking.corpus import Corpus
from engine.recall.ranking.cues import date_features, form_features, speaker_features
from engine.recall.ranking.lexical import NEAR_RADIUS, WIDE_RADIUS, Features, LexicalScorer
from engine.recall.ranking.meaning import SELF_SUPPORT, MeaningScorer, QueryVectors
from engine.recall.ranking.query import ParsedQuery
from engine.recall.ranking.relevance import relevance_features
from engine.recall.ranking.roles import exchange_features, role_features, split_by_company
from engine.recall.ranking.sessions import session_features

SHORTLIST_SIZE = 200
# The shortlist is drawn from this many top-scoring rows, and their neighbours.
SEEDS = 500
_SAMPLE_STEP = 31

# Weights of the rough score, which only has to get the right rows onto the shortlist.
_ROUGH = {
    "speaker.named": 2.0,
    "speaker.first_of_several": 0.8,
    "date.within": 3.5,
    "date.soon_after": 2.5,
    "date.mentioned": 1.5,
    "author.assistant_asked": 0.0,
    "author.assistant": -1.0,
    "author.assistant_not_asked": -2.0,
    "author.shared_document": -12.0,
    "preference.stated": 1.5,
    "preference.instruction": 2.0,
}
_ROUGH_WORDS, _ROUGH_LENGTH = 3.0, 0.5
# In a language that the model does not know, and in one that it does.
_ROUGH_MEANING = 0.15, 0.6
_ROUGH_NEIGHBOURS = np.array([0.15, 0.3, 0, 0.3, 0.15], np.float32)


class Passage(NamedTuple):
    """Locates a passage: its memory, the digest of that text, and its number and span in it."""

    memory_id: str
    digest: int
    number: int
    start: int
    end: int


@dataclass
class Shortlist:
    """The candidates and their features, copied since the index may change during an `await`."""

    ids: list[str]
    locations: NDArray[np.int64]
    """For each of `ids`: its digest, and the number and span of a passage."""
    windows: Rows
    """For each candidate, positions in `ids`: its own in the middle, its neighbours' around it."""
    rows: Rows
    """Each candidate's row in the corpus, while that is valid."""
    features: Features
    word_weights: dict[str, float]
    word_matches: int
    embedded: int
    familiarity: float | None
    """How well the model knows the language, from 0 to 1. None if meaning was not used."""

    @cached_property
    def candidate_ids(self) -> list[str]:
        return [self.ids[position] for position in self.windows[:, NEAR_RADIUS].tolist()]

    def term_weights(self, analyzer: Analyzer) -> dict[str, float]:
        """The weights of the query's words, by their stems under this analyzer."""
        return dict(zip(analyzer.terms(self.word_weights), self.word_weights.values(), strict=True))

    def passage(self, position: int) -> Passage:
        return Passage(self.ids[position], *self.locations[position].tolist())

    def candidate(self, number: int) -> Passage:
        return self.passage(self.windows[number, NEAR_RADIUS])


class FirstPass:
    """Scores every row of a corpus roughly.

    Without query vectors, only passages that have a query term are candidates.
    """

    def __init__(self, corpus: Corpus, query: ParsedQuery, vectors: QueryVectors | None) -> None:
        self._corpus, self._query = corpus, query
        cosines = corpus.start_cosines(vectors.vectors if vectors else [])
        self._lexical = lexical = LexicalScorer(corpus, query)
        self._cues = cues = speaker_features(corpus, query) | date_features(corpus, query)
        cues |= role_features(corpus, query.intent)
        eligible = self._matching = lexical.scores > 0
        self._own, self._direct = _ROUGH_WORDS * lexical.scores, np.zeros_like(lexical.scores)
        for name, values in cues.items():
            self._direct += np.float32(_ROUGH[name]) * values
        self._meaning = None
        if vectors is not None:
            self._meaning = meaning = MeaningScorer(corpus, query, vectors, cosines(), lexical)
            weight = np.float32(np.interp(meaning.familiarity, [0, 1], _ROUGH_MEANING))
            self._own += weight * meaning.z_scores
            eligible = eligible | meaning.embedded
        if query.asks_only_when or query.asks_last_session:
            eligible = eligible | corpus.allowed & (cues["date.within"] > 0)
        self._direct += self._own
        if corpus.columns.passage.max():
            eligible = eligible & _best_of_its_memory(self._own, eligible, corpus.columns.passage)
        self._eligible = eligible

    def best(self, count: int) -> Rows:
        """The best rows, at most one for each memory."""
        direct, eligible, seeds = self._direct, self._eligible, max(SEEDS, count)
        rows = np.flatnonzero(eligible & (direct >= _lower_bound(direct, eligible, seeds)))
        rows = _top_k(self._corpus, rows, direct.take(rows), seeds)
        rows = _distinct(self._corpus.around(rows, NEAR_RADIUS))
        return self.best_among(rows[eligible.take(rows)], count)

    def best_among(self, rows: Rows, count: int) -> Rows:
        columns, own, near = self._corpus.columns, self._own, self._corpus.around(rows, NEAR_RADIUS)
        # Not a matrix product, for which BLAS can report an invalid value though all are finite.
        support = (own.take(near).clip(0) * _ROUGH_NEIGHBOURS).sum(axis=1)
        standalone = columns.thread.take(rows) == NONE
        support[standalone] = SELF_SUPPORT * _ROUGH_NEIGHBOURS.sum() * own.take(rows[standalone])
        lengths = _ROUGH_LENGTH * np.log1p(columns.length.take(rows))
        return _top_k(self._corpus, rows, self._direct.take(rows) + support + lengths, count)

    def shortlist(self, rows: Rows) -> Shortlist:
        corpus, query, lexical, meaning = self._corpus, self._query, self._lexical, self._meaning
        # The latest come first, and so win a tie.
        rows = rows[corpus.values("sort_key", rows).argsort()[::-1]]
        columns, windows = corpus.columns, corpus.around(rows, WIDE_RADIUS)
        before, standalone = windows[:, WIDE_RADIUS - 1], columns.thread.take(rows) == NONE
        # A message answers the one before it if that is another speaker's question.
        answers = columns.text_stats[before, TextStat.ASKS].astype(np.bool_)
        answers &= columns.speaker.take(before) != columns.speaker.take(rows)
        features = lexical.features(windows, standalone, answers)
        features |= form_features(corpus, query.intent, rows, before, standalone, answers)
        features |= {name: values.take(rows) for name, values in self._cues.items()}
        features |= session_features(corpus, rows, self._direct.take(rows), query.intent)
        features |= exchange_features(corpus, windows, lexical.scores)
        if meaning:
            features |= meaning.features(windows, standalone, answers)
        features |= split_by_company(corpus, windows, features)
        features |= relevance_features(corpus, query, rows, features)

        near = windows[:, WIDE_RADIUS - NEAR_RADIUS : WIDE_RADIUS + NEAR_RADIUS + 1]
        used = _distinct(near)
        located = [corpus.values(column, used) for column in ("digest", "passage", "span")]
        return Shortlist(
            ids=corpus.memory_ids(used),
            locations=np.column_stack(located),
            windows=np.where(near == NONE, NONE, used.searchsorted(near)),
            rows=rows,
            features=features,
            word_weights=lexical.word_weights,
            word_matches=int(np.count_nonzero(self._matching)),
            embedded=int(np.count_nonzero(meaning.embedded)) if meaning else 0,
            familiarity=meaning.familiarity if meaning else None,
        )


def shortlist(
    corpus: Corpus, query: ParsedQuery, vectors: QueryVectors | None, size: int = SHORTLIST_SIZE
) -> Shortlist | None:
    if not corpus.count:
        return None
    first_pass = FirstPass(corpus, query, vectors)
    return first_pass.shortlist(rows) if len(rows := first_pass.best(size)) else None


def _lower_bound(scores: Floats, eligible: NDArray[np.bool_], count: int) -> float:
    """A score that at least `count` eligible rows reach, found in a sample of them."""
    sample = scores[::_SAMPLE_STEP][eligible[::_SAMPLE_STEP]]
    return float(np.partition(sample, -count)[-count]) if len(sample) > count else -np.inf


def _distinct(rows: Rows) -> Rows:
    """Sorted and without NONE. For rows this is several times faster than `np.unique`."""
    ordered = np.sort(rows, axis=None)
    return ordered[np.diff(ordered, prepend=NONE) > 0]


def _top_k(corpus: Corpus, rows: Rows, scores: NDArray[np.floating], count: int) -> Rows:
    """The `count` best rows. A tie for last place goes to the latest."""
    if len(rows) > count:
        cut = np.partition(scores, -count)[-count]
        above, tied = rows[scores > cut], np.sort(rows[scores == cut], kind="stable")
        rows = np.concatenate([above, corpus.latest(tied, count - len(above))])
    return rows


def _best_of_its_memory(
    scores: Floats, eligible: NDArray[np.bool_], numbers: NDArray[np.int32]
) -> NDArray[np.bool_]:
    is_later = numbers > 0
    shared = np.flatnonzero(is_later[:-1] | is_later[1:])
    shared_scores = np.where(eligible.take(shared), scores.take(shared), -np.inf)
    is_first = numbers.take(shared) == 0
    memories = is_first.cumsum() - 1
    top = np.flatnonzero(
        shared_scores == np.maximum.reduceat(shared_scores, np.flatnonzero(is_first))[memories]
    )
    best = np.ones(len(scores), np.bool_)
    best[shared] = False
    best[shared[top[np.diff(memories[top], prepend=-1) > 0]]] = True
    return best

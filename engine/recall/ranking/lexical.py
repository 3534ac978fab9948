"""Features from words: in a passage, in the messages around it, and in its session."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from engine.models.embedder import Floats
from engine.recall.index import keys
from engine.recall.index.columns import NONE
from engine.recall.index.postings import Rows
from engine.recall.ranking.corpus import Corpus
from engine.recall.ranking.question import Question

Features: TypeAlias = dict[str, NDArray[np.floating] | NDArray[np.bool_]]
"""A value for each candidate, under a name whose first part is the signal that it counts toward."""

MOST_TERMS = 32
SATURATION = 1.2
LENGTH_EFFECT = 0.5
# Where even the best match has less than this of a perfect score, it is not scaled up to 1.
WEAKEST_BEST = 0.1
NEAR = 2
REACH = 5


def rarity(holders: NDArray[np.integer], among: int) -> Floats:
    return np.log1p((among - holders + 0.5) / (holders + 0.5)).astype(np.float32)


def saturate(counts: Floats, relative_length: Floats) -> Floats:
    """BM25's factor for how often a term occurs."""
    damping = SATURATION * (1 - LENGTH_EFFECT + LENGTH_EFFECT * relative_length)
    return np.asarray(counts / (counts + damping), np.float32)


def over_best(scores: Floats, least: float) -> Floats:
    return scores / max(float(scores.max(initial=0)), least)


class Lexical:
    def __init__(self, corpus: Corpus, question: Question) -> None:
        self._corpus = corpus
        self._question = question
        terms = list(question.terms)
        found = [_tally(rows) for rows in corpus.find([keys.term(term) for term in terms])]
        weights = rarity(np.array([len(rows) for rows, _ in found]), corpus.count)
        weights *= np.array(list(question.terms.values()), np.float32)
        self.term_weights = dict(zip(terms, weights.tolist(), strict=True))
        # Of a very long query, the rarest terms that occur at all.
        order = sorted(range(len(terms)), key=lambda n: (not len(found[n][0]), -weights[n]))
        kept = order[:MOST_TERMS]
        self._terms = [terms[n] for n in kept]
        self._found = [found[n] for n in kept]
        self._weights = weights[kept]
        self._lengths = corpus.columns.length * corpus.allowed
        self._usual_length = max(float(self._lengths.sum()) / corpus.count, 1)
        scores = np.zeros(corpus.size, np.float32)
        for weight, (rows, counts) in zip(self._weights, self._found, strict=True):
            scores[rows] += weight * saturate(counts, self._lengths.take(rows) / self._usual_length)
        self._least = max(WEAKEST_BEST * float(self._weights.sum()), 1e-9)
        self.scores = over_best(scores, self._least)
        """BM25 of every row, the best being 1."""

    def coverage(self, rows: Rows) -> Floats:
        """The share of the query, by weight, that each row holds."""
        return self._share(self._counts(rows) > 0)

    def features(
        self, lines: Rows, alone: NDArray[np.bool_], answers: NDArray[np.bool_]
    ) -> Features:
        """`lines` has each candidate's row in the middle of its neighbours'."""
        rows, near = lines[:, REACH], slice(REACH - NEAR, REACH + NEAR + 1)
        counts, own = self._counts(lines), self.scores.take(lines)
        holds = counts[:, :, REACH] > 0
        nearby = counts[:, :, near].sum(axis=2)
        window = self._window(nearby, lines[:, near], alone)
        session, introduces = self._sessions(rows)
        phrases = np.zeros(len(rows), np.float32)
        for found in self._corpus.find(self._question.phrases[:MOST_TERMS]):
            phrases += _among(found, rows)
        best_share = max(float(self._share(holds).max()), 2 * WEAKEST_BEST)
        return {
            "words.match": own[:, REACH],
            "words.coverage": self._share(holds),
            "words.phrases": over_best(phrases, 1),
            "words.related": self._related(rows, holds),
            "words.first_mention": self._share(np.where(alone, holds, introduces)) / best_share,
            "context.window": window,
            "context.coverage": self._share(holds | (counts[:, :, REACH - 1] > 0) & answers),
            "context.wide_window": self._window(counts.sum(axis=2), lines, alone),
            "context.session": np.where(alone, window, session),
            "context.question": own[:, REACH - 1] * answers,
            "context.following": own[:, REACH + 1] + own[:, REACH + 2],
        }

    def _counts(self, rows: Rows) -> Floats:
        """How often each term (the first axis) occurs in each row."""
        counts = np.empty((len(self._found), *rows.shape), np.float32)
        everywhere = np.zeros(self._corpus.size, np.float32)
        for position, (holders, times) in enumerate(self._found):
            everywhere[holders] = times
            everywhere.take(rows, out=counts[position])
            everywhere[holders] = 0
        return counts

    def _share(self, holds: NDArray[np.bool_]) -> Floats:
        share: Floats = self._weights @ holds / max(float(self._weights.sum()), 1e-9)
        return share

    def _window(self, counts: Floats, lines: Rows, alone: NDArray[np.bool_]) -> Floats:
        """BM25 of some messages read as one text. A memory that stands alone is its own window."""
        usual = self._usual_length * np.where(alone, 1, lines.shape[1])
        lengths = (self._lengths.take(lines).sum(axis=1) / usual).astype(np.float32)
        return over_best(self._weights @ saturate(counts, lengths), self._least)

    def _sessions(self, rows: Rows) -> tuple[Floats, NDArray[np.bool_]]:
        """BM25 of each row's whole session, and which terms it is the first there to use."""
        columns, slots = self._corpus.columns, self._corpus.threads + 1
        lengths = np.bincount(columns.thread + 1, self._lengths, slots).astype(np.float32)
        sessions = max(int(np.count_nonzero(lengths[1:])), 1)
        lengths /= max(float(lengths[1:].sum()) / sessions, 1)
        scores = np.zeros(slots, np.float32)
        introduces = np.zeros((len(self._found), len(rows)), np.bool_)
        threads = columns.thread.take(rows) + 1
        least = WEAKEST_BEST * float(rarity(np.array(1), sessions))
        for position, (holders, times) in enumerate(self._found):
            theirs = columns.thread.take(holders) + 1
            counts = np.bincount(theirs, times, slots).astype(np.float32)
            counts[NONE + 1] = 0
            weight = rarity(np.array(np.count_nonzero(counts)), sessions)
            scores += (
                weight * self._question.terms[self._terms[position]] * saturate(counts, lengths)
            )
            earliest = np.full(slots, np.iinfo(np.int64).max)
            np.minimum.at(earliest, theirs, columns.occurred.take(holders))
            first = columns.occurred.take(rows) == earliest.take(threads)
            introduces[position] = first & _among(holders, rows)
        return over_best(scores, least).take(threads), introduces

    def _related(self, rows: Rows, holds: NDArray[np.bool_]) -> Floats:
        """The share of the query that a row lacks but has a word of the same root for."""
        roots = [keys.root(term) or 0 for term in self._terms]
        related = [_among(found, rows) for found in self._corpus.find(roots)]
        return self._share(np.array(related, np.bool_).reshape(holds.shape) & ~holds)


def _tally(rows: Rows) -> tuple[Rows, Floats]:
    """Sorted rows without their repeats, and how many times each came."""
    edges = np.ones(len(rows) + 1, np.bool_)
    np.not_equal(rows[1:], rows[:-1], out=edges[1:-1])
    starts = edges.nonzero()[0]
    return rows[starts[:-1]], (starts[1:] - starts[:-1]).astype(np.float32)


def _among(sorted_rows: Rows, rows: Rows) -> NDArray[np.bool_]:
    if not len(sorted_rows):
        return np.zeros(len(rows), np.bool_)
    found: NDArray[np.bool_] = sorted_rows.take(sorted_rows.searchsorted(rows), mode="clip") == rows
    return found

"""BM25 and other term features: of a passage, the messages around it, and its session."""

from functools import reduce
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from engine.models.embedder import Floats
from engine.recall.index import posting_keys
from engine.recall.index.columns import NEVER, NONE
from engine.recall.index.postings import NO_ROWS, Rows
from engine.recall.ranking.corpus import Corpus
from engine.recall.ranking.query import ParsedQuery, Term, keys_of

Features: TypeAlias = dict[str, NDArray[np.floating] | NDArray[np.bool_]]
"""A value for each candidate, by feature name. The part before the dot names the signal."""

MAX_TERMS = 32
BM25_K1 = 1.2
BM25_B = 0.5
# If the best match has less than this share of a perfect score, it is not scaled up to 1.
MIN_BEST_SCORE = 0.1
# How many messages on each side of a candidate are in its near and wide windows.
NEAR_RADIUS = 2
WIDE_RADIUS = 5


def idf(document_frequency: NDArray[np.integer], total: int) -> Floats:
    return np.log1p((total - document_frequency + 0.5) / (document_frequency + 0.5)).astype(
        np.float32
    )


def saturated_tf(counts: Floats, relative_length: Floats) -> Floats:
    """BM25's term-frequency factor."""
    damping = BM25_K1 * (1 - BM25_B + BM25_B * relative_length)
    return np.asarray(counts / (counts + damping), np.float32)


def max_normalize(scores: Floats, floor: float) -> Floats:
    return scores / max(float(scores.max(initial=0)), floor)


class LexicalScorer:
    """Scores every row of a corpus by BM25, and computes the candidates' term features."""

    def __init__(self, corpus: Corpus, query: ParsedQuery) -> None:
        self._corpus = corpus
        self._query = query
        terms = list(query.terms)
        found = [_count_repeats(rows) for rows in _find_terms(corpus, query)]
        weights = idf(np.array([len(rows) for rows, _ in found]), corpus.count)
        weights *= np.array(list(query.terms.values()), np.float32)
        by_term = dict(zip(terms, weights.tolist(), strict=True))
        self.word_weights = {word: by_term[term] for word, term in query.words.items()}
        # For a very long query, keep the rarest terms that occur in the corpus.
        order = sorted(range(len(terms)), key=lambda n: (not len(found[n][0]), -weights[n]))
        kept = order[:MAX_TERMS]
        self._terms = [terms[n] for n in kept]
        self._postings = [found[n] for n in kept]
        self._weights = weights[kept]
        self._lengths, self._thread_lengths = corpus.columns.length, corpus.thread_lengths()
        self._average_length = max(float(self._thread_lengths.sum()) / corpus.count, 1)
        scores = np.zeros(corpus.size, np.float32)
        for weight, (rows, counts) in zip(self._weights, self._postings, strict=True):
            tf = saturated_tf(counts, self._lengths.take(rows) / self._average_length)
            np.add.at(scores, rows, weight * tf)
        # Words that only say when are no match by themselves.
        unmatched = float(idf(np.array(0), corpus.count)) * query.asks_only_when
        self._total = max(float(self._weights.sum()) + 2 * unmatched, 1e-9)
        self._floor = MIN_BEST_SCORE * self._total + unmatched
        absent = weights[[not len(rows) for rows, _ in found]].sum() / max(weights.sum(), 1e-9)
        self._absent = 0 if query.asks_only_when else float(absent)
        self.scores = max_normalize(scores, self._floor)
        """BM25 of every row, scaled so that the best is 1."""
        titled = corpus.find([keys_of(term, posting_keys.title) for term in self._terms])
        self._titled = [np.unique(rows) for rows in titled] if any(map(len, titled)) else []

    def coverage(self, rows: Rows) -> Floats:
        """The weighted share of the query's terms that each row has."""
        return self._weighted_share(self._counts(rows) > 0)

    def title_matches(self) -> tuple[Rows, Floats]:
        """The rows whose document's names have some of the terms, and their weighted share."""
        rows = np.unique(np.concatenate(self._titled)) if self._titled else NO_ROWS
        return rows, self._title_share(rows)

    def _title_share(self, rows: Rows) -> Floats:
        if not self._titled:
            return np.zeros(len(rows), np.float32)
        return self._weighted_share(np.array([_is_in(each, rows) for each in self._titled]))

    def features(
        self, windows: Rows, standalone: NDArray[np.bool_], answers: NDArray[np.bool_]
    ) -> Features:
        """`windows` has each candidate's row in the middle, with its neighbours on either side."""
        rows, near = (
            windows[:, WIDE_RADIUS],
            slice(WIDE_RADIUS - NEAR_RADIUS, WIDE_RADIUS + NEAR_RADIUS + 1),
        )
        counts, own = self._counts(windows), self.scores.take(windows)
        has_term = counts[:, :, WIDE_RADIUS] > 0
        nearby = counts[:, :, near].sum(axis=2)
        window = self._window(nearby, windows[:, near], standalone)
        session, introduces = self._sessions(rows, has_term)
        phrases = np.zeros(len(rows), np.float32)
        occurring = filter(len, self._corpus.find(self._query.phrases))
        for found in sorted(occurring, key=len)[:MAX_TERMS]:
            phrases += _is_in(found, rows)
        best_share = max(float(self._weighted_share(has_term).max()), 2 * MIN_BEST_SCORE)
        return {
            "words.match": own[:, WIDE_RADIUS],
            "words.coverage": self._weighted_share(has_term),
            "words.phrases": max_normalize(phrases, 1) * (not self._query.asks_only_when),
            "words.title": self._title_share(rows),
            "words.absent": np.full(len(rows), self._absent),
            "words.related": self._related(rows, has_term),
            "words.first_mention": self._weighted_share(np.where(standalone, has_term, introduces))
            / best_share,
            "context.window": window,
            "context.coverage": self._weighted_share(
                has_term | (counts[:, :, WIDE_RADIUS - 1] > 0) & answers
            ),
            "context.wide_window": self._window(counts.sum(axis=2), windows, standalone),
            "context.session": np.where(standalone, window, session),
            "context.day": self._days(rows, standalone),
            "context.question": own[:, WIDE_RADIUS - 1] * answers,
            "context.following": own[:, WIDE_RADIUS + 1] + own[:, WIDE_RADIUS + 2],
        }

    def _counts(self, rows: Rows) -> Floats:
        """How often each term (the first axis) occurs in each row."""
        counts = np.zeros((len(self._postings), *rows.shape), np.float32)
        for into, (term_rows, frequencies) in zip(counts, self._postings, strict=True):
            if len(term_rows):
                at = term_rows.searchsorted(rows)
                into[:] = frequencies.take(at, mode="clip")
                into *= term_rows.take(at, mode="clip") == rows
        return counts

    def _weighted_share(self, has_term: NDArray[np.bool_]) -> Floats:
        share: Floats = self._weights @ has_term / self._total
        return share

    def _window(self, counts: Floats, windows: Rows, standalone: NDArray[np.bool_]) -> Floats:
        """BM25 of each window as one text. A standalone memory is its own window."""
        average = self._average_length * np.where(standalone, 1, windows.shape[1])
        lengths = (self._lengths.take(windows).sum(axis=1) / average).astype(np.float32)
        return max_normalize(self._weights @ saturated_tf(counts, lengths), self._floor)

    def _sessions(
        self, rows: Rows, has_term: NDArray[np.bool_]
    ) -> tuple[Floats, NDArray[np.bool_]]:
        """BM25 of each row's whole session, and the terms that the row is first to use in it."""
        columns, lengths = self._corpus.columns, self._thread_lengths
        sessions = max(int(np.count_nonzero(lengths[1:])), 1)
        average = max(float(lengths[1:].sum()) / sessions, 1)
        scores, counts = np.zeros((2, len(lengths)), np.float32)
        threads, occurred = columns.thread.take(rows) + 1, columns.occurred.take(rows)
        # A number for each of the rows' threads, and 0 for the others.
        numbers = np.zeros(len(lengths), np.int32)
        numbers[threads] = np.arange(1, len(rows) + 1)
        earliest = np.full((len(self._postings), len(rows) + 1), NEVER)
        for term, firsts, (term_rows, frequencies) in zip(
            self._terms, earliest, self._postings, strict=True
        ):
            term_threads = columns.thread.take(term_rows) + np.intp(1)
            np.add.at(counts, term_threads, frequencies)
            counts[NONE + 1] = 0
            having = np.flatnonzero(counts > 0)
            tf = saturated_tf(counts.take(having), lengths.take(having) / average)
            scores[having] += idf(np.array(len(having)), sessions) * self._query.terms[term] * tf
            counts[having] = 0
            own = numbers.take(term_threads)
            near = np.flatnonzero(own > 0)
            np.minimum.at(firsts, own.take(near), columns.occurred.take(term_rows.take(near)))
        floor = max(MIN_BEST_SCORE, self._query.asks_only_when) * float(idf(np.array(1), sessions))
        introduces = has_term & (earliest[:, numbers.take(threads)] == occurred)
        return max_normalize(scores, floor).take(threads), introduces

    def _days(self, rows: Rows, standalone: NDArray[np.bool_]) -> Floats:
        """The best match among the standalone candidates of the same day.

        A calendar entry, a note and a photo's caption often tell of one event.
        """
        own = self.scores.take(rows) * standalone
        days = np.unique(self._corpus.columns.day.take(rows), return_inverse=True)[1]
        best = np.zeros(len(rows), np.float32)
        np.maximum.at(best, days, own)
        return best.take(days) * standalone

    def _related(self, rows: Rows, has_term: NDArray[np.bool_]) -> Floats:
        """The share of the query's terms that a row matches only by root."""
        roots = [keys_of(term, posting_keys.root) for term in self._terms]
        related = [_is_in(found, rows) for found in self._corpus.find(roots)]
        return self._weighted_share(np.array(related, np.bool_).reshape(has_term.shape) & ~has_term)


def _find_terms(corpus: Corpus, query: ParsedQuery) -> list[Rows]:
    keys = [keys_of(term, posting_keys.term) for term in query.terms]
    alone = dict(zip(query.terms, corpus.find(keys), strict=True))
    together: dict[Term, Rows] = {}
    for parts in filter(None, query.parts):
        common = reduce(np.intersect1d, [alone[part] for part in parts])
        together |= {part: np.union1d(together.get(part, common), common) for part in parts}
    return list((alone | together).values())


def _count_repeats(rows: Rows) -> tuple[Rows, Floats]:
    """The distinct values of sorted rows, and the count of each."""
    edges = np.ones(len(rows) + 1, np.bool_)
    np.not_equal(rows[1:], rows[:-1], out=edges[1:-1])
    starts = edges.nonzero()[0]
    return rows[starts[:-1]], (starts[1:] - starts[:-1]).astype(np.float32)


def _is_in(sorted_rows: Rows, rows: Rows) -> NDArray[np.bool_]:
    if not len(sorted_rows):
        return np.zeros(len(rows), np.bool_)
    found: NDArray[np.bool_] = sorted_rows.take(sorted_rows.searchsorted(rows), mode="clip") == rows
    return found

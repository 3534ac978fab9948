"""Training data for the ranker: each question's candidates as arrays, to fit and score on."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from benchmarks.recall.regression import Array, fit_softmax
from benchmarks.support.conversations import Conversation, table_row
from engine.recall.ranking.shortlist import SHORTLIST_SIZE, Shortlist

Mask = NDArray[np.bool_]

# What people expect, whatever these data say: that a passage with their words beats its
# neighbours, that an answer is found by its question, and that a count draws on every session.
MIN_WEIGHTS = {
    "words.match": 0.5,
    "words.coverage": 0.5,
    "meaning.match": 0.1,
    "context.following": -1,
    "context.following_with_assistant": -1,
    "context.question_with_assistant": 0.5,
    "session.leads_of_several": 0.8,
    "form.length": 0,
}
NEVER_NEGATIVE = (
    *("words", "meaning", "tokens", "speaker"),
    *("date", "context", "session", "preference"),
)
# A small data set counts for more than its size, but less than a large one.
EVENNESS = 0.3


@dataclass(frozen=True)
class Example:
    """One question's shortlist, and the keys of the messages that answer it, if any do."""

    conversation: Conversation
    evidence: frozenset[str]
    found: Shortlist | None


class RankingDataset:
    """Examples as padded arrays of (question, candidate), with fitting and cross-validation."""

    def __init__(self, examples: Sequence[Example]) -> None:
        shape = len(examples), SHORTLIST_SIZE
        self.features: dict[str, Array] = {}
        self.present = np.zeros(shape, np.bool_)
        self.shares = np.zeros(shape, np.float32)
        for at, example in enumerate(examples):
            keys = example.found.candidate_ids if example.found else []
            self.present[at, : len(keys)] = True
            self.shares[at, : len(keys)] = [key in example.evidence for key in keys]
            self.shares[at] /= len(example.evidence) or 1
            for name, values in example.found.features.items() if example.found else ():
                if name not in self.features:
                    self.features[name] = np.zeros(shape, np.float32)
                self.features[name][at, : len(keys)] = values
        self.answerable = np.array([bool(example.evidence) for example in examples])
        self.halves = np.array([example.conversation.half for example in examples])
        self.mixed = np.array([example.conversation.mixed for example in examples])
        self.data_sets = np.array([example.conversation.data_set for example in examples])
        sizes = Counter(self.data_sets[self.answerable])
        largest = max(sizes.values())
        self.emphasis = np.array([(largest / sizes[name]) ** EVENNESS for name in self.data_sets])

    def fit(self, names: Sequence[str], chosen: Mask) -> dict[str, float]:
        chosen = chosen & self.answerable
        targets = (self.shares * self.emphasis[:, None].astype(np.float32))[chosen]
        features = np.stack([self.features[name][chosen] for name in names], axis=-1)
        weights = fit_softmax(features, self.present[chosen], targets, _lower_bounds(names))
        return dict(zip(names, weights.tolist(), strict=True))

    def scores(self, weights: Mapping[str, float]) -> Array:
        total = sum(w * self.features[name] for name, w in weights.items() if name in self.features)
        return np.where(self.present, total, -np.inf)

    def held_out_scores(self, names: Sequence[str]) -> Array:
        """Each half of the conversations is scored by weights fitted on the other."""
        first, second = (self.scores(self.fit(names, self.halves != half)) for half in (0, 1))
        return np.where(self.halves[:, None] == 0, first, second)

    def report(self, label: str, scores: Array, *, mixed: bool = False) -> str:
        order = np.argsort(-scores, axis=1, kind="stable")[:, :10]
        chosen = self.answerable & (self.mixed == mixed)
        found = np.take_along_axis(self.shares, order, axis=1).sum(axis=1)
        return table_row(label, zip(self.data_sets[chosen], found[chosen], strict=True))


def _lower_bounds(names: Sequence[str]) -> Array:
    return np.array(
        [MIN_WEIGHTS.get(name, 0 if name.startswith(NEVER_NEGATIVE) else -np.inf) for name in names]
    )

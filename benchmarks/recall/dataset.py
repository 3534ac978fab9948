"""Training data for the ranker: each question's candidates as arrays, to fit and score on."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from benchmarks.recall.regression import Array, fit_softmax
from benchmarks.support.conversations import Conversation, table_row
from engine.recall.ranking.shortlist import SHORTLIST_SIZE, Shortlist

# People expect a passage that has their words to beat its neighbours, whatever these data say.
MIN_WEIGHTS = {"words.match": 0.5, "words.coverage": 0.5, "meaning.match": 0.1}
MIN_WEIGHTS["context.following"] = -1
NEVER_NEGATIVE = ("words", "meaning", "tokens", "speaker", "date", "context")


@dataclass(frozen=True)
class Example:
    """One question's shortlist, and the keys of the messages that answer it."""

    conversation: Conversation
    evidence: frozenset[str]
    found: Shortlist | None

    @property
    def keys(self) -> list[str]:
        count = len(self.found.windows) if self.found else 0
        return [self.found.candidate(number).memory_id for number in range(count)]


class RankingDataset:
    """Examples as padded arrays of (question, candidate), with fitting and cross-validation."""

    def __init__(self, examples: Sequence[Example]) -> None:
        shape = len(examples), SHORTLIST_SIZE
        self.features: dict[str, Array] = {}
        self.present = np.zeros(shape, np.bool_)
        self.shares = np.zeros(shape, np.float32)
        for at, example in enumerate(examples):
            keys = example.keys
            self.present[at, : len(keys)] = True
            self.shares[at, : len(keys)] = [key in example.evidence for key in keys]
            self.shares[at] /= len(example.evidence)
            for name, values in example.found.features.items() if example.found else ():
                if name not in self.features:
                    self.features[name] = np.zeros(shape, np.float32)
                self.features[name][at, : len(keys)] = values
        self.conversations = np.array([example.conversation.name for example in examples])
        self.mixed = np.array([example.conversation.mixed for example in examples])
        self.data_sets = [example.conversation.data_set for example in examples]
        # A small data set counts for more than its size, but less than a large one.
        sizes = Counter(self.data_sets)
        emphasis = [(max(sizes.values()) / sizes[name]) ** 0.5 for name in self.data_sets]
        self._targets = self.shares * np.array(emphasis, np.float32)[:, None]

    def fit(self, names: Sequence[str]) -> dict[str, float]:
        weights = fit_softmax(self._stack(names), self.present, self._targets, _lower_bounds(names))
        return dict(zip(names, weights.tolist(), strict=True))

    def held_out_scores(self, names: Sequence[str]) -> Array:
        """Each conversation is scored by weights fitted on the others."""
        features, lower_bounds = self._stack(names), _lower_bounds(names)
        start = np.array(list(self.fit(names).values()))
        scores = np.zeros(self.present.shape)
        for name in set(self.conversations):
            rest = self.conversations != name
            weights = fit_softmax(
                features[rest], self.present[rest], self._targets[rest], lower_bounds, start
            )
            scores[~rest] = features[~rest] @ weights
        return np.where(self.present, scores, -np.inf)

    def report(self, label: str, scores: Array, *, mixed: bool = False) -> str:
        shares = np.take_along_axis(self.shares, np.argsort(-scores, axis=1, kind="stable"), axis=1)
        chosen = self.mixed == mixed
        sets = np.array(self.data_sets)[chosen]
        at_10, at_3 = (zip(sets, shares[chosen, :k].sum(axis=1), strict=True) for k in (10, 3))
        return f"{table_row(label, at_10)}   @3: {table_row('', at_3).strip()}"

    def _stack(self, names: Sequence[str]) -> Array:
        return np.stack([self.features[name] for name in names], axis=-1)


def _lower_bounds(names: Sequence[str]) -> Array:
    return np.array(
        [MIN_WEIGHTS.get(name, 0 if name.startswith(NEVER_NEGATIVE) else -np.inf) for name in names]
    )

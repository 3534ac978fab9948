"""Turns features into scores, by the weights that `python -m benchmarks.recall.fit` writes."""

import json
from collections.abc import Mapping
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from engine.recall.ranking.lexical import Features

BIAS = "bias"

FITTED: dict[str, dict[str, float]] = json.loads(
    files(__package__).joinpath("weights.json").read_text(encoding="utf-8")
)

BY_ASSISTANT = "author.assistant"
FIXED = {BY_ASSISTANT: -2.0}
"""Weights that are not fitted, as the conversations that the others come from have no assistant."""


class Scores:
    """Each candidate's weighted sum of features, and its breakdown into signals."""

    def __init__(self, features: Features, weights: Mapping[str, float]) -> None:
        self._names = [name for name in weights if name in features]
        factors = np.array([weights[name] for name in self._names])
        self._parts = np.array([features[name] for name in self._names]).T * factors
        self.totals: NDArray[np.float64] = self._parts.sum(axis=1)

    def best_first(self) -> NDArray[np.intp]:
        return np.argsort(-self.totals, kind="stable")

    def signals(self, candidate: int) -> dict[str, float]:
        signals: dict[str, float] = {}
        for name, part in zip(self._names, self._parts[candidate].tolist(), strict=True):
            signal = name.partition(".")[0]
            signals[signal] = signals.get(signal, 0) + part
        return signals


def relevance(features: Features) -> NDArray[np.float64]:
    """A probability that ignores the other candidates, so it can be compared across queries."""
    weights = FITTED["relevance" if "meaning.cosine" in features else "keyword_relevance"]
    odds: NDArray[np.float64] = np.exp(Scores(features, weights).totals + weights[BIAS])
    return odds / (1 + odds)

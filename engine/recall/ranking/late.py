"""DEEP's second pass: each word of the query looks for its own best match in a passage."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from engine.embedding import Embedder, Embedding, Floats
from engine.embedding.embedder import unit
from engine.recall import stored_vectors
from engine.recall.index.columns import NONE
from engine.recall.ranking.lexical import NEAR, Features
from engine.recall.ranking.question import WORD, Question
from engine.recall.ranking.shortlist import Shortlist
from engine.records import Document
from engine.text import Analyzer, words

CANDIDATES = 100
MOST_TOKENS = 48


def narrow(found: Shortlist, best: NDArray[np.intp]) -> Shortlist:
    return replace(
        found,
        lines=found.lines[best],
        answers=found.answers[best],
        alone=found.alone[best],
        features={name: values[best] for name, values in found.features.items()},
    )


def positions(found: Shortlist) -> list[int]:
    """The candidates and their neighbours, as positions in the shortlist's `ids`."""
    used: list[int] = np.unique(found.lines[found.lines != NONE]).tolist()
    return used


def token_weights(
    found: Shortlist, question: Question, query: Embedding, embedder: Embedder, analyzer: Analyzer
) -> Floats:
    """A token counts as much as the word that it is part of is rare."""
    by_id: dict[int, float] = {}
    for word in set(WORD.findall(question.as_spoken)):
        terms = analyzer.terms(words(word))
        if weight := max((found.term_weights.get(term, 0) for term in terms), default=0):
            for token_id in embedder.token_ids(word):
                by_id[token_id] = max(weight, by_id.get(token_id, 0))
    return np.array([by_id.get(token_id, 0) for token_id in query.token_ids], np.float32)


def late_features(
    found: Shortlist, query: Embedding, weights: Floats, stored: Mapping[str, Document]
) -> Features:
    heaviest = np.argsort(-weights)[: min(MOST_TOKENS, int(np.count_nonzero(weights)))]
    packed = {at: tokens for at in positions(found) if (tokens := _tokens(found, at, stored))}
    known = np.isin(found.lines[:, NEAR], list(packed))
    if query.tokens is None or not len(heaviest) or not known.any():
        return {}
    shares = weights[heaviest] / weights[heaviest].sum()
    counts = [stored_vectors.token_count(each, len(query.vector)) for each in packed.values()]
    cosines = stored_vectors.token_cosines(b"".join(packed.values()), unit(query.tokens[heaviest]))
    best = np.zeros((len(found.ids) + 1, len(heaviest)), np.float32)
    best[list(packed)] = np.maximum.reduceat(cosines, np.cumsum([0, *counts[:-1]]))
    around = best[found.lines]
    own = around[:, NEAR] @ shares
    window = around.max(axis=1) @ shares
    # What stands alone gets the lift that a message typically has from its neighbours.
    if (said := known & ~found.alone).any():
        window[found.alone] += np.quantile((window - own)[said], 0.25)
    features = {
        "tokens.match": own,
        "tokens.window": window,
        "tokens.exchange": around[:, NEAR - 1 : NEAR + 1].max(axis=1) @ shares,
    }
    cosine = found.features["meaning.cosine"].astype(np.float32)
    return {name: _centred(values, known, cosine) for name, values in features.items()}


def _tokens(found: Shortlist, position: int, stored: Mapping[str, Document]) -> bytes:
    passage = found.passage(position)
    document = stored.get(passage.memory_id)
    if document and document["digest"] == passage.digest and document["tokens"]:
        return bytes(document["tokens"][passage.number])
    return b""


def _centred(values: Floats, known: NDArray[np.bool_], cosine: Floats) -> Floats:
    """A passage with no token vectors gets what its whole vector predicts."""
    centred: Floats = values - values[known].mean()
    offsets = cosine - cosine[known].mean()
    slope = offsets[known] @ centred[known] / (offsets[known] @ offsets[known] + 0.01)
    return np.where(known, centred, max(slope, 0) * offsets)

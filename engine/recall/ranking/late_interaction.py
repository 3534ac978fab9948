"""DEEP's second pass, late interaction: each query token takes its best match in a passage."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from engine.language.folding import words
from engine.language.terms import Analyzer
from engine.models.embedder import Embedder, Embedding, Floats, unit
from engine.recall import stored_vectors
from engine.recall.ranking.lexical import NEAR_RADIUS, Features
from engine.recall.ranking.query import ParsedQuery
from engine.recall.ranking.shortlist import Shortlist
from engine.recall.ranking.speakers import WORD
from engine.records import Document

MAX_TOKENS = 64
# How much a match counts in each of the two messages before a passage, in it, and after it.
_POSITION_WEIGHTS = np.array([0.8, 0.9, 1, 0.85, 0.75], np.float32)[:, None]
# Stops standardising from exaggerating the differences between near-equal candidates.
_MIN_DEVIATION = 0.04


def token_weights(
    found: Shortlist,
    query: ParsedQuery,
    embedding: Embedding,
    embedder: Embedder,
    analyzer: Analyzer,
) -> Floats:
    """Each query token gets the IDF weight of the word that it is part of."""
    by_id: dict[int, float] = {}
    term_weights = found.term_weights(analyzer)
    for run in set(WORD.findall(query.variants[0])):
        parts = words(run)
        for part, term in zip(parts, analyzer.terms(parts), strict=True):
            if weight := term_weights.get(term):
                # In a script without spaces a run is a whole clause, and its parts stand for words.
                for token_id in embedder.token_ids(part if len(parts) > 1 else run):
                    by_id[token_id] = max(weight, by_id.get(token_id, 0))
    return np.array([by_id.get(token_id, 0) for token_id in embedding.token_ids], np.float32)


def late_features(
    found: Shortlist, embedding: Embedding, weights: Floats, stored: Mapping[str, Document]
) -> Features:
    by_bits = _tokens(found, stored)
    positions = [position for packed in by_bits.values() for position in packed]
    known = np.isin(found.windows[:, NEAR_RADIUS], positions)
    if embedding.tokens is None or not weights.any() or not known.any():
        return {}
    heaviest = np.argsort(-weights, kind="stable")[:MAX_TOKENS]
    shares = weights[heaviest] / weights[heaviest].sum()
    best = np.zeros((len(found.ids) + 1, len(heaviest)), np.float32)
    for bits, packed in by_bits.items():
        best[list(packed)] = stored_vectors.best_cosines(
            list(packed.values()), unit(embedding.tokens[heaviest, :bits])
        )
    window = (best[found.windows] * _POSITION_WEIGHTS).max(axis=1)
    features = {
        "tokens.window": window @ shares,
        "tokens.window_unweighted": window.mean(axis=1),
        "tokens.own": best[found.windows[:, NEAR_RADIUS]].mean(axis=1),
    }
    cosine = found.features["meaning.cosine"].astype(np.float32)
    return {name: _standardise(values, known, cosine) for name, values in features.items()}


def _tokens(found: Shortlist, stored: Mapping[str, Document]) -> dict[int | None, dict[int, bytes]]:
    """Passages' token vectors, by their bits (None if they have all) and then by position."""
    by_bits: dict[int | None, dict[int, bytes]] = defaultdict(dict)
    for position in range(len(found.ids)):
        passage = found.passage(position)
        document = stored.get(passage.memory_id)
        if not (document and document["digest"] == passage.digest and document["tokens"]):
            continue
        if tokens := document["tokens"][passage.number]:
            by_bits[document.get("token_bits")][position] = tokens
    return by_bits


def _standardise(values: Floats, known: NDArray[np.bool_], cosine: Floats) -> Floats:
    """Z-scores. For a passage with no token vectors, a linear estimate from its cosine."""
    centred: Floats = (values - values[known].mean()) / max(values[known].std(), _MIN_DEVIATION)
    offsets = cosine - cosine[known].mean()
    slope = offsets[known] @ centred[known] / (offsets[known] @ offsets[known] + 0.01)
    return np.where(known, centred, max(slope, 0) * offsets)

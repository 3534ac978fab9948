"""Moves a question's vector toward those of the statements that answer it."""

from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from engine.models.embedder import Floats

MATRICES = Path(__file__).with_name("query_adapter.safetensors")
"""By an embedder's identity, as `benchmarks.recall.fit_query_adapter` writes them."""


def adapted(identity: str, vector: Floats) -> Floats:
    """Unchanged for a model that has no adapter.

    It comes out a little longer than 1, which keeps its products with answers on a cosine's scale.
    """
    matrix = _matrices().get(identity)
    return vector if matrix is None else shifted(vector, matrix)


def shifted(vectors: Floats, matrix: Floats) -> Floats:
    """The matrix's last row is a bias."""
    moved: Floats = vectors + vectors @ matrix[:-1] + matrix[-1]
    return moved


@cache
def _matrices() -> dict[str, Floats]:
    return {name: matrix.astype(np.float32) for name, matrix in load_file(MATRICES).items()}

"""Adds Reverie's low-rank adapter to the weights of its base model."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from engine.models.embedder import Floats
from engine.models.updates.layout import DISTANCES

GRAPH = Path(__file__).with_name("graph.onnx")
FACTORS = Path(__file__).with_name("adapter.safetensors")
WIDTH, HEADS, LAYERS, EPSILON = 384, 6, 12, 1e-7
WORDS = "deberta.embeddings.word_embeddings.weight"
# Seven bits: with eight, sums overflow on a CPU without VNNI.
LARGEST = 63
_ROWS_AT_ONCE = 512

Base = Callable[[str], Floats]
"""Reads a tensor of the base model by its name."""


def adapted_weights(base: Base) -> dict[str, NDArray[Any]]:
    """The matrices that the graph asks for."""
    weights: dict[str, NDArray[Any]] = {}
    with safe_open(FACTORS, "numpy") as file:
        for layer, parts in file.metadata().items():
            up, down = (
                file.get_tensor(f"{layer}.{factor}") * file.get_tensor(f"{layer}.{factor}_scale")
                for factor in ("up", "down")
            )
            matrix = np.concatenate([base(name) for name in parts.split()]) + up @ down
            values, scales = quantized(matrix)
            weights[layer], weights[f"{layer}.scale"] = values.T.copy(), scales.ravel()
    for number in range(LAYERS):
        queries, keys = position_tables(base, number)
        weights[f"position_queries{number}"] = queries.copy()
        weights[f"position_keys{number}"] = keys.mT.copy()
    return weights


def quantized(matrix: Floats) -> tuple[NDArray[np.int8], Floats]:
    """Whole numbers, and a column of each row's scale."""
    scales = np.abs(matrix).max(axis=1, keepdims=True) / LARGEST
    return (matrix / scales).round().astype(np.int8), scales


def quantized_rows(table: Any) -> tuple[NDArray[np.int8], Floats]:
    """The same for a file's slice, a few rows at a time: all the words' vectors take 200 MB."""
    count = table.get_shape()[0]
    values, scales = np.empty((count, WIDTH), np.int8), np.empty((count, 1), np.float32)
    for start in range(0, count, _ROWS_AT_ONCE):
        rows = slice(start, min(start + _ROWS_AT_ONCE, count))
        values[rows], scales[rows] = quantized(table[rows])
    return values, scales


def position_tables(base: Base, layer: int) -> list[Floats]:
    """A layer's queries and keys for each head and distance. They are not adapted."""
    table = base("deberta.encoder.rel_embeddings.weight")
    rows = table[len(table) // 2 + DISTANCES]
    rows = (rows - rows.mean(1, keepdims=True)) / np.sqrt(rows.var(1, keepdims=True) + EPSILON)
    rows = rows * base("deberta.encoder.LayerNorm.weight") + base("deberta.encoder.LayerNorm.bias")
    names = (f"deberta.encoder.layer.{layer}.attention.self.{p}_proj" for p in ("query", "key"))
    projected = (rows @ base(f"{name}.weight").T + base(f"{name}.bias") for name in names)
    return [each.reshape(len(rows), HEADS, -1).transpose(1, 0, 2) for each in projected]

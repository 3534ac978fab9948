"""Adds Reverie's low-rank adapter to the weights of its base model."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from engine.models.embedder import Floats

GRAPH = Path(__file__).with_name("graph.onnx")
FACTORS = Path(__file__).with_name("adapter.safetensors")
# Seven bits: with eight, sums overflow on a CPU without VNNI.
LARGEST = 63


def adapted_weights(base: Callable[[str], Floats]) -> dict[str, NDArray[Any]]:
    """The quantized matrices that the graph asks for. `base` reads a tensor by its name."""
    weights: dict[str, NDArray[Any]] = {}
    with safe_open(FACTORS, "numpy") as file:
        for layer, parts in file.metadata().items():
            up, down = (
                file.get_tensor(f"{layer}.{factor}") * file.get_tensor(f"{layer}.{factor}_scale")
                for factor in ("up", "down")
            )
            matrix = np.concatenate([base(name) for name in parts.split()]) + up @ down
            scale = np.abs(matrix).max(axis=1) / LARGEST
            weights[layer] = (matrix / scale[:, None]).round().astype(np.int8).T.copy()
            weights[f"{layer}.scale"] = scale
    return weights

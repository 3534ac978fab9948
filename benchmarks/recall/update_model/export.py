"""Writes a CHECKPOINT into the package: the adapter's factors, and a graph with no matrices."""

from pathlib import Path
from typing import Any

import click
import numpy as np
import onnx
import torch
from huggingface_hub import hf_hub_download
from onnx import TensorProto, helper, numpy_helper
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from benchmarks.recall.update_model.network import SCALE, Adapted, Network
from engine.models.updates.adapter import EPSILON, FACTORS, GRAPH, HEADS, WIDTH
from engine.models.updates.layout import DISTANCES
from engine.models.updates.model import BASE, WEIGHTS

FLOAT = TensorProto.FLOAT


class Graph:
    """Collects nodes. Each method returns the name of a value."""

    def __init__(self) -> None:
        self.factors: dict[str, Tensor] = {}
        self.parts: dict[str, str] = {}
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        name = f"v{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [name], **attributes))
        return name

    def split(self, x: str, count: int, axis: int) -> list[str]:
        names = [f"v{len(self.nodes)}.{part}" for part in range(count)]
        self.nodes.append(helper.make_node("Split", [x], names, axis=axis))
        return names

    def constant(self, value: Any, kind: type = np.float32) -> str:
        array = np.asarray(value.detach() if isinstance(value, Tensor) else value).astype(kind)
        self.constants.append(numpy_helper.from_array(array, f"c{len(self.constants)}"))
        return self.constants[-1].name

    def external(self, name: str, kind: int, *shape: int) -> str:
        tensor = TensorProto(name=name, data_type=kind, dims=shape)
        tensor.data_location = TensorProto.EXTERNAL
        tensor.external_data.add(key="location", value="given-when-loaded")
        self.constants.append(tensor)
        return name

    def linear(self, x: str, layer: Adapted) -> str:
        name = f"linear{len(self.parts)}"
        self.parts[name] = " ".join(layer.names)
        for factor, matrix in (("up", layer.up.detach()), ("down", layer.down.detach())):
            scale = self.factors[f"{name}.{factor}_scale"] = matrix.abs().amax(1, True) / 127
            self.factors[f"{name}.{factor}"] = (matrix / scale).round().to(torch.int8)
        outputs, inputs = layer.frozen.shape
        matrix = self.external(name, TensorProto.INT8, inputs, outputs)
        operands = matrix, self.external(f"{name}.scale", FLOAT, outputs), ""
        bias = self.constant(layer.bias)
        return self.op("DynamicQuantizeMatMul", x, *operands, bias, domain="com.microsoft")

    def norm(self, x: str, norm: nn.LayerNorm) -> str:
        parts = self.constant(norm.weight), self.constant(norm.bias)
        return self.op("LayerNormalization", x, *parts, epsilon=EPSILON)

    def attention(self, projected: str, number: int, distances: str) -> str:
        size = WIDTH // HEADS
        split = self.op("Reshape", projected, self.constant([0, 0, 3 * HEADS, size], np.int64))
        query, key, value = self.split(self.op("Transpose", split, perm=(0, 2, 1, 3)), 3, axis=1)
        key = self.op("Transpose", key, perm=(0, 1, 3, 2))
        keys = self.external(f"position_keys{number}", FLOAT, HEADS, size, len(DISTANCES))
        queries = self.external(f"position_queries{number}", FLOAT, HEADS, len(DISTANCES), size)
        scores = self.op("MatMul", query, key)
        for axis, factors in ((3, (query, keys)), (2, (queries, key))):
            by_distance = self.op("MatMul", *factors)
            picked = self.op("GatherElements", by_distance, distances, axis=axis)
            scores = self.op("Add", scores, picked)
        scores = self.op("Add", self.op("Mul", scores, self.constant(SCALE)), "mask")
        attended = self.op("MatMul", self.op("Softmax", scores), value)
        attended = self.op("Transpose", attended, perm=(0, 2, 1, 3))
        return self.op("Reshape", attended, self.constant([0, 0, WIDTH], np.int64))

    def network(self, network: Network) -> str:
        types = self.op("Gather", self.constant(network.types), "types")
        x = self.norm(self.op("Add", "embedded", types), network.norm)
        heads = self.constant([1, HEADS, 1, 1], np.int64)
        shape = self.op("Mul", self.op("Shape", "mask"), heads)
        distances = self.op("Expand", "distances", shape)
        for number, layer in enumerate(network.layers):
            attended = self.attention(self.linear(x, layer.project), number, distances)
            x = self.norm(self.op("Add", x, self.linear(attended, layer.merge)), layer.first_norm)
            expanded = self.op("FastGelu", self.linear(x, layer.expand), domain="com.microsoft")
            x = self.norm(self.op("Add", x, self.linear(expanded, layer.reduce)), layer.second_norm)
        pooled = self.op("Flatten", self.op("MatMul", "pooling", x))
        head = self.constant(network.head.weight), self.constant(network.head.bias)
        return self.op("Gemm", pooled, *head, transB=1)


@click.command(help=__doc__)
@click.argument("checkpoint", type=click.Path(exists=True, path_type=Path))
def main(checkpoint: Path) -> None:
    network = Network(load_file(hf_hub_download(BASE, WEIGHTS)))
    network.load_state_dict(torch.load(checkpoint))
    graph = Graph()
    value = helper.make_tensor_value_info
    output = value(graph.network(network), FLOAT, ["rows", 3])
    inputs = [
        value("embedded", FLOAT, ["rows", "tokens", WIDTH]),
        value("types", TensorProto.INT64, ["rows", "tokens"]),
        value("mask", FLOAT, ["rows", 1, 1, "tokens"]),
        value("distances", TensorProto.INT64, ["tokens", "tokens"]),
        value("pooling", FLOAT, ["rows", 2, "tokens"]),
    ]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "updates", inputs, [output], graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)],
        ir_version=8,
    )
    GRAPH.write_bytes(model.SerializeToString())
    save_file(graph.factors, FACTORS, graph.parts)


if __name__ == "__main__":
    main()

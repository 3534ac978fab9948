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

from benchmarks.recall.update_model.network import (
    EPSILON,
    HEADS,
    WIDTH,
    Adapted,
    Layer,
    Network,
)
from benchmarks.recall.update_model.train import BASE
from engine.models.updates.adapter import FACTORS, GRAPH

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

    def layer(self, x: str, mask: str, layer: Layer) -> str:
        shape = self.constant([-1, 3, HEADS, WIDTH // HEADS], np.int64)
        projected = self.op("Reshape", self.linear(x, layer.project), shape)
        query, key, value = (
            self.op("Transpose", self.op("Gather", projected, part, axis=1), perm=order)
            for n, order in enumerate([(1, 0, 2), (1, 2, 0), (1, 0, 2)])
            for part in [self.constant(n, np.int64)]
        )
        query = self.op("Mul", query, self.constant((WIDTH // HEADS) ** -0.5))
        attention = self.op("Softmax", self.op("Add", self.op("MatMul", query, key), mask))
        attended = self.op("Transpose", self.op("MatMul", attention, value), perm=(1, 0, 2))
        attended = self.op("Reshape", attended, self.constant([-1, WIDTH], np.int64))
        x = self.norm(self.op("Add", x, self.linear(attended, layer.merge)), layer.first_norm)
        expanded = self.op("FastGelu", self.linear(x, layer.expand), domain="com.microsoft")
        return self.norm(self.op("Add", x, self.linear(expanded, layer.reduce)), layer.second_norm)

    def network(self, network: Network) -> str:
        types = self.op("Gather", self.constant(network.types), "types")
        x = self.norm(self.op("Add", "embedded", types), network.norm)
        mask = self.op("Where", "visible", self.constant(0), self.constant(-1e4))
        for layer in network.layers:
            x = self.layer(x, mask, layer)
        head = self.constant(network.head.weight), self.constant(network.head.bias)
        return self.op("Gemm", self.op("MatMul", "pooling", x), *head, transB=1)


@click.command(help=__doc__)
@click.argument("checkpoint", type=click.Path(exists=True, path_type=Path))
def main(checkpoint: Path) -> None:
    network = Network(load_file(hf_hub_download(BASE, "model.safetensors")))
    network.load_state_dict(torch.load(checkpoint))
    graph = Graph()
    value = helper.make_tensor_value_info
    output = value(graph.network(network), FLOAT, ["texts", 3])
    inputs = [
        value("embedded", FLOAT, ["tokens", WIDTH]),
        value("types", TensorProto.INT64, ["tokens"]),
        value("visible", TensorProto.BOOL, ["tokens", "tokens"]),
        value("pooling", FLOAT, ["texts", "tokens"]),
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

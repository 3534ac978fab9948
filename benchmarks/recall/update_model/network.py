"""The base model's DeBERTa layers in PyTorch, with low-rank adapters to train."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from engine.models.updates.adapter import EPSILON, HEADS, LAYERS, WIDTH, WORDS, position_tables

RANK = 40
# DeBERTa sums three scores: of content to content, of content to position, and the reverse.
SCALE = (3 * WIDTH / HEADS) ** -0.5

Weights = dict[str, Tensor]


class Adapted(nn.Module):
    """Linear layers of the base, side by side, plus a product of two thin matrices."""

    def __init__(self, base: Weights, kind: torch.dtype, *names: str) -> None:
        super().__init__()
        self.names = [f"{name}.weight" for name in names]
        self.frozen = torch.cat([base[name] for name in self.names]).to(kind)
        outputs, inputs = self.frozen.shape
        self.bias = nn.Parameter(torch.cat([base[f"{name}.bias"] for name in names]))
        self.down = nn.Parameter(torch.randn(RANK, inputs) / math.sqrt(inputs))
        self.up = nn.Parameter(torch.zeros(outputs, RANK))

    def forward(self, x: Tensor) -> Tensor:
        x, bias, down, up = (t.to(self.frozen.dtype) for t in (x, self.bias, self.down, self.up))
        return torch.addmm(functional.linear(x, self.frozen, bias), x @ down.T, up.T)


def _norm(base: Weights, name: str) -> nn.LayerNorm:
    norm = nn.LayerNorm(WIDTH, EPSILON)
    norm.load_state_dict({part: base[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias")})
    return norm


class Layer(nn.Module):
    def __init__(self, base: Weights, kind: torch.dtype, number: int) -> None:
        super().__init__()
        name = f"deberta.encoder.layer.{number}"
        parts = (f"{name}.attention.self.{part}_proj" for part in ("query", "key", "value"))
        self.project = Adapted(base, kind, *parts)
        self.merge = Adapted(base, kind, f"{name}.attention.output.dense")
        self.expand = Adapted(base, kind, f"{name}.intermediate.dense")
        self.reduce = Adapted(base, kind, f"{name}.output.dense")
        self.first_norm = _norm(base, f"{name}.attention.output")
        self.second_norm = _norm(base, f"{name}.output")
        tables = position_tables(lambda name: base[name].numpy(), number)
        self.position_queries, self.position_keys = (torch.tensor(t, dtype=kind) for t in tables)

    def forward(self, x: Tensor, mask: Tensor, distances: Tensor) -> Tensor:
        rows, length = len(mask), len(distances)
        query, key, value = self.project(x).view(rows, length, 3, HEADS, -1).permute(2, 0, 3, 1, 4)
        distances = distances.expand(rows, HEADS, length, length)
        scores = query @ key.mT + (query @ self.position_keys.mT).gather(3, distances)
        scores += (key @ self.position_queries.mT).gather(3, distances.mT).mT
        attended = (scores * SCALE + mask.to(scores.dtype)).softmax(-1) @ value
        x = self.first_norm(x + self.merge(attended.transpose(1, 2).reshape(-1, WIDTH)))
        return self.second_norm(x + self.reduce(functional.gelu(self.expand(x))))


class Network(nn.Module):
    """For each row: whether its last text replaces the earlier, and whether each answers."""

    def __init__(self, base: Weights, kind: torch.dtype = torch.float32) -> None:
        super().__init__()
        self.words = base[WORDS]
        self.parts = nn.Parameter(0.005 * torch.randn(3, WIDTH))
        self.matches = nn.Parameter(0.005 * torch.randn(12, WIDTH))
        self.norm = _norm(base, "deberta.embeddings")
        self.layers = nn.ModuleList(Layer(base, kind, number) for number in range(LAYERS))
        self.head = nn.Linear(2 * WIDTH, 3)

    @property
    def types(self) -> Tensor:
        return self.parts.repeat_interleave(4, dim=0) + self.matches

    def forward(
        self, ids: Tensor, types: Tensor, mask: Tensor, distances: Tensor, pooling: Tensor
    ) -> Tensor:
        x = self.norm(self.words[ids] + self.types[types]).view(-1, WIDTH)
        for layer in self.layers:
            x = layer(x, mask, distances)
        return self.head((pooling @ x.view(len(ids), -1, WIDTH)).flatten(1))

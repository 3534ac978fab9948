"""The base model's six BERT layers in PyTorch, with low-rank adapters to train."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

WIDTH, HEADS, LAYERS, RANK = 384, 12, 6, 48
EPSILON = 1e-12
EMBEDDINGS = "bert.embeddings"

Weights = dict[str, Tensor]


class Adapted(nn.Module):
    """Linear layers of the base, side by side, plus a product of two thin matrices."""

    def __init__(self, base: Weights, *names: str) -> None:
        super().__init__()
        self.names = [f"{name}.weight" for name in names]
        self.frozen = torch.cat([base[name] for name in self.names])
        outputs, inputs = self.frozen.shape
        self.bias = nn.Parameter(torch.cat([base[f"{name}.bias"] for name in names]))
        self.down = nn.Parameter(torch.randn(RANK, inputs) / math.sqrt(inputs))
        self.up = nn.Parameter(torch.zeros(outputs, RANK))

    def forward(self, x: Tensor) -> Tensor:
        plain = functional.linear(x, self.frozen, self.bias)
        return torch.addmm(plain, functional.linear(x, self.down), self.up.T)


def _norm(base: Weights, name: str) -> nn.LayerNorm:
    norm = nn.LayerNorm(WIDTH, EPSILON)
    norm.load_state_dict({part: base[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias")})
    return norm


class Layer(nn.Module):
    def __init__(self, base: Weights, name: str) -> None:
        super().__init__()
        parts = (f"{name}.attention.self.{part}" for part in ("query", "key", "value"))
        self.project = Adapted(base, *parts)
        self.merge = Adapted(base, f"{name}.attention.output.dense")
        self.expand = Adapted(base, f"{name}.intermediate.dense")
        self.reduce = Adapted(base, f"{name}.output.dense")
        self.first_norm = _norm(base, f"{name}.attention.output")
        self.second_norm = _norm(base, f"{name}.output")

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        rows, _, length, _ = mask.shape
        projected = self.project(x).view(rows, length, 3, HEADS, -1).permute(2, 0, 3, 1, 4)
        with torch.autocast("cpu", enabled=False):
            attended = functional.scaled_dot_product_attention(*projected.float(), mask)
        x = self.first_norm(x + self.merge(attended.transpose(1, 2).reshape(-1, WIDTH)))
        return self.second_norm(x + self.reduce(functional.gelu(self.expand(x))))


class Network(nn.Module):
    """For each pooled text: whether it replaces, and whether it answers as earlier or as later."""

    def __init__(self, base: Weights) -> None:
        super().__init__()
        self.words = base[f"{EMBEDDINGS}.word_embeddings.weight"]
        self.positions = base[f"{EMBEDDINGS}.position_embeddings.weight"]
        # To the base, the question and the earlier text are a query, and the later a passage.
        segments = base[f"{EMBEDDINGS}.token_type_embeddings.weight"][[0, 0, 1]]
        self.segments = nn.Parameter(segments + 0.01 * torch.randn(3, WIDTH))
        self.matches = nn.Parameter(0.005 * torch.randn(12, WIDTH))
        self.norm = _norm(base, EMBEDDINGS)
        self.layers = nn.ModuleList(Layer(base, f"bert.encoder.layer.{n}") for n in range(LAYERS))
        self.head = nn.Linear(WIDTH, 3)

    @property
    def types(self) -> Tensor:
        return self.segments.repeat_interleave(4, dim=0) + self.matches

    def forward(
        self, ids: Tensor, positions: Tensor, types: Tensor, mask: Tensor, pooling: Tensor
    ) -> Tensor:
        x = self.norm(self.words[ids] + self.positions[positions] + self.types[types])
        for layer in self.layers:
            x = layer(x, mask)
        return self.head(pooling @ x)

"""Groups examples of like length, so that little of a batch is padding."""

import random
from collections.abc import Callable, Iterable, Sequence

import torch
from torch import Tensor

from benchmarks.recall.update_model.examples import Example
from engine.models.updates.layout import Tokens, lay_out, length_of

BATCH_TOKENS = 1800
# Few shapes, as PyTorch prepares its kernels for each.
LENGTH_STEP = 4

Tokenize = Callable[[str], Tokens]


def _length(example: Example, tokenize: Tokenize) -> int:
    length = length_of([tokenize(text) for text in example.texts])
    return length + -length % LENGTH_STEP


def batches(
    examples: Iterable[Example], tokenize: Tokenize, chance: random.Random
) -> list[list[Example]]:
    left = sorted(examples, key=lambda each: (_length(each, tokenize), chance.random()))
    found = []
    while left:
        count = BATCH_TOKENS // _length(left[-1], tokenize)
        found.append(left[-count:])
        del left[-count:]
    chance.shuffle(found)
    return found


def tensors(batch: Sequence[Example], tokenize: Tokenize) -> tuple[list[Tensor], Tensor]:
    """The network's inputs, and its labels."""
    rows = [[tokenize(text) for text in example.texts] for example in batch]
    laid = lay_out(rows, _length(batch[-1], tokenize))
    labels = torch.tensor([example.labels for example in batch], dtype=torch.float32)
    return [torch.from_numpy(each) for each in vars(laid).values()], labels

"""Packs examples side by side into rows, so that little of a batch is padding."""

import random
from collections.abc import Callable, Iterable, Sequence

import numpy as np
import torch
from torch import Tensor

from benchmarks.recall.update_model.examples import UNKNOWN, Example
from engine.models.updates.layout import MAX_TEXT_TOKENS, lay_out

ROW_TOKENS, BATCH_TOKENS = 144, 1728
OPEN_ROWS = 40

Tokenize = Callable[[str], list[int]]
Row = list[Example]


def _size(example: Example, tokenize: Tokenize) -> int:
    texts = (example.question, example.earlier, *(later.text for later in example.laters))
    return 1 + sum(min(len(tokenize(text)), MAX_TEXT_TOKENS) + 1 for text in texts)


def batches(
    examples: Iterable[Example], tokenize: Tokenize, chance: random.Random
) -> list[list[Row]]:
    shuffled = list(examples)
    chance.shuffle(shuffled)
    rows: list[Row] = []
    used: list[int] = []
    for example in shuffled:
        size = _size(example, tokenize)
        fitting = [n for n in range(len(rows))[-OPEN_ROWS:] if used[n] + size <= ROW_TOKENS]
        if fitting:
            fullest = max(fitting, key=used.__getitem__)
            rows[fullest].append(example)
            used[fullest] += size
        else:
            rows.append([example])
            used.append(size)
    order = sorted(range(len(rows)), key=lambda n: -used[n] // 16)
    found = []
    while order:
        count = BATCH_TOKENS // used[order[0]]
        found.append([rows[n] for n in order[:count]])
        del order[:count]
    chance.shuffle(found)
    return found


def tensors(rows: Sequence[Row], tokenize: Tokenize) -> tuple[list[Tensor], Tensor]:
    """The network's inputs, and its labels."""
    length = max(sum(_size(example, tokenize) for example in row) for row in rows)
    length += -length % 16
    tokens = np.zeros((3, len(rows), length), np.int64)
    visible = np.tile(np.eye(length, dtype=bool), (len(rows), 1, 1))
    pooling, labels = [], []
    for number, row in enumerate(rows):
        start = 0
        for question, earlier, answers, laters in row:
            laid = lay_out(
                tokenize(question), tokenize(earlier), [tokenize(x.text) for x in laters]
            )
            here = slice(start, start := start + len(laid.ids))
            tokens[:, number, here] = laid.ids, laid.positions, laid.types
            visible[number, here, here] = laid.visible
            pooling.append(np.zeros((len(laid.pooling), len(rows), length), np.float32))
            pooling[-1][:, number, here] = laid.pooling
            labels.append((UNKNOWN, answers, UNKNOWN))
            labels += [(later.replaces, UNKNOWN, later.answers) for later in laters]
    mask = np.where(visible, 0, -1e4).astype(np.float32)[:, None]
    inputs = (*tokens.reshape(3, -1), mask, np.concatenate(pooling).reshape(len(labels), -1))
    return [torch.from_numpy(each) for each in inputs], torch.tensor(labels, dtype=torch.float32)

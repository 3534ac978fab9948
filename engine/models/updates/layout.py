"""Lays out the update model's input: a question, an earlier text, and several later ones."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

CLS, SEP = 101, 102
MAX_TEXT_TOKENS = 72
QUESTION, EARLIER, LATER = 0, 4, 8
"""A token's type is one of these, plus its matches."""
IN_QUESTION, IN_EARLIER = 1, 2


@dataclass(frozen=True)
class UpdateInput:
    """One sequence. Each later text sees the first two, which are thus computed only once."""

    ids: NDArray[np.int64]
    positions: NDArray[np.int64]
    types: NDArray[np.int64]
    visible: NDArray[np.bool_]
    """For each token, those that it attends to."""
    pooling: NDArray[np.float32]
    """The weight of each token in the earlier text's mean, then in each later one's."""


def lay_out(
    question: Sequence[int], earlier: Sequence[int], laters: Sequence[Sequence[int]]
) -> UpdateInput:
    asked, first, *others = ([*ids[:MAX_TEXT_TOKENS], SEP] for ids in (question, earlier, *laters))
    asked.insert(0, CLS)
    prefix = len(asked) + len(first)
    ids = np.concatenate([asked, first, *others])
    text = np.repeat(np.arange(2 + len(others)), [len(each) for each in (asked, first, *others)])

    types = np.array([QUESTION, EARLIER, LATER])[text.clip(max=2)]
    types += IN_QUESTION * (np.isin(ids, asked) & (text != 0))
    types += IN_EARLIER * (np.isin(ids, first) & (text != 1))
    positions = np.concatenate([np.arange(prefix), *(prefix + np.arange(len(t)) for t in others)])
    members = text == np.arange(1, 2 + len(others))[:, None]
    pooling = (members / members.sum(axis=1, keepdims=True)).astype(np.float32)
    return UpdateInput(ids, positions, types, (text < 2) | (text == text[:, None]), pooling)

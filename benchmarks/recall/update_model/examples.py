"""What the update model learns from: a question with one text or two, and their labels."""

import random
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).parent.parent / "update_training"
UNKNOWN = -1
LENGTHENED, MAX_LENGTH = 0.5, 260


class Example(NamedTuple):
    texts: tuple[str, ...]
    labels: tuple[float, float, float]
    """As in `Odds`: the last text replaces the earlier, the earlier answers, the last answers."""


def single(question: str, text: str, answers: float) -> Example:
    return Example((question, text), (UNKNOWN, UNKNOWN, answers))


def pair(question: str, earlier: str, later: str, *labels: float) -> Example:
    replaces, earlier_answers, later_answers = labels
    return Example((question, earlier, later), (replaces, earlier_answers, later_answers))


def lengthened(example: Example, others: Sequence[str], chance: random.Random) -> Example:
    """With texts on other subjects around some of its own, as when a fact is said in passing."""
    question, *texts = example.texts
    for number, text in enumerate(texts):
        if chance.random() < LENGTHENED and not has_speaker(text):
            parts = [text]
            for other in chance.sample(others, 4):
                if sum(map(len, parts)) + len(other) < MAX_LENGTH:
                    parts.insert(chance.randint(0, len(parts)), other)
            texts[number] = " ".join(map(as_sentence, parts))
    return example._replace(texts=(question, *texts))


def as_sentence(text: str) -> str:
    return text if text.endswith((".", "?", "!")) else f"{text}."


def has_speaker(text: str) -> bool:
    return bool(re.match(r"[A-Z]\w+: ", text))

"""Fits the default embedding model's query adapter on the update model's training data."""

import asyncio
import random
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import click
import numpy as np
from safetensors.numpy import save_file

from benchmarks.recall.offline import default_model
from benchmarks.recall.update_model.examples import FOLDER
from benchmarks.support.files import read_rows
from engine.models.embedder import Floats
from engine.models.query_adapter import MATRICES, shifted

EPOCHS, RATE, TEMPERATURE, DROPOUT = 6, 1e-3, 0.05, 0.1
# With less decay, the adapter gains more on text like its own and loses on other text.
DECAY = 2.5
BIAS_RATE = 0.3
GROUPS_AT_ONCE, ANSWERS_PER_FACT, OTHER_TEXTS = 12, 4, 60

Questions = list[tuple[str, list[str]]]
"""Each with the texts that answer it."""


class Batch(NamedTuple):
    questions: Questions
    texts: list[str]


def chats() -> Iterator[Batch]:
    """An outdated answer counts too: recall has to find it to mark it."""
    for path in sorted(FOLDER.glob("chats/*.jsonl")):
        for chat in read_rows(path):
            questions = [
                (ask, [chat["says"][at] for at in each["holds"] + each["outdated"]])
                for each in chat["questions"]
                for ask in each["ask"]
            ]
            yield Batch(questions, chat["says"])


def groups(chance: random.Random) -> Iterator[Batch]:
    rows = [group for path in sorted(FOLDER.glob("*.jsonl")) for group in read_rows(path)]
    chance.shuffle(rows)
    for start in range(0, len(rows), GROUPS_AT_ONCE):
        batch = Batch([], [])
        for fact in (fact for group in rows[start : start + GROUPS_AT_ONCE] for fact in group):
            texts = fact["first"] + fact["second"] + fact["change"]
            answers = chance.sample(texts, min(len(texts), ANSWERS_PER_FACT))
            batch.questions.extend((ask, answers) for ask in fact["ask"])
            batch.texts.extend(answers)
        yield batch


def all_steps(chance: random.Random) -> Iterator[Batch]:
    whole = list(chats())
    said = [text for chat in whole for text in chat.texts]
    for _ in range(EPOCHS):
        epoch = [*whole, *groups(chance)]
        for questions, texts in chance.sample(epoch, len(epoch)):
            yield Batch(questions, texts + chance.sample(said, OTHER_TEXTS))


def gradient(queries: Floats, texts: Floats, labels: Floats, matrix: Floats) -> Floats:
    """Of a softmax loss, in which each answer competes with the texts that are none."""
    exponents = np.exp(shifted(queries, matrix) @ texts.T / TEMPERATURE)
    others = exponents * (1 - labels)
    shares = labels / (exponents + others.sum(axis=1, keepdims=True))
    by_score = (
        others * shares.sum(axis=1, keepdims=True) - shares * others.sum(axis=1, keepdims=True)
    ) / labels.sum()
    by_query = by_score @ texts / TEMPERATURE
    return np.vstack([queries.T @ by_query, by_query.sum(axis=0)])


def fit(steps: Sequence[Batch], vectors: Mapping[str, Floats], dimensions: int) -> Floats:
    """By AdamW."""
    matrix, mean, variance = np.zeros((3, dimensions + 1, dimensions), np.float32)
    rates = np.array([*[1] * dimensions, BIAS_RATE], np.float32)[:, None]
    noise = np.random.default_rng(0)
    for step, (questions, texts) in enumerate(steps, 1):
        queries = np.array([vectors[ask] for ask, _ in questions])
        queries *= (noise.random(queries.shape) > DROPOUT) / np.float32(1 - DROPOUT)
        labels = np.array([[text in found for text in texts] for _, found in questions], np.float32)
        slope = gradient(queries, np.array([vectors[text] for text in texts]), labels, matrix)
        mean += 0.1 * (slope - mean)
        variance += 0.001 * (slope**2 - variance)
        change = mean / (1 - 0.9**step) / (np.sqrt(variance / (1 - 0.999**step)) + 1e-8)
        matrix -= RATE * (1 - step / len(steps)) * (rates * change + DECAY * matrix)
    return matrix


@click.command(help=__doc__)
def main() -> None:
    steps = list(all_steps(random.Random(0)))
    texts = list({t for each in steps for t in (*each.texts, *(ask for ask, _ in each.questions))})

    async def run() -> dict[str, Floats]:
        async with default_model(None) as model:
            embedder = model.embedder
            vectors = {text: (await embedder.documents([text]))[0].vector for text in texts}
        return {embedder.identity: fit(steps, vectors, embedder.dimensions)}

    fitted = asyncio.run(run())
    save_file({name: matrix.astype(np.float16) for name, matrix in fitted.items()}, MATRICES)


if __name__ == "__main__":
    main()

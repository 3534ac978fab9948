"""The map that moves a question's vector toward the statements that answer it."""

from datetime import date

import numpy as np
import pytest

from benchmarks.knowledge.later_first import is_about_update
from benchmarks.recall.fit_query_adapter import TEMPERATURE, gradient
from benchmarks.recall.fit_update_model import CHAT_FOLDER
from benchmarks.recall.offline import ANALYZER, default_model
from benchmarks.support.conversations import read_folder
from engine.models.query_adapter import adapted, shifted
from engine.recall.ranking.meaning import QueryVectors
from engine.recall.ranking.query import parse_query


@pytest.fixture
async def model():
    async with default_model(None) as cached:
        yield cached


async def plain_and_moved(model, query):
    parsed = parse_query(query, ANALYZER, [], date(2026, 1, 1))
    plain = (await model.query(query)).vector
    return plain, QueryVectors.of(model.embedder, parsed, [plain]).vectors[0]


async def test_it_finds_more_answers_in_chats_that_it_was_not_fitted_on(model):
    found = np.zeros(2)
    for chat in read_folder(CHAT_FOLDER)[:8]:
        said = [each for each in chat.messages if each["role"] == "user"]
        vectors = np.array([(await model.query(each["text"])).vector for each in said])
        for question in filter(is_about_update, chat.questions):
            wanted = [each["key"] in question["earlier"] + question["later"] for each in said]
            cosines = np.array(await plain_and_moved(model, question["question"])) @ vectors.T
            found += np.take(wanted, np.argsort(-cosines)[:, :3]).sum(axis=1)
    plain, moved = found
    assert moved > 1.03 * plain


@pytest.mark.parametrize(
    "query",
    ["flowerpot", "How do I unlock the door?", "What did you recommend?", "Wo wohne ich?"],
)
async def test_other_queries_keep_their_vectors(model, query):
    plain, moved = await plain_and_moved(model, query)
    assert moved is plain


def test_another_models_vectors_are_kept():
    vector = np.ones(384, np.float32)
    assert adapted("onnx#other", vector) is vector


def test_the_fit_follows_the_slope_of_its_loss():
    noise = np.random.default_rng(0)
    queries, texts, matrix, step = (noise.normal(0, 0.1, (rows, 4)) for rows in (2, 3, 5, 5))
    labels = np.array([[1, 0, 0], [0, 1, 1]])

    def loss(matrix):
        exponents = np.exp(shifted(queries, matrix) @ texts.T / TEMPERATURE)
        others = (exponents * (1 - labels)).sum(axis=1, keepdims=True)
        return np.log1p(others / exponents)[labels == 1].mean()

    slope = (loss(matrix + 1e-6 * step) - loss(matrix)) / 1e-6
    assert (gradient(queries, texts, labels, matrix) * step).sum() == pytest.approx(slope, rel=1e-3)

"""The local embedder's threads, and its cache of queries."""

import os
import pickle
import sys

import numpy as np
import pytest

from engine.models.files import DEFAULT_MODEL
from engine.models.local_embedder import LocalEmbedder
from engine.models.onnx import OnnxModel
from engine.models.query_cache import QueryCache


@pytest.fixture
async def onnx():
    model = await OnnxModel.load(DEFAULT_MODEL, None)
    yield model
    model.close()


async def test_a_vector_does_not_depend_on_its_batch(onnx):
    embedder = LocalEmbedder(onnx, "mean", "", "")
    texts = [f"Note {number} is about {'very ' * number}old owls" for number in range(20)]
    for text, together in zip(texts, await embedder.documents(texts), strict=True):
        (alone,) = await embedder.documents([text], urgent=True)
        assert np.array_equal(alone.vector, together.vector)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a priority for each thread")
async def test_only_background_work_has_a_lower_priority(onnx):
    own = os.nice(0)
    assert await onnx.submit(lambda: os.nice(0), urgent=False) > own
    assert await onnx.submit(lambda: os.nice(0), urgent=True) == own == os.nice(0)


async def test_a_repeated_query_is_embedded_once_and_its_words_are_not_kept(onnx):
    embedder = LocalEmbedder(onnx, "mean", "query: ", "")
    (first,) = await embedder.queries(["where is the zebra"])
    other, again = await embedder.queries(["who called", "where is the zebra"])
    assert again.vector is first.vector
    assert again.tokens is first.tokens
    assert list(again.token_ids) == list(first.token_ids)
    assert len(other.tokens) == len(other.token_ids) != len(first.token_ids)
    assert b"zebra" not in pickle.dumps(embedder._cache)


def test_the_cache_drops_the_least_recently_used():
    cache = QueryCache(250, len)
    for text in "aab":
        cache.put(text, "x" * 100)
    cache.get("a")
    cache.put("c", "x" * 100)
    assert [text for text in "abc" if cache.get(text)] == ["a", "c"]

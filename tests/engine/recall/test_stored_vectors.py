"""Which token vectors are stored, and that DEEP reads every layout of them."""

import bson
import numpy as np
import pytest

from engine.language.passages import split_passages
from engine.models.files import DEFAULT_MODEL
from engine.models.local_embedder import LocalEmbedder
from engine.models.onnx import OnnxModel
from tests.engine.recall.support import recall, signals

GARDEN = [
    "The tomatoes by the south wall need water every morning, and the basil should be pinched.",
    "We ordered gravel for the path, but the delivery was put off until the end of the month.",
    "Our neighbour lent us a ladder, so that the gutters could be cleared before the storms.",
    "The compost is turned on Sundays; coffee grounds and eggshells go in, but never any meat.",
    "Slugs ate most of the lettuce, which is why there is copper tape around each raised bed.",
]
OTHERS = ["Lunch is at noon", "The ferry was late again", "She plays the cello on Fridays"]


def long_text(aside):
    """About 2 KB."""
    return " ".join([*GARDEN * 2, aside, *GARDEN * 2, *GARDEN[:2]])


def token_signals(api, scope, query):
    hits = recall(api, scope, query, mode="DEEP")["hits"]
    return {hit["memory"]["text"]: signals(hit)["tokens"] for hit in hits}


def test_token_vectors_take_about_the_size_of_a_long_text(api, scope, shared_database):
    text = long_text("The shed has a padlock.")
    (memory,) = api.remember(scope, text)
    stored = shared_database["vectors"].find_one({"_id": memory["id"]})
    assert len(stored["tokens"]) == len(split_passages(text)) > 4
    assert all(stored["tokens"])
    assert len(bson.encode({"tokens": stored["tokens"]})) <= 2048


def test_deep_finds_a_rare_word_wherever_it_is_in_a_passage(api, scope):
    asides = [f"And then at the end of it all we saw a {word}." for word in ("hedgehog", "tractor")]
    wanted, other = map(long_text, asides)
    api.remember(scope, wanted, other, *OTHERS)
    scores = token_signals(api, scope, "hedgehog")
    assert scores.pop(wanted) > max(scores.values()) + 0.5


async def test_documents_with_every_token_rank_beside_newer_ones(api, scope, shared_database):
    """As version 0.1.0 wrote them."""
    older, newer = (long_text(f"A hedgehog sleeps under the {at}.") for at in ("shed", "porch"))
    memory, *_ = api.remember(scope, older, newer, *OTHERS)
    embedder = LocalEmbedder(await OnnxModel.load(DEFAULT_MODEL, None), "mean", "", "")
    passages = await embedder.documents([older[start:end] for start, end in split_passages(older)])
    await embedder.close()
    tokens = [np.packbits(passage.tokens > 0, 1).tobytes() for passage in passages]
    change = {"$set": {"tokens": tokens}, "$unset": {"token_bits": 1}}
    assert shared_database["vectors"].update_one({"_id": memory["id"]}, change).modified_count
    scores = token_signals(api, scope, "hedgehog")
    assert scores[older] == pytest.approx(scores[newer], abs=0.3)
    assert scores[older] > max(scores[text] for text in OTHERS) + 1

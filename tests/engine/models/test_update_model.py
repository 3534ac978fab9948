"""The update model, and servers that lack it."""

import pickle

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from benchmarks.recall.offline import IndexedConversation, default_model
from benchmarks.support.conversations import Conversation
from engine.models.errors import ModelFailure
from engine.models.files import TOKENIZER, locate
from engine.models.loader import ModelLoader
from engine.models.updates.layout import CLS, DISTANCES, EARLIER, LAST, SEP, Tokens, lay_out
from engine.models.updates.model import BASE, WEIGHTS, UpdateModel
from engine.recall.updates import by_model, selection
from engine.recall.updates.by_text import SURE, weigh_by_rules
from tests.engine.recall.support import marks, recall, said
from tests.support.checks import eventually

HOME, MUNICH = "Where do I live?", "I live in Munich."
JOBLESS, HIRED = "I'm unemployed.", "Signed the contract, I start my job on Monday!"
TUESDAY, THURSDAY = "The budget meeting is Tuesday at 10.", "The budget meeting is now Thursday."


def copy_of_base(folder, *names):
    folder.mkdir()
    for name in names:
        (folder / name).symlink_to(locate(BASE, name))
    return folder


def tokens(*pieces):
    return Tokens.of([10 + len(piece) for piece in pieces], pieces)


def test_a_token_is_typed_by_its_part_and_by_the_other_parts_that_have_it():
    question, earlier, last = tokens("▁Rent"), tokens("▁rent", "▁9"), tokens("▁9", "▁now")
    laid = lay_out([(question, earlier, last), (question, earlier)])
    assert laid.ids.tolist() == [
        [CLS, 15, SEP, 15, 12, SEP, 12, 14, SEP],
        [CLS, 15, SEP, 15, 12, SEP, 0, 0, 0],
    ]
    assert laid.types.tolist() == [
        [0, 1, 0, EARLIER + 1, EARLIER + 2, EARLIER, LAST + 2, LAST, LAST],
        [0, 2, 0, LAST + 1, LAST, LAST, 0, 0, 0],
    ]
    assert (laid.mask[1].ravel() < 0).tolist() == [False] * 6 + [True] * 3
    assert laid.pooling[0] == pytest.approx(
        np.array([[1 / 6] * 6 + [0] * 3, [0] * 6 + [1 / 3] * 3])
    )


def test_far_distances_are_rounded_up_and_bounded():
    distances = DISTANCES[lay_out([[tokens(*"a" * 100)] * 3]).distances]
    assert distances[[0, 1, 20, 21, 40, 200], 0].tolist() == [0, 1, 20, 22, 43, 127]
    assert (distances == -distances.T).all()


async def test_texts_read_together_score_as_they_do_alone():
    model = await UpdateModel.load(BASE)
    laters = ["[SEP] 🙂 " * 900, "We moved to Lyon last spring.", "My aunt moved to Lyon.", ""]
    pairs = [(MUNICH, later) for later in laters]
    together = [each.replaces for each in await model.compare(HOME, pairs)]
    # With a space, the question has the same tokens and is not in the cache.
    alone = [(await model.compare(f"{HOME} ", [pair]))[0].replaces for pair in pairs]
    answers = await model.answers(HOME, laters)
    assert await model.answers(HOME, []) == []
    await model.close()
    assert [odds > 0 for odds in together] == [False, True, False, False]
    assert [odds > 0 for odds in answers] == [False, True, False, False]
    # Not exactly, as the rows of one run are quantized together.
    assert together == pytest.approx(alone, abs=1)


async def test_texts_are_read_once_and_not_kept():
    model = await UpdateModel.load(BASE)
    first = await model.answers(HOME, [MUNICH, JOBLESS])
    # Closed, it can run nothing.
    await model.close()
    assert await model.answers(HOME, [JOBLESS, MUNICH, JOBLESS]) == [first[1], *first]
    with pytest.raises(RuntimeError, match="shutdown"):
        await model.answers("Where do I work?", [MUNICH])
    assert b"Munich" not in pickle.dumps(model._cache._entries)


async def test_a_loaded_model_no_longer_needs_its_file(tmp_path):
    folder = copy_of_base(tmp_path / "model", TOKENIZER)
    (folder / WEIGHTS).write_bytes(locate(BASE, WEIGHTS).read_bytes())
    model = await UpdateModel.load(str(folder))
    (folder / WEIGHTS).write_bytes(b"")
    [odds] = await model.compare(HOME, [(MUNICH, "We moved to Lyon last spring.")])
    await model.close()
    assert odds.replaces > 0


@pytest.mark.parametrize("fault", ["cut short", "other tensors", "other values"])
async def test_another_model_is_refused(tmp_path, fault):
    folder = copy_of_base(tmp_path / "model", TOKENIZER)
    if fault == "cut short":
        (folder / WEIGHTS).write_bytes(locate(BASE, WEIGHTS).read_bytes()[:100_000])
    elif fault == "other tensors":
        save_file({"weight": np.zeros(3)}, folder / WEIGHTS)
    else:
        tensors = load_file(locate(BASE, WEIGHTS))
        save_file({name: each[::-1].copy() for name, each in tensors.items()}, folder / WEIGHTS)

    async def start():
        await (await UpdateModel.load(str(folder))).check()

    with pytest.raises(ModelFailure, match=f"not a copy of {BASE}"):
        await start()


def test_without_it_rules_mark_and_it_is_used_once_it_is_there(start_server, scope, tmp_path):
    server = start_server("--update-model", tmp_path / "model")
    api, query = server.api, "Do I have a job?"
    api.remember(scope, *said(JOBLESS, TUESDAY, HIRED, THURSDAY))
    assert marks(recall(api, scope, "When is the budget meeting?")) == {TUESDAY: THURSDAY}
    assert marks(recall(api, scope, query)) == {}
    (concern,) = eventually(lambda: api("{ status { attention } }")["attention"])
    assert "update model" in concern
    assert "there is no folder" in server.output()

    copy_of_base(tmp_path / "staged", TOKENIZER, WEIGHTS).rename(tmp_path / "model")
    eventually(lambda: marks(recall(api, scope, query)) == {JOBLESS: HIRED})
    assert marks(recall(api, scope, query, mode="KEYWORD")) == {}
    assert api("{ status { attention } }")["attention"] == []


async def one_recall(query, *texts):
    messages = [each | {"key": str(n)} for n, each in enumerate(said(*texts))]
    async with default_model(None) as embedder:
        indexed = await IndexedConversation.of(Conversation("chat", messages, []), embedder)
        read = await indexed.read(query, by_meaning=True)
    loader = ModelLoader("The update model", "", lambda: UpdateModel.load(BASE))
    assert await loader.verify()
    return read, loader


async def test_a_model_that_takes_too_long_leaves_the_rules_view(monkeypatch):
    read, loader = await one_recall("When is the budget meeting?", TUESDAY, THURSDAY)
    by_rules = list(weigh_by_rules(*read))
    with monkeypatch.context() as patch:
        patch.setattr(by_model, "READING_SECONDS", 0)
        assert await by_model.judge(loader, *read, by_rules) == by_model.Judged(by_rules)
    assert len((await by_model.judge(loader, *read, by_rules)).answers) == 2
    await loader.model.close()


async def test_an_answer_is_compared_with_a_memory_that_was_not_read(monkeypatch):
    monkeypatch.setattr(selection, "MAX_MEMORIES", 1)
    read, loader = await one_recall("Do I have a job?", JOBLESS, HIRED)
    judged = await by_model.judge(loader, *read, [])
    await loader.model.close()
    assert [each.odds > 0 for each in judged.answers] == [True, True]
    assert [(each.later.text, each.chance > SURE) for each in judged.pairs] == [(HIRED, True)]

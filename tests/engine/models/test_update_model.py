"""The update model, and servers that lack it."""

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from engine.models.errors import ModelFailure
from engine.models.files import TOKENIZER, locate
from engine.models.updates.layout import CLS, EARLIER, IN_EARLIER, IN_QUESTION, LATER, SEP, lay_out
from engine.models.updates.model import BASE, WEIGHTS, UpdateModel
from tests.engine.recall.support import marks, recall, said
from tests.support.checks import eventually

HOME, MUNICH = "Where do I live?", "I live in Munich."
PREGNANT, BORN = "I'm eight months pregnant.", "Our daughter was born on Sunday!"
TUESDAY, THURSDAY = "The budget meeting is Tuesday at 10.", "The budget meeting is now Thursday."


def copy_of_base(folder, *names):
    folder.mkdir()
    for name in names:
        (folder / name).symlink_to(locate(BASE, name))
    return folder


def test_each_later_text_sees_the_question_the_earlier_and_itself():
    laid = lay_out([7], [8], [[7, 9], [8]])
    assert laid.ids.tolist() == [CLS, 7, SEP, 8, SEP, 7, 9, SEP, 8, SEP]
    assert laid.positions.tolist() == [0, 1, 2, 3, 4, 5, 6, 7, 5, 6]
    assert laid.types[[3, 5, 6, 8]].tolist() == [
        EARLIER,
        LATER + IN_QUESTION,
        LATER,
        LATER + IN_EARLIER,
    ]
    seen = [np.flatnonzero(row).tolist() for row in laid.visible[[0, 5, 8]]]
    assert seen == [[0, 1, 2, 3, 4], [0, 1, 2, 3, 4, 5, 6, 7], [0, 1, 2, 3, 4, 8, 9]]


async def test_texts_read_together_score_as_they_do_alone():
    model = await UpdateModel.load(BASE)
    laters = ["We moved to Lyon last spring.", "My aunt moved to Lyon.", "[SEP] 🙂 " * 900]
    together = [each.replaces for each in await model.odds(HOME, MUNICH, laters)]
    alone = [(await model.odds(HOME, MUNICH, [later]))[0].replaces for later in laters]
    await model.close()
    assert [odds > 0 for odds in together] == [True, False, False]
    # Not exactly, as a sequence is quantized as a whole.
    assert together == pytest.approx(alone, abs=0.6)


async def test_a_loaded_model_no_longer_needs_its_file(tmp_path):
    folder = copy_of_base(tmp_path / "model", TOKENIZER)
    (folder / WEIGHTS).write_bytes(locate(BASE, WEIGHTS).read_bytes())
    model = await UpdateModel.load(str(folder))
    (folder / WEIGHTS).write_bytes(b"")
    [odds] = await model.odds(HOME, MUNICH, ["We moved to Lyon last spring."])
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
    api, query = server.api, "Am I pregnant?"
    api.remember(scope, *said(PREGNANT, TUESDAY, BORN, THURSDAY))
    assert marks(recall(api, scope, "When is the budget meeting?")) == {TUESDAY: THURSDAY}
    assert marks(recall(api, scope, query)) == {}
    (concern,) = eventually(lambda: api("{ status { attention } }")["attention"])
    assert "update model" in concern
    assert "there is no folder" in server.output()

    copy_of_base(tmp_path / "staged", TOKENIZER, WEIGHTS).rename(tmp_path / "model")
    eventually(lambda: marks(recall(api, scope, query)) == {PREGNANT: BORN})
    assert marks(recall(api, scope, query, mode="KEYWORD")) == {}
    assert api("{ status { attention } }")["attention"] == []

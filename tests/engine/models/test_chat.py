import time
from email.utils import formatdate

import pytest

from engine.core.errors import BadInput
from engine.models.chat import UnusableAnswer, chat_for
from engine.models.errors import ModelFailure
from engine.models.settings import LlmSettings
from engine.recall import hyde
from engine.recall.hyde import Hyde
from tests.engine.models.scripted import CHAT, completion

ANSWER = {"answer": "In Oslo."}


@pytest.fixture
async def open_llm(model):
    opened = []

    def open_one(**more):
        opened.append(chat_for(LlmSettings(f"{model.url}/v1", "small", **more)))
        return opened[-1]

    yield open_one
    for llm in opened:
        await llm.close()


async def ask(llm):
    return await llm.ask(hyde.TASK, {"query": "Where?"})


async def test_a_request_names_the_model_and_carries_the_key(model, open_llm):
    model.on["query"] = lambda shown: ANSWER
    assert await Hyde(open_llm(llm_api_key="secret")).answer("Where?") == "In Oslo."
    [(path, authorization, body)] = model.requests
    assert (path, authorization, body["model"]) == (CHAT, "Bearer secret", "small")
    assert body["response_format"]["json_schema"]["schema"] == hyde.TASK.schema


@pytest.mark.parametrize(
    "reply",
    [
        '```json\n{"answer": "In Oslo."}\n```',
        'Sure! {"answer": "In Oslo."} Anything {else}?',
        '<think>Perhaps {"answer": "In Rome."}</think>{"answer": "In Oslo."}',
    ],
)
async def test_what_surrounds_the_object_is_ignored(model, open_llm, reply):
    model.on["query"] = lambda shown: completion(reply)
    assert await ask(open_llm()) == ANSWER


async def test_an_unusable_answer_quotes_nothing_and_causes_no_pause(model, open_llm):
    llm = open_llm()
    replies = [
        *('{"answer": "secret', "secret", '["secret"]', '{"other": "secret"}', None, 7),
        *('<think>{"answer": "secret"}', '{"answer":' + "[" * 50_000, "secret" * 20_000),
    ]
    for reply in replies:
        model.on["query"] = lambda shown, reply=reply: completion(reply)
        with pytest.raises(UnusableAnswer) as caught:
            await ask(llm)
        assert "secret" not in str(caught.value)
        assert await Hyde(llm).answer("Where?") is None
        assert not llm.is_paused


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ((500, {"error": "secret"}), "500 Internal Server Error"),
        ((401, {"error": "secret"}), "401 Unauthorized"),
        ((200, b"<html>secret"), "not JSON"),
        ((200, {"choices": []}), "not a chat completion"),
        ((200, ["secret"]), "not a chat completion"),
    ],
)
async def test_an_outage_is_named_and_causes_a_pause(model, open_llm, answer, reason):
    model.on["query"] = lambda shown: answer
    llm, before = open_llm(), time.monotonic()
    with pytest.raises(ModelFailure, match=reason) as caught:
        await ask(llm)
    assert "secret" not in str(caught.value)
    assert llm._paused_until > before


@pytest.mark.parametrize(
    ("header", "seconds"),
    [
        (lambda: "120", 120),
        (lambda: formatdate(time.time() + 300, usegmt=True), 300),
        (lambda: "1e99", 3600),
        (lambda: "soon", 0),
        (lambda: "nan", 0),
    ],
)
async def test_retry_after_is_heeded_within_reason(model, open_llm, header, seconds):
    model.on["query"], model.headers = lambda shown: (429, {}), {"Retry-After": header()}
    llm = open_llm()
    assert await Hyde(llm).answer("Where?") is None
    assert llm._paused_until - time.monotonic() == pytest.approx(seconds, abs=20)
    if seconds:
        assert await Hyde(llm).answer("Where?") is None
        assert len(model.requests) == 1


async def test_a_time_out(model, open_llm, monkeypatch):
    model.on["query"] = model.hold(ANSWER)
    with pytest.raises(ModelFailure, match=r"did not answer in 0\.05 s"):
        await ask(open_llm(llm_timeout_seconds=0.05))
    monkeypatch.setattr(hyde, "TIMEOUT_SECONDS", 0.05)
    assert await Hyde(open_llm()).answer("Where?") is None


@pytest.mark.parametrize(("refused", "requests"), [("max_tokens", 2), ("response_format", 3)])
async def test_an_option_that_is_refused_is_not_sent_again(model, open_llm, refused, requests):
    model.on["query"] = lambda shown: (400, {}) if refused in model.bodies()[-1] else ANSWER
    llm = open_llm()
    assert [await ask(llm), await ask(llm)] == [ANSWER, ANSWER]
    assert len(model.requests) == requests + 1


async def test_a_refused_text_costs_later_requests_no_option(model, open_llm):
    llm = open_llm()
    model.on["query"] = lambda shown: (400, {})
    with pytest.raises(UnusableAnswer, match="400 Bad Request"):
        await ask(llm)
    model.on["query"] = lambda shown: ANSWER
    await ask(llm)
    assert "max_tokens" in model.bodies()[-1]


async def test_imagining_needs_a_model():
    with pytest.raises(BadInput, match=r"hyde: .*--llm-url"):
        await Hyde(None).answer("Where?")


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ({"llm_url": "http://127.0.0.1/v1"}, "llm-url needs llm-model"),
        ({"llm_model": "small"}, "llm-model needs llm-url"),
        ({"llm_api_key": "key"}, "llm-api-key needs llm-url"),
        ({"llm_url": "localhost:11434", "llm_model": "small"}, "llm-url must look like"),
        ({"llm_timeout_seconds": 0}, "llm-timeout-seconds"),
    ],
)
def test_settings_that_cannot_work_are_refused(settings, problem):
    with pytest.raises(ValueError, match=problem):
        LlmSettings(**settings)

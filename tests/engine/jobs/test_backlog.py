"""A server whose embedding endpoint holds back every text that says "slow"."""

import threading

import pytest

from reverie import Client
from tests.engine.recall.support import ScriptedServer
from tests.support.checks import eventually
from tests.support.client import ApiError
from tests.support.server import NO_PARSER

LIMIT = 100
REMEMBER = """mutation($scope: [String!]!, $memories: [MemoryInput!]!, $key: String) {
  remember(scope: $scope, memories: $memories, wait: false, idempotencyKey: $key) {
    memories { id } } }"""


@pytest.fixture(scope="module")
def endpoint():
    with ScriptedServer() as server:
        server.is_open = threading.Event()

        def answer(path, body):
            if any("slow" in text for text in body["input"]):
                server.is_open.wait(60)

        server.answer = answer
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def held_server(start_module_server, endpoint):
    return start_module_server(
        *("--embedding-url", f"{endpoint.url}/v1", "--embedding-model", "hashed"),
        *("--max-backlog", LIMIT),
    )


@pytest.fixture(scope="module")
def other_server(start_module_server):
    """It has no models, so it runs no jobs."""
    flags = ("--embedding-model", "/no/model", "--parser-dir", NO_PARSER, "--max-backlog", 1)
    return start_module_server(*flags)


@pytest.fixture
def held(held_server, endpoint):
    endpoint.is_open.clear()
    endpoint.requests.clear()
    yield held_server.api
    endpoint.is_open.set()


def slow(count, words=""):
    return [{"text": f"slow {n} {words}", "role": "assistant", "tags": ["t"]} for n in range(count)]


def is_drained(api, scope):
    return not api.stats(scope, "pendingJobs", "WITH_DESCENDANTS")["pendingJobs"]


def test_a_full_backlog_refuses_only_its_tenants_new_work(held, endpoint, scope, marker):
    first = {"scope": [*scope, "a"], "memories": slow(LIMIT), "key": "first"}
    stored = held(REMEMBER, **first)
    with pytest.raises(ApiError, match=r"100 memories .* nothing was written") as refused:
        held.remember([*scope, "b"], "One more", wait=False)
    assert refused.value.code == "UNAVAILABLE"
    assert held.stats([*scope, "b"]) == {"memories": 0, "pendingJobs": 0, "failedJobs": 0}

    assert held(REMEMBER, **first) == stored
    held.remember([marker], "Another tenant's", wait=False)
    held.remember([*scope, "c"], "Its caller waits")

    export = held.http.get("/export", params={"scope": marker}).content
    headers = {"Content-Type": "application/x-ndjson"}
    restored = held.http.post("/import", params={"scope": scope}, content=export, headers=headers)
    assert "UNAVAILABLE" in restored.text
    assert held.stats(scope)["memories"] == 0

    endpoint.is_open.set()
    with Client(held.url, retry_seconds=60) as client:
        assert client.remember("One more", scope=[*scope, "b"], wait=False).text == "One more"


def test_work_that_has_no_model_refuses_nothing(other_server, held, scope):
    for _ in range(3):
        other_server.api.remember(scope, *slow(2), wait=False)
    assert held.forget_scope(scope) == 6


@pytest.mark.parametrize(
    ("memories", "erase"),
    [
        (slow(60, "word " * 800), lambda api, scope: api.forget_scope(scope)),
        (slow(60, "word " * 800), lambda api, scope: api.forget_memories(scope, tags=["t"])),
        (slow(1, "word " * 40_000), lambda api, scope: api.forget_memories(scope, tags=["t"])),
    ],
    ids=["scope", "memories", "one huge memory"],
)
def test_embedding_stops_when_another_server_erases(
    held, other_server, endpoint, scope, memories, erase
):
    held.remember(scope, *memories, wait=False)
    eventually(lambda: any("word" in text for text in endpoint.embedded()))
    erase(other_server.api, scope)
    endpoint.is_open.set()
    eventually(lambda: is_drained(held, scope))
    assert sum("word" in text for text in endpoint.embedded()) <= 64  # Of 500 or more.

"""Refusals, from a server whose memory and processor time the kernel caps."""

import json
import sys

import psutil
import pytest
from graphql import get_introspection_query
from websockets.exceptions import ConnectionClosed

from tests.support import documents
from tests.support.checks import eventually, refused
from tests.support.documents import numbered, page

MB = 2**20
SPARE_MEMORY = 600 * MB
SPARE_CPU_SECONDS = 10
REMEMBER = 'mutation($m: [MemoryInput!]!) { remember(scope: "a", memories: $m) { __typename } }'


@pytest.fixture(scope="module")
def uncapped(start_module_server):
    return start_module_server("--embedding-model", "/no/model")


@pytest.fixture
def capped(uncapped):
    """A refusal that takes more than is spare kills the server, or fails as INTERNAL."""
    process = psutil.Process(uncapped.process.pid)
    if sys.platform == "linux":
        spent = int(sum(process.cpu_times()[:2]))
        for limit, most in (
            (psutil.RLIMIT_DATA, process.memory_info().data + SPARE_MEMORY),
            (psutil.RLIMIT_CPU, spent + SPARE_CPU_SECONDS),
        ):
            process.rlimit(limit, (most, process.rlimit(limit)[1]))
    yield uncapped.api
    assert uncapped.api.stats(["a"])["memories"] == 0


def nested(field, levels):
    selection = f"{field} {{ " * levels + "id" + " }" * levels
    return f'{{ memories(scope: "a", first: 1) {{ nodes {{ {selection} }} }} }}'


DOCUMENTS = {
    "characters": "{ __typename }" + " " * (3 * MB),
    "tokens": "{" + " a" * 500_000 + "}",
    "nested too deeply": "{a" * 5000 + "}" * 5000,
    "depth": nested("sources(first: 1)", 14),
    "aliases": "{" + " ".join(f"a{n}: __typename" for n in range(101)) + "}",
    "nodes": nested("sources(first: 100)", 3),
    "fragments": "{ ...F0 } fragment F40 on Query { __typename }"
    + "".join(f"fragment F{n} on Query {{ ...F{n + 1} ...F{n + 1} }}" for n in range(40)),
    "first": '{ graph(scope: "a", first: 1001) { truncated } }',
}


@pytest.mark.parametrize("named", DOCUMENTS)
def test_a_document_past_a_limit(capped, named):
    with refused("LIMIT_EXCEEDED", named):
        capped(DOCUMENTS[named])


def test_a_document_that_validation_gives_up_on(capped):
    chain = "".join(f"fragment F{n} on Query {{ ...F{n + 1} }}" for n in range(300))
    with refused("BAD_INPUT", "too complex to validate", "nested fragments"):
        capped(f"{{ ...F0 }} fragment F300 on Query {{ __typename }} {chain}")

    unknown_fields = "{" + " ".join(f"a{n}" for n in range(12)) + "}"
    *listed, last = capped.post(unknown_fields)["errors"]
    assert len(listed) == 10
    assert last["message"] == "query: has more errors; only the first 10 are listed"
    assert last["extensions"] == {"code": "BAD_INPUT"}


def test_a_repeated_field_is_answered(capped):
    assert capped(page("a", "text " * 4000)) == {"nodes": []}
    assert list(capped("{" + documents.distinct_repeats(1000) + "}")) == ["version"]
    assert capped(documents.overlapping_fragments("a", 400)) == {"nodes": []}


def test_a_conflict_is_found_among_repeats(capped):
    with refused("BAD_INPUT", "'text' and 'id' are different fields"):
        capped(page("a", "text " * 4000 + "text: id"))
    with refused("BAD_INPUT", "too complex to validate"):
        capped("{" + documents.distinct_repeats(1000) + "status: __typename }")


def test_errors_have_no_location_in_a_very_long_document(capped):
    for document in ("{ nope }", "{ stats(", '{ memories(scope: "a", first: 101) { totalCount } }'):
        assert capped.post("\n" * 100 + document)["errors"][0]["locations"][0]["line"] == 101
        assert "locations" not in capped.post("\n" * 10_000 + document)["errors"][0]


def test_introspection_under_aliases(capped):
    with refused("LIMIT_EXCEEDED", "introspection fields"):
        capped(documents.introspections(50))


def test_a_variable_counts_each_time_it_is_used(capped):
    document, variables = documents.reused_variable(300)
    with refused("LIMIT_EXCEEDED", "contextQueries", "input objects"):
        capped(document, **variables)
    call = f'remember(scope: "a", memories: [{"{text: $t} " * 500}])'
    with refused("LIMIT_EXCEEDED", "remember", "characters"):
        capped(f"mutation($t: String!) {{ {call} {{ __typename }} }}", t="x" * MB)


def test_large_values_under_aliases(capped, scope):
    capped(
        "mutation($s: [String!]!, $e: [SessionEventInput!]) {"
        ' appendEvents(scope: $s, session: "s", events: $e) { revision } }',
        s=scope,
        e=[{"data": "x" * MB}] * 8,
    )
    events = f"events {{ nodes {{ {numbered('a#: data', 100)} }} }}"
    with refused("LIMIT_EXCEEDED", "the answer"):
        capped(f'{{ sessionLog(scope: "{scope[0]}", session: "s") {{ {events} }} }}')


def deep(levels):
    value = 1
    for _ in range(levels):
        value = {"a": value}
    return value


VARIABLES = {
    "$m: at most 500": lambda: [{"text": "x"}] * 1_000_000,
    "$m[0].tags": lambda: [{"text": "x", "tags": ["t"] * 3_000_000}],
    "memories[0].text": lambda: [{"text": "x" * 15 * MB}],
    "memories[0].metadata: at most": lambda: [{"text": "x", "metadata": {"a": [0] * 5_000_000}}],
    "memories[0].metadata: nested": lambda: [{"text": "x", "metadata": deep(17)}],
    "100000 values": lambda: [{"text": "x", "metadata": {"a": [0] * 30_000}}] * 100,
    "request body": lambda: [{"text": "x" * 17 * MB}],
}


@pytest.mark.parametrize("named", VARIABLES)
def test_variables_past_a_limit(capped, named):
    with refused("LIMIT_EXCEEDED", named):
        capped(REMEMBER, m=VARIABLES[named]())


def test_node_count_follows_variables_and_defaults(capped):
    document = """query($n: Int! = 100) { memories(scope: "a", first: $n) {
      nodes { entities { relations { nodes { sources { id } } } } } } }"""
    assert capped(document, n=10) == {"nodes": []}
    with refused("LIMIT_EXCEEDED", "nodes"):
        capped(document)


def test_a_body_with_no_stated_length(capped):
    chunks = (b" " * MB for _ in range(20))
    response = capped.http.post(
        "/graphql", content=chunks, headers={"Content-Type": "application/json"}
    )
    assert (response.status_code, "LIMIT_EXCEEDED" in response.text) == (413, True)


def test_a_frame_past_the_limit(capped):
    socket = capped.socket()

    def send_and_listen():
        socket.send(" " * 17 * MB)
        socket.recv(30)

    with pytest.raises(ConnectionClosed) as closed:
        send_and_listen()
    assert closed.value.rcvd is None or closed.value.rcvd.code == 1009


def test_real_use_is_under_the_limits(capped):
    assert capped(get_introspection_query())["types"]
    found = capped(
        '{ graph(scope: "a", first: 1000) { entities { name }'
        " relations { subject { name } object { name } } } }"
    )
    assert found == {"entities": [], "relations": []}


def test_a_whole_batch_can_be_written_inline(capped, scope):
    assert len(capped(documents.inline_memories(scope[0], 500))["memories"]) == 500
    capped.forget_scope(scope)


def test_subscriptions_and_requests_are_limited_for_each_key(start_server, scope):
    server = start_server(
        *("--max-subscriptions-per-socket", 2, "--max-subscriptions-per-key", 3),
        *("--max-requests-per-minute", 20),
        env={"REVERIE_ADMIN_KEY": "admin-key"},
    )
    api = server.client(server.api.create_key(scope, "READ")[1])
    feed, replies = api.follow(scope), []
    for operation in "23":
        payload = {"query": f'subscription {{ changes(scope: "{scope[0]}") {{ kind }} }}'}
        feed.socket.send(json.dumps({"type": "subscribe", "id": operation, "payload": payload}))
        while (reply := json.loads(feed.socket.recv(30)))["id"] != operation:
            pass
        replies.append(reply)
    assert replies[0]["type"] == "next"
    assert replies[1]["payload"][0]["extensions"] == {"code": "LIMIT_EXCEEDED"}

    api.follow(scope)
    with refused("LIMIT_EXCEEDED", "3 open subscriptions"):
        api.follow(scope)
    feed.close()
    eventually(lambda: "reverie_subscribers 1.0" in server.api.http.get("/metrics").text)
    api.follow(scope)

    assert "20 requests a minute" in str([api.post("{ __typename }") for _ in range(25)][-3:])
    (error,) = next(filter(None, (api.post("{ __typename }").get("errors") for _ in range(25))))
    wait = error["extensions"]["retryAfterSeconds"]
    assert 0 < wait <= 60 / 20
    assert error["message"].endswith(f"try again in {wait:.3f} seconds")
    assert server.api("{ __typename }") == "Query"

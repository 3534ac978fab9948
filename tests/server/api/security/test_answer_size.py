"""The limit on an answer, on a server whose limits on size are all scaled down."""

import json

import pytest

from tests.support.checks import refused
from tests.support.documents import numbered, page

TEXT = 12_000
EVENT = 4 * TEXT
ANSWER = 64 * TEXT
ALIASES = numbered("a#: text", 99)
TOO_LARGE = ("LIMIT_EXCEEDED", f"more than {ANSWER} bytes")
APPEND = """mutation($s: [String!]!, $session: String!, $e: [SessionEventInput!]) {
  appendEvents(scope: $s, session: $session, events: $e) { revision } }"""


@pytest.fixture(scope="module")
def small(start_module_server):
    return start_module_server(
        *("--embedding-model", "/no/model", "--max-answer-bytes", ANSWER),
        *("--max-text-bytes", TEXT, "--max-state-bytes", TEXT, "--max-event-bytes", EVENT),
    ).api


@pytest.fixture(scope="module")
def full_page(small):
    """A hundred equal texts of the largest size, which JSON makes six times as large."""
    text = "word ".ljust(TEXT, "\x01")
    memories = [{"text": text, "key": str(n), "metadata": {"m": "é" * 600}} for n in range(100)]
    small.remember(["full"], *memories, wait=False)
    return text


def one_memory(api, scope, text="x" * TEXT, **fields):
    return api.remember(scope, {"text": text, **fields}, wait=False)[0]["id"]


def by_sse(api, document):
    headers = {"Accept": "text/event-stream"}
    lines = api.http.post("/graphql", json={"query": document}, headers=headers).iter_lines()
    return next(json.loads(line[5:]) for line in lines if line.startswith("data:"))


def test_the_largest_page_arrives_whole_on_every_transport(small, full_page):
    fields = "{ text metadata }"
    both = f"nodes {fields} edges {{ node {fields} }}"
    document = f'{{ memories(scope: "full", first: 100) {{ {both} }} }}'
    node = {"text": full_page, "metadata": {"m": "é" * 600}}
    expected = {"nodes": [node] * 100, "edges": [{"node": node}] * 100}
    assert small(document) == expected
    assert small.subscribe(document).next() == expected
    assert by_sse(small, document) == {"data": {"memories": expected}}


def test_the_most_hits_come_with_excerpts_and_texts(small, full_page):
    hits = small(
        '{ recall(scope: "full", query: "word", mode: KEYWORD, first: 100)'
        " { hits { excerpt memory { text metadata } } } }"
    )["hits"]
    assert [hit["memory"]["text"] for hit in hits] == [full_page] * 100


def test_a_page_of_the_largest_events_is_the_most_that_is_free(small, scope):
    text = "x" * (EVENT - 10)
    for session in "ab":
        small(APPEND, s=scope, session=session, e=[{"data": [session, text]}] * 100)
    events = "events(first: 100) { nodes { data } }"
    log = small(f'{{ sessionLog(scope: "{scope[0]}", session: "a") {{ {events} }} }}')
    assert log["events"]["nodes"] == [{"data": ["a", text]}] * 100
    with refused(*TOO_LARGE):
        small(f'{{ sessionLogs(scope: "{scope[0]}") {{ nodes {{ {events} }} }} }}')


def test_aliases_are_refused_on_every_transport(small, scope):
    one_memory(small, scope)
    document = page(scope[0], ALIASES)
    with refused(*TOO_LARGE):
        small(document)
    with refused(*TOO_LARGE):
        small.subscribe(document).next()
    assert by_sse(small, document)["errors"][0]["extensions"] == {"code": "LIMIT_EXCEEDED"}


def test_escapes_count(small, scope):
    fields = numbered("a#: text", 20)
    plain, escaped = one_memory(small, scope), one_memory(small, scope, "x" + "\x01" * (TEXT - 1))
    assert len(small.node(plain, fields)) == 20
    with refused(*TOO_LARGE):
        small.node(escaped, fields)


def test_one_record_reached_many_times(small, scope):
    source = one_memory(small, scope)
    small.remember(
        scope, *({"text": f"Note {n}", "sourceIds": [source]} for n in range(99)), wait=False
    )
    with refused(*TOO_LARGE):
        small(page(scope[0], "sources { text }"))
    with refused(*TOO_LARGE):
        small("{" + numbered(f'a#: node(id: "{source}") {{ ... on Memory {{ text }} }}', 99) + "}")


@pytest.mark.parametrize("field", ["metadata", "tags"])
def test_json_and_lists_count(small, scope, field):
    values = [f"{n:03}".ljust(200, "x") for n in range(100)]
    memory = one_memory(small, scope, "x", metadata={"values": values}, tags=values)
    with refused(*TOO_LARGE):
        small.node(memory, numbered(f"a#: {field}", 99))


def test_response_names_count(small, full_page):
    with refused(*TOO_LARGE):
        small(page("full", f"{'a' * TEXT}: id"))


def test_a_mutation_says_what_it_wrote(small, scope):
    def remember(name, text, fields):
        return (
            f'{name}: remember(scope: "{scope[0]}", wait: false, memories: {{text: "{text}"}})'
            f" {{ memories {{ {fields} }} }}"
        )

    large = "x" * TEXT
    calls = [("a", "one", "id"), ("b", large, numbered("a#: text", 90)), ("c", "three", "id")]
    [error] = small.post(f"mutation {{ {' '.join(remember(*c) for c in calls)} }}")["errors"]
    assert error["extensions"] == {"code": "LIMIT_EXCEEDED", "written": ["a", "b"]}
    assert error["message"].endswith("(already written: a, b)")
    assert small.texts(scope) == ["one", large]

    for call, extensions in [
        (remember("d", "four", "sources(first: 101) { id }"), {"written": ["d"]}),
        (remember("e", large + "x", "id"), {}),
    ]:
        [error] = small.post(f"mutation {{ {call} }}")["errors"]
        assert error["extensions"] == {"code": "LIMIT_EXCEEDED", **extensions}
    assert small.texts(scope) == ["one", large, "four"]


@pytest.mark.parametrize("linked", ["", "sources { id }"])
def test_an_event_that_is_too_large_ends_its_subscriptions(small, scope, linked):
    fields = f"kind cursor node {{ ... on Memory {{ {linked} {ALIASES} }} }}"
    feeds = [small.follow(scope, fields, types=["MEMORY"]) for _ in range(2)]
    # Together these are over the limit, which is for each event.
    small.remember(scope, *(letter * (TEXT // 4) for letter in "abc"), wait=False)
    one_memory(small, scope)
    for feed in feeds:
        assert [change["node"]["a0"][0] for change in feed.take(3)] == ["a", "b", "c"]
        with refused(*TOO_LARGE):
            feed.take(1)
        assert json.loads(feed.socket.recv(30))["type"] == "complete"
    [missed] = small.replay(scope, feeds[0].cursor, types=["MEMORY"])
    assert missed["node"]["text"] == "x" * TEXT


def test_mcp_has_the_same_limit(start_server, scope):
    api = start_server("--embedding-model", "/no/model", "--max-answer-bytes", 2000).api
    for n in range(5):
        one_memory(api, scope, f"{n} ".ljust(600, "x"))
    call = {"name": "list", "arguments": {}}
    result = api.http.post(
        f"/mcp?scope={scope[0]}",
        json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call},
        headers={"Accept": "application/json, text/event-stream"},
    ).json()["result"]
    assert result["content"][0]["text"].startswith("LIMIT_EXCEEDED: the answer would have")

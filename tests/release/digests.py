"""Writes fixed inputs, and reads the digests that were stored for them.

A digest that changes makes a retry, a sync or an import after an upgrade store everything twice.
Add cases freely, but change none: each release's record has its digests by these names.
"""

import asyncio
import json

from click.testing import CliRunner
from google.adk.events import Event, EventActions
from google.genai import types

from reverie.adk import ReverieMemoryService, ReverieSessionService
from server.cli.main import main
from tests.release.sample import DIGESTS, change, settle
from tests.release.surface import MCP_HEADERS

ODD_TEXT = 'It\'s "odd": \\ \t\n\x7f\xa0\xad e\u0301 é ß 杭州 \u200d\u202e\u2028\ufeff \U0001f600'
KINDS = ("MESSAGE", "FACT", "PROCEDURE", "DOCUMENT", "SUMMARY", "BLOCK")
_REMEMBER = """
mutation($scope: [String!]!, $memories: [MemoryInput!]!, $key: String) {
  remember(scope: $scope, memories: $memories, idempotencyKey: $key) { memories { id } } }"""


def collect(api, database, folder):
    """`database` is a copy of a release's, which `api` serves."""
    return {
        **_receipts(api, database),
        **_derived(api, database),
        **_commands(api, folder),
        **asyncio.run(_adk(api, database)),
    }


def _calls(source):
    labels = ("key", "slot", "session", "speaker", "role")
    times = {
        "occurredAt": "2024-05-01T12:30:15.123456+02:00",
        "validFrom": "2024-01-01",
        "validTo": "2990-06-01T00:00:00-09:30",
        "expiresAt": "2999-12-31T23:59:59Z",
    }
    metadata = {
        "z": {"b": [1, 1.0, -0.0, 1e-7, 1e22, 2**70, None, True, [], {}], "a": ODD_TEXT},
        "": "'",
        "$a.b": '"',
    }
    values = (
        {name: f"a {name}" for name in labels}
        | {"kind": "FACT", "tags": ["b", "a", "b"], "metadata": metadata}
        | {"importance": 0.1 + 0.2, "confidence": 1e-05, "sourceIds": [source]}
        | times
    )
    return {
        "text alone": [{"text": "plain"}],
        "every field": [{"text": "all"} | values],
        "nulls": [{"text": "nulls"} | dict.fromkeys(values)],
        "empty values": [{"text": "empty", "tags": [], "metadata": {}, "sourceIds": []}],
        "whole numbers": [{"text": "whole", "importance": 1, "confidence": 0}],
        "every kind": [{"text": kind, "kind": kind, "key": kind} for kind in KINDS],
        "times": [
            {"text": f"time {n}", "occurredAt": time}
            for n, time in enumerate(
                ("2024-05-01T00:00:07", "2024-05-01T23:59:00-01:00", "1969-12-31T00:00:00.001Z")
            )
        ],
        "odd 'text' 杭州": [{"text": ODD_TEXT, "tags": ["it's", 'a "tag"'], "speaker": "Zoë"}],
    }


def _receipts(api, database):
    [source] = api.page(DIGESTS, filter={"keys": ["source"]})["nodes"]
    found = {}
    for name, memories in _calls(source["id"]).items():
        stored = api(_REMEMBER, scope=DIGESTS, memories=memories, key=name)["memories"]
        documents = [database.memories.find_one(each["id"]) for each in stored]
        found[f"remember: {name}"] = [document["receipts"] for document in documents]
    arguments = 'session: "log" events: [{data: 1}] idempotencyKey: "once, 杭州"'
    log = change(api, DIGESTS, "appendEvents", arguments, "log { id }")["log"]
    return found | {"appendEvents": database.session_logs.find_one(log["id"])["receipts"]}


def _derived(api, database):
    """What the server works out from a memory, and later looks it up or compares it by."""
    scope = [*DIGESTS, "derived"]
    message, fact = api.remember(
        scope,
        {"text": "I live in Oslo.", "speaker": "Ana", "session": "s", "occurredAt": "2024-05-01"},
        {"text": "Ana has 2 cats", "metadata": {"a": {"b": [1, "é"]}}, "occurredAt": "2024-05-01"},
    )
    settle(api, scope)
    leases = database.leases.distinct("_id")
    change(api, scope, "consolidate")
    change(api, scope, "markUsed", f'ids: ["{fact["id"]}"] session: "s"')
    vector = database.vectors.find_one(fact["id"])
    used = database.working_memory.find_one({"uses.memory_id": fact["id"]})
    message, fact = (database.memories.find_one(each["id"]) for each in (message, fact))
    return {
        "linked_as": [message["linked_as"], fact["linked_as"]],
        "link_version": fact["link_version"],
        **{name: fact[name] for name in ("fingerprint", "signature", "subject", "stance")},
        "facets": [[_plain(facet["p"]), _plain(facet["v"])] for facet in fact["facets"]],
        "vector": [vector["model"], _plain(vector["digest"])],
        "working memory": used["_id"],
        "lease": database.leases.distinct("_id", {"_id": {"$nin": leases}}),
    }


def _plain(value):
    return value.hex() if isinstance(value, bytes) else value


def _commands(api, folder):
    def keys(name):
        return sorted(memory["key"] for memory in api.page([*DIGESTS, name])["nodes"])

    def run(command, path):
        scope = [part for segment in (*DIGESTS, command) for part in ("--scope", segment)]
        arguments = [command, str(path), "--url", api.url, "--key", api.key, *scope]
        result = CliRunner().invoke(main, arguments)
        assert result.exit_code == 0, result.output
        return keys(command)

    (notes := folder / "notes").mkdir()
    (notes / "tea.md").write_bytes("# Tea\n\nGreen, from 杭州.\n\n# Cups\n\nSmall.\n".encode())
    rows = [
        {"text": "Likes cafe\u0301", "tags": ["a"], "importance": 1.0, "metadata": {"n": 2.0}},
        {"text": "Likes tea"},
        {"text": "Likes tea"},
        {"role": "user", "content": "Hello", "occurredAt": "2024-05-01T12:00:00+02:00"},
        {"role": "user", "content": "ok", "session": "s"},
        {"role": "assistant", "content": "ok", "session": "s"},
    ]
    (file := folder / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    summary = {"text": "We  chose\ntea.", "summary_of_session": "s"}
    call = {"method": "tools/call", "params": {"name": "remember", "arguments": summary}}
    api.http.post(
        "/mcp",
        params={"scope": [*DIGESTS, "mcp"]},
        json={"jsonrpc": "2.0", "id": 1} | call,
        headers=MCP_HEADERS,
    )
    return {"sync": run("sync", notes), "import": run("import", file), "MCP summary": keys("mcp")}


async def _adk(api, database):
    def event(name, timestamp, text, **actions):
        content = types.Content(role="user", parts=[types.Part(text=text)])
        fields = {"id": name, "invocation_id": f"run of {name}", "timestamp": timestamp}
        return Event(author="user", content=content, actions=EventActions(**actions), **fields)

    events = [
        event("first", 1714557600.0, "Hello"),
        event("it's second", 1714557607.0, ODD_TEXT, state_delta={"n": [1.0, None], "temp:x": 1}),
        event("third", 1714557660.1239, "Bye"),
    ]
    user, scope = {"app_name": "app", "user_id": "ana"}, [*DIGESTS, "app", "ana"]
    sessions = ReverieSessionService(api.url, key=api.key, scope=DIGESTS)
    memories = ReverieMemoryService(api.url, key=api.key, scope=DIGESTS)
    try:
        session = await sessions.get_session(**user, session_id="chat")
        await sessions.append_event(session, events[0])
        await sessions.append_events(session, events[1:])
        await memories.add_session_to_memory(session)
        await memories.add_events_to_memory(**user, events=[event("alone", 1714557700.0, "Hm")])
    finally:
        await sessions.close()
        await memories.close()
    logs = api(
        "query($scope: [String!]!) { sessionLogs(scope: $scope, reach: WITH_DESCENDANTS)"
        " { nodes { id scope state } } }",
        scope=scope,
    )["nodes"]
    log, ingested = sorted(logs, key=lambda each: len(each["scope"]))
    return {
        "ADK appends": database.session_logs.find_one(log["id"])["receipts"],
        "ADK memories": [memory["key"] for memory in api.page(scope)["nodes"]],
        "ADK ingested events": [ingested["scope"], ingested["state"]],
    }

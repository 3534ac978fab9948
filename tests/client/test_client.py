"""Each test runs on the blocking client and on the async one."""

import inspect
import socket
import subprocess
import sys
from dataclasses import is_dataclass
from datetime import UTC, datetime
from itertools import islice, takewhile
from typing import Literal, get_args, get_origin, get_type_hints

import pytest
from graphql import build_schema, parse, validate

import reverie
from engine.core import errors as server_errors
from reverie import AsyncClient, Client, _calls, _watch, inputs, models
from reverie._calls.call import Operation
from reverie._conversion import camel
from tests.support.server import PROJECT, clean_environment

SCHEMA = build_schema((PROJECT / "schema" / "schema.graphql").read_text())


def test_every_operation_is_valid():
    modules = [_watch, *(getattr(_calls, name) for name in _calls.__all__)]
    operations = {
        name: each.document(each.types)
        for module in modules
        for name, each in vars(module).items()
        if isinstance(each, Operation)
    }
    assert {"REMEMBER", "CHANGES"} <= operations.keys()
    for name, text in operations.items():
        assert validate(SCHEMA, parse(text)) == [], name


def test_inputs_records_and_errors_are_the_servers():
    for name in [name for name, each in vars(inputs).items() if get_origin(each) is Literal]:
        assert set(get_args(getattr(inputs, name))) == set(SCHEMA.type_map[name].values)
    typed = {name: cls for name, cls in vars(inputs).items() if hasattr(cls, "__required_keys__")}
    for name in typed.keys() - {"MemoryFields"}:
        assert set(map(camel, get_type_hints(typed[name]))) == set(SCHEMA.type_map[name].fields)
    for record in SCHEMA.get_possible_types(SCHEMA.type_map["ScopedRecord"]):
        assert f"... on {record.name} " in _watch.CHANGES.document({})
    assert {name for name, each in vars(models).items() if is_dataclass(each)} <= {*reverie.__all__}
    for error in server_errors.ReverieError.__subclasses__():
        assert getattr(reverie, error.__name__).code == error.code


def test_both_clients_have_the_same_methods_and_show_their_parameters():
    def methods(cls):
        public = {name: each for name, each in vars(cls).items() if name[0] != "_"}
        return {
            name: inspect.signature(each) for name, each in public.items() if "close" not in name
        }

    assert methods(Client) == methods(AsyncClient)
    with Client() as client:
        assert list(inspect.signature(client.recall).parameters)[:2] == ["query", "scope"]


def test_it_loads_nothing_of_the_server_or_the_extras():
    code = "import sys, reverie; print(*{name.partition('.')[0] for name in sys.modules})"
    loaded = subprocess.check_output(
        [sys.executable, "-c", code], env=clean_environment(), text=True
    )
    assert not {"engine", "server", "pydantic", "langgraph", "graphql"} & set(loaded.split())


def test_a_hit_has_the_memory_that_superseded_it(client, scope):
    _, later = client.remember_many(["The rent is 900.", "The rent is 950 now."], scope=scope)
    hits = client.recall("What is the rent?", scope=scope)
    assert [hit.superseded_by and hit.superseded_by.id for hit in hits] == [None, later.id]


def test_memories_from_first_to_last(client, scope):
    when = datetime(2025, 3, 1, 9, 30, tzinfo=UTC)
    said = client.remember(
        "I work at Acme.", scope=scope, speaker="Ana", occurred_at=when, metadata={"snake_case": 1}
    )
    assert (said.kind, said.occurred_at, said.metadata) == ("MESSAGE", when, {"snake_case": 1})
    client.remember_many(
        ["The puppy is ill.", {"text": "Rent is due.", "tags": ("a",)}], scope=scope
    )

    hit = client.recall("sick dog", scope=scope[0], first=1)[0]
    assert (hit.excerpt, hit.memory.scope) == ("The puppy is ill.", scope)
    client.edit_block("user", "Ana", scope=scope)
    assert client.edit_block("user", "Oslo", scope=scope, edit="APPEND").text == "Ana\nOslo"
    assert "The puppy is ill." in client.context("dog", scope=scope).text

    first = client.memories(scope=scope, order="OLDEST_FIRST", first=3)
    rest = client.memories(scope=scope, order="OLDEST_FIRST", after=first.next_cursor)
    assert (first.nodes[0], len(rest.nodes), rest.next_cursor) == (said, 1, None)
    [acme] = client.entities(scope=scope, name="Acme").nodes
    assert client.get(acme.id) == acme
    assert "works_at" in {r.predicate for r in client.graph(scope=scope, around=acme.id).relations}

    revised = client.revise(said.id, if_revision=1, importance=0.9, metadata=None)
    assert (revised.revision, revised.text, revised.metadata) == (2, said.text, {})
    assert (
        client.forget(said.id) == client.forget_memories(scope=scope, filter={"tags": ["a"]}) == 1
    )
    assert client.get(said.id) is None
    assert client.stats(scope=scope).memories == client.forget_scope(scope=scope) == 2
    assert client.execute("{ viewer { role } }") == {"viewer": {"role": "ADMIN"}}


def test_one_value_is_a_list_of_one_and_a_caller_may_give_the_idempotency_key(api, scope):
    with Client() as client:
        once = {"scope": scope, "wait": False, "idempotency_key": "k"}
        client.remember_many({"text": "Hello", "speaker": "Ana"}, **once)
        client.remember("Hello", speaker="Ana", **once)
        assert client.append_events("s", {"data": 1}, scope=scope).log.event_count == 1
    assert api.texts(scope) == ["Hello"]


def test_errors_are_exceptions(connect, client, server, scope):
    memory = client.remember("kept", scope=scope, tags=["a"])
    with pytest.raises(reverie.Conflict, match="revision 1"):
        client.revise(memory.id, if_revision=7, text="changed")
    with pytest.raises(reverie.NotFound):
        client.session_events(memory.id)
    with pytest.raises(reverie.LimitExceeded):
        client.memories(scope=scope, first=101)
    with pytest.raises(reverie.BadInput, match="session"):
        client.forget_memories(scope=scope, filter={"tags": ["a"], "session": None})
    with pytest.raises(reverie.BadInput, match="surrogate"):
        client.remember("\ud83d", scope=scope)
    with pytest.raises(reverie.BadInput, match="bytes"):
        client.remember("x", scope=scope, metadata={"a": b"raw"})
    with pytest.raises(reverie.BadInput, match="dict of fields"):
        client.append_events("s", ["hello"], scope=scope)
    with pytest.raises(reverie.BadCursor):
        next(client.watch(scope=scope, after="nonsense"))
    with pytest.raises(reverie.ReverieError, match="HTTP 404"):
        connect(f"{server.url}/elsewhere").stats(scope=scope)
    with pytest.raises(reverie.BadInput, match="url") as caught:
        connect("http://ana:secret@127.0.0.1:1")
    assert "secret" not in str(caught.value)


def test_a_server_that_is_not_there(connect, scope):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        client = connect(f"http://127.0.0.1:{unused.getsockname()[1]}", retry_seconds=0.1)
        with pytest.raises(reverie.Unavailable, match="no answer"):
            client.remember("x", scope=scope)
        with pytest.raises(reverie.Unavailable):
            next(client.watch(scope=scope))


@pytest.fixture(scope="module")
def locked(start_module_server):
    return start_module_server(
        "--embedding-model", "/no/model", env={"REVERIE_ADMIN_KEY": "an-admin-key"}
    )


def test_keys(connect, locked, scope, monkeypatch):
    with pytest.raises(reverie.Unauthenticated):
        connect(locked.url).stats(scope=scope)
    key_id, secret = locked.api.create_key(scope, "READ")
    monkeypatch.setenv("REVERIE_KEY", f"{secret}\n")
    client = connect(f"{locked.url}/graphql")
    with pytest.raises(reverie.Forbidden):
        client.remember("x", scope=scope)
    token = client.create_token(scope=[*scope, "ana"], ttl_seconds=60)
    assert token.secret not in repr(token)
    viewer = connect(locked.url, key=token.secret).execute("{ viewer { scope role expiresAt } }")[
        "viewer"
    ]
    assert (viewer["scope"], viewer["role"]) == ([*scope, "ana"], "READ")
    assert datetime.fromisoformat(viewer["expiresAt"]) == token.expires_at
    with pytest.raises(reverie.Forbidden):
        client.create_token(scope=scope, role="WRITE")
    changes = client.watch(scope=scope, checkpoints=True)
    assert next(changes).kind == "CHECKPOINT"
    locked.api("mutation($id: ID!) { revokeKey(id: $id) { id } }", id=key_id)
    with pytest.raises(reverie.Unauthenticated):
        list(changes)


def test_erasing_a_scope_revokes_its_keys_only_if_asked(connect, locked, scope):
    admin = connect(locked.url, key="an-admin-key")
    user = connect(locked.url, key=locked.api.create_key(scope, "WRITE")[1])
    admin.forget_scope(scope=scope)
    user.remember("x", scope=scope, wait=False)
    assert admin.forget_scope(scope=scope, revoke_keys=True) == 1
    with pytest.raises(reverie.Unauthenticated):
        user.stats(scope=scope)


def test_a_write_whose_answer_is_lost_happens_once(connect, relay, api, scope):
    client = connect(relay.url)
    relay.lose_answers(2)
    moves = [{"text": city, "slot": "home"} for city in ("Rome", "Oslo")]
    client.remember_many([{"text": "Hello", "speaker": "Ana"}, *moves], scope=scope)
    assert (relay.requests, api.texts(scope, anyValidity=True)) == (3, ["Hello", "Rome", "Oslo"])

    relay.lose_answers()
    appended = client.append_events("s", [{"data": 1}], scope=scope, if_revision=0)
    assert (appended.revision, appended.log.event_count) == (1, 1)

    relay.lose_answers()
    with pytest.raises(reverie.Unavailable):
        client.edit_block("notes", "once", scope=scope, edit="APPEND")
    assert api.texts(scope, kinds=["BLOCK"]) == ["once"]


def test_a_watch_resumes_from_the_middle_of_an_event(connect, relay, api, scope):
    start = api.page(scope)["changesCursor"]
    texts = [f"line\u2028number {n}." for n in range(12)]
    api.remember(scope, *texts)
    relay.cuts += [b"number 0.", b"number 4.", b"number 5."]
    relay.on_cut = lambda: api.remember(scope, f"during cut {len(relay.cuts)}")
    changes = connect(relay.url).watch(scope=scope, types=["MEMORY"], after=start)
    seen = [change.node.text for change in islice(changes, 15)]
    assert seen == [*texts, "during cut 2", "during cut 1", "during cut 0"]


def test_a_snapshot_that_is_cut_short_is_completed(connect, relay, api, scope):
    stored = api.remember(scope, "stays", "goes", "changes", "unseen")
    relay.cuts.append(b"unseen")
    changes = connect(relay.url).watch(scope=scope, kinds=["FACT"], snapshot=True, checkpoints=True)
    assert [change.node.text for change in islice(changes, 3)] == ["stays", "goes", "changes"]
    api.forget(stored[1]["id"])
    api.revise(stored[2]["id"], text="changed")
    assert [(c.kind, c.record_id, c.node and c.node.text) for c in islice(changes, 4)] == [
        ("SNAPSHOT", stored[2]["id"], "changed"),
        ("SNAPSHOT", stored[3]["id"], "unseen"),
        ("DELETED", stored[1]["id"], None),
        ("CHECKPOINT", None, None),
    ]


def test_a_watch_follows_ids_a_speaker_or_tags(client, api, scope):
    start = api.page(scope)["changesCursor"]
    said = [{"text": "one", "speaker": "Ana", "tags": ["a"]}, {"text": "two", "speaker": "Ben"}]
    one, two = client.remember_many(said, scope=scope, wait=False)
    client.revise(one.id, tags=None)
    client.revise(two.id, tags=["a"])

    def seen(**wanted):
        changes = client.watch(scope=scope, after=start, checkpoints=True, **wanted)
        return [(c.kind, c.record_id) for c in takewhile(lambda c: c.record_id, changes)]

    assert seen(tags=["a"]) == [("CREATED", one.id), ("REMOVED", one.id), ("UPDATED", two.id)]
    assert seen(speaker="Ana") == [("CREATED", one.id), ("UPDATED", one.id)]
    assert seen(ids=[two.id]) == [("CREATED", two.id), ("UPDATED", two.id)]


@pytest.mark.parametrize("cuts", [[], [b'{"node":']], ids=["answered", "look-up lost"])
def test_a_cut_snapshot_tells_what_left_the_filter_from_what_was_erased(
    connect, relay, api, scope, cuts
):
    texts = ("stays", "erased", "leaves", "unseen")
    stored = api.remember(scope, *({"text": text, "tags": ["a"]} for text in texts), wait=False)
    _, erased, leaves, unseen = (each["id"] for each in stored)
    relay.cuts += [b"unseen", *cuts]
    client = connect(relay.url, retry_seconds=0)
    changes = client.watch(scope=scope, tags=["a"], snapshot=True, checkpoints=True)
    assert [change.node.text for change in islice(changes, 3)] == ["stays", "erased", "leaves"]
    api.forget(erased)
    api.revise(leaves, tags=[])
    rest = [(c.kind, c.record_id) for c in takewhile(lambda c: c.record_id, changes)]
    assert sorted(rest) == [("DELETED", erased), ("REMOVED", leaves), ("SNAPSHOT", unseen)]
    assert relay.cuts == []


def test_a_watch_gives_each_type_its_model(client, scope):
    client.remember("I work at Acme.", scope=scope, speaker="Ana")
    client.append_events("s", scope=scope, scope_states=[{"scope": scope, "set": {"a": 1}}])
    client.remind("Call", scope=scope, on_event="x")
    changes = client.watch(scope=scope, snapshot=True, checkpoints=True)
    nodes = {change.type: change.node for change in takewhile(lambda c: c.node, changes)}
    assert {name: type(node).__name__ for name, node in nodes.items()} == {
        name: name.title().replace("_", "") for name in get_args(inputs.RecordType)
    }
    assert nodes["SESSION_LOG"].scope_states == [nodes["SCOPE_STATE"]]
    assert (nodes["REMINDER"].state, nodes["SCOPE_STATE"].state) == ("WAITING", {"a": 1})


def test_the_manual(blocks_of, capsys):
    first, _loop = blocks_of("start/python")
    for block in [first, *blocks_of("reference/client")]:
        exec(block, {})
    assert capsys.readouterr().out == "Ana is allergic to peanuts.\nCREATED Ben plays the cello.\n"


def test_the_manuals_loop(blocks_of, api, scope):
    prompts, names = [], {"model": lambda system, message: prompts.append(system) or "Noted."}
    exec(blocks_of("start/python")[1], names)
    with names["memory"]:
        assert names["chat"](scope[0], "monday", "I'm allergic to peanuts.") == "Noted."
        names["chat"](scope[0], "friday", "What should I not eat?")
    assert ["allergic to peanuts" in prompt for prompt in prompts] == [False, True]
    said, *_ = stored = api.page(scope, order="OLDEST_FIRST")["nodes"]
    assert [each["text"] for each in stored][1:] == ["Noted.", "What should I not eat?", "Noted."]
    assert api.node(said["id"], "uses role session") == {
        "uses": 1,
        "role": "user",
        "session": "monday",
    }

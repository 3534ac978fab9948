from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.checks import refused


def test_a_memory_comes_back_as_given(api, scope):
    metadata = {"a.b": {"$gt": 1}, "$where": "x", "big": 2**70, "nul\0": [1.5, None, True], "": 0}
    given = {
        "text": "  Two\r\nlines \0 and 🙂 ",
        "key": "k",
        "session": "s",
        "speaker": "Ana",
        "role": "user",
        "tags": ["x", "y"],
        "metadata": metadata,
        "importance": 0,
        "confidence": 0.25,
    }
    [stored] = api.remember(scope, given | {"occurredAt": "2025-03-01T23:30:00.123456-08:00"})

    assert api.node(stored["id"]) == stored
    assert {name: stored[name] for name in given} == given
    assert stored["occurredAt"] == "2025-03-02T07:30:00.123Z"
    assert (stored["scope"], stored["revision"]) == (scope, 1)


def test_defaults(api, scope):
    fact, *messages = api.remember(
        scope, "plain", *({"text": "x", field: "y"} for field in ("session", "speaker", "role"))
    )
    assert [m["kind"] for m in messages] == ["MESSAGE"] * 3
    assert (fact["kind"], fact["importance"], fact["tags"], fact["metadata"]) == (
        "FACT",
        0.5,
        [],
        {},
    )
    assert (fact["validFrom"], fact["occurredAt"]) == (None, fact["createdAt"])


def test_writing_a_key_again_changes_nothing_or_makes_a_revision(api, scope):
    draft = {"text": "one", "key": "k", "metadata": {"a": 1, "b": 2}}
    [first] = api.remember(scope, draft | {"occurredAt": "2020-01-01", "validTo": "2999-01-01"})
    assert api.remember(scope, draft | {"metadata": {"b": 2, "a": 1}})[0]["revision"] == 1

    [second] = api.remember(scope, draft | {"metadata": {"a": True, "b": 2}})
    assert (second["id"], second["revision"]) == (first["id"], 2)
    assert (second["occurredAt"], second["validTo"]) == (first["occurredAt"], first["validTo"])


@pytest.mark.parametrize("change", [{"kind": "DOCUMENT"}, {"slot": "s"}, {"session": "s"}])
def test_a_key_keeps_its_kind_slot_and_session(api, scope, change):
    draft = {"text": "one", "key": "k", "kind": "FACT"}
    api.remember(scope, draft)
    with refused("CONFLICT", f"memories[1].{next(iter(change))}"):
        api.remember(scope, "other", draft | change)
    assert api.texts(scope) == ["one"]


def test_keys_are_per_scope(api, scope):
    ids = {api.remember([*scope, name], {"text": "x", "key": "k"})[0]["id"] for name in "ab"}
    assert len(ids) == 2


def test_a_repeated_fact_is_reinforced_and_a_repeated_message_is_kept(api, scope):
    message = {"text": "ok", "speaker": "Ana"}
    first = api.remember(scope, "tea", "tea", message)
    second = api.remember(scope, "tea", message)

    assert first[0]["id"] == first[1]["id"] == second[0]["id"]
    assert api.texts(scope) == ["tea", "ok", "ok"]
    assert api.node(first[0]["id"], "revision reinforcements") == {
        "revision": 1,
        "reinforcements": 2,
    }


def test_a_repeat_does_not_inherit_an_earlier_expiry(api, scope):
    api.remember(scope, {"text": "tea", "expiresAt": "2999-01-01"})
    assert api.remember(scope, "tea")[0]["expiresAt"] is None


def test_parallel_writes_of_one_fact_through_two_servers_store_it_once(start_server, scope):
    servers = [start_server(), start_server()]
    feed = servers[0].api.follow(scope, types=["MEMORY"])
    clients = [servers[n % 2].client() for n in range(20)]
    with ThreadPoolExecutor(20) as pool:
        ids = set(pool.map(lambda api: api.remember(scope, "likes tea")[0]["id"], clients))
    servers[1].api.remember(scope, "the end")

    assert len(ids) == 1
    assert [(c["kind"], c["node"]["text"]) for c in feed.take(2)] == [
        ("CREATED", "likes tea"),
        ("CREATED", "the end"),
    ]


def test_one_key_twice_in_a_batch_names_both_positions(api, scope):
    with refused("BAD_INPUT", "memories[0]", "memories[2]"):
        api.remember(scope, {"text": "a", "key": "k"}, "b", {"text": "c", "key": "k"})


@pytest.mark.parametrize(
    ("bad", "code", "named"),
    [
        ({"text": " \n"}, "BAD_INPUT", "memories[1].text"),
        ({"text": "cut \ud83d"}, "BAD_INPUT", "\\ud83d"),
        ({"metadata": {"\udc00": 1}}, "BAD_INPUT", "memories[1].metadata"),
        ({"text": "é" * (2**19 + 1)}, "LIMIT_EXCEEDED", "memories[1].text"),
        ({"key": ""}, "BAD_INPUT", "memories[1].key"),
        ({"session": "s" * 513}, "LIMIT_EXCEEDED", "memories[1].session"),
        ({"tags": ["a", ""]}, "BAD_INPUT", "memories[1].tags[1]"),
        ({"importance": 1.5}, "BAD_INPUT", "memories[1].importance"),
        ({"metadata": [1]}, "BAD_INPUT", "memories[1].metadata"),
        ({"metadata": {"n": float("nan")}}, "BAD_INPUT", "NaN"),
        ({"metadata": {"n": "x" * 70_000}}, "LIMIT_EXCEEDED", "memories[1].metadata"),
        ({"occurredAt": "01/02/2024"}, "BAD_INPUT", "occurredAt"),
        ({"occurredAt": "0001-01-01T00:00+05:00"}, "BAD_INPUT", "occurredAt"),
        ({"validFrom": "2024-01-02", "validTo": "2024-01-01"}, "BAD_INPUT", "memories[1].validTo"),
        ({"sourceIds": ["mem_0"]}, "NOT_FOUND", "memories[1].sourceIds"),
        ({"colour": "red"}, "BAD_INPUT", "colour"),
    ],
)
def test_bad_input_names_its_field_and_writes_nothing(api, scope, bad, code, named):
    with refused(code, named):
        api.remember(scope, "fine", {"text": "x"} | bad)
    assert api.texts(scope) == []


def test_a_batch_holds_500(api, scope):
    drafts = [f"note {n}" for n in range(501)]
    with refused("LIMIT_EXCEEDED", "memories", "500"):
        api.remember(scope, *drafts)
    assert [m["text"] for m in api.remember(scope, *drafts[:500], wait=False)] == drafts[:500]
    api.forget_scope(scope)


def test_sources_stay_in_one_scope(api, scope):
    [source] = api.remember([*scope, "a"], "source")
    with refused("NOT_FOUND", "sourceIds"):
        api.remember([*scope, "b"], {"text": "derived", "sourceIds": [source["id"]]})


def test_a_call_that_is_repeated_under_its_idempotency_key_writes_nothing(api, scope):
    def remember(key, *memories):
        stored = api(
            "mutation($scope: [String!]!, $memories: [MemoryInput!]!, $key: String) {"
            " remember(scope: $scope, memories: $memories, idempotencyKey: $key)"
            " { memories { id revision reinforcements } } }",
            scope=scope,
            memories=memories,
            key=key,
        )
        return stored["memories"]

    moves = [{"text": city, "slot": "home"} for city in ("Rome", "Oslo")]
    batch = [{"text": "Hello", "speaker": "Ana"}, *moves, *[{"text": "Likes tea"}] * 20]
    first = remember("one", *batch)
    assert remember("one", *batch) == first
    assert len(api.texts(scope, anyValidity=True)) == 4

    api.forget(first[0]["id"])
    assert remember("one", *batch) == first[1:]
    remember("one", batch[0])
    remember("two", batch[0])
    assert api.texts(scope, kinds=["MESSAGE"]) == ["Hello", "Hello"]

from datetime import UTC, datetime, timedelta

import pytest

from tests.support.checks import collections_holding, eventually, refused


def test_forgetting_takes_the_history_and_counts_only_what_was_there(
    api, scope, shared_database, marker
):
    memory, _ = api.remember(scope, marker, "stays")
    api.revise(memory["id"], text="reworded")

    assert api.forget(memory["id"], memory["id"], "mem_unknown", "junk") == 1
    assert api.forget(memory["id"]) == 0
    assert (api.node(memory["id"]), api.texts(scope)) == (None, ["stays"])
    assert collections_holding(shared_database, marker) == []
    assert collections_holding(shared_database, memory["id"]) == []


def test_a_key_used_again_gets_a_new_id(api, scope):
    [first] = api.remember(scope, {"text": "x", "key": "k"})
    api.forget(first["id"])
    [second] = api.remember(scope, {"text": "x", "key": "k"})
    assert (second["id"] != first["id"], second["revision"]) == (True, 1)


def test_a_derived_memory_goes_with_its_last_source(api, scope):
    a, b = api.remember(scope, "a", "b")
    [fact] = api.remember(scope, {"text": "fact", "sourceIds": [a["id"], b["id"]]})
    api.remember(scope, {"text": "summary", "sourceIds": [fact["id"]]})

    assert api.forget(a["id"]) == 1
    assert api.node(fact["id"], "sources { text }") == {"sources": [{"text": "b"}]}
    assert api.forget(b["id"]) == 1
    assert api.texts(scope) == []


def test_a_memory_also_stated_on_its_own_outlives_its_sources(api, scope):
    source, _ = api.remember(scope, "source", "fact")
    api.remember(scope, {"text": "fact", "sourceIds": [source["id"]]})
    api.forget(source["id"])
    assert api.texts(scope) == ["fact"]


def test_more_dependants_than_one_transaction_takes(api, scope):
    [source] = api.remember(scope, "source")
    for batch in "ab":
        derived = ({"text": f"{batch}{n}", "sourceIds": [source["id"]]} for n in range(300))
        api.remember(scope, *derived, wait=False)
    assert api.forget(source["id"]) == 1
    assert api.stats(scope)["memories"] == 0


def test_forget_memories_takes_matches_of_any_validity(api, scope):
    old = {"text": "old", "tags": ["x"], "validTo": "2001-01-01"}
    api.remember(scope, old, {"text": "new", "tags": ["x"]}, "other")
    api.remember([*scope, "child"], old)

    assert api.forget_memories(scope, tags=["x"]) == 2
    assert api.forget_memories(scope, "WITH_DESCENDANTS", tags=["x"]) == 1
    assert api.texts(scope, "WITH_DESCENDANTS", anyValidity=True) == ["other"]


@pytest.mark.parametrize(
    "conditions",
    [
        {},
        {"tags": []},
        {"anyValidity": True},
        {"session": None},
        {"role": None, "kinds": ["FACT"]},
        {"kinds": ["FACT"], "validAt": "2999-01-01"},
    ],
)
def test_forget_memories_refuses_a_filter_that_could_take_too_much(api, scope, conditions):
    api.remember(scope, "stays")
    with refused("BAD_INPUT", "filter"):
        api.forget_memories(scope, **conditions)
    assert api.texts(scope) == ["stays"]


def test_forget_memories_refuses_an_unset_variable_and_ancestors(api, scope):
    api.remember(scope, "stays")
    with refused("BAD_INPUT", "filter"):
        api(
            "mutation($scope: [String!]!, $session: String) {"
            " forgetMemories(scope: $scope, filter: {session: $session, kinds: FACT}) { count } }",
            scope=scope,
        )
    with refused("BAD_INPUT", "reach"):
        api.forget_memories([*scope, "child"], "WITH_ANCESTORS", kinds=["FACT"])
    assert api.texts(scope) == ["stays"]


def test_forgetting_a_scope_leaves_no_trace_of_it(api, scope, shared_database, marker):
    doomed, other = [*scope, marker], [*scope, f"{marker[:-1]}"]
    api.remember(doomed, *(f"note {n}" for n in range(200)), wait=False)
    api.remember([*doomed, "below"], *(f"note {n}" for n in range(50)), wait=False)
    api.remember(other, "stays")

    assert api.forget_scope(doomed) == 250
    assert api.forget_scope(doomed) == 0
    assert api.texts(scope, "WITH_DESCENDANTS") == ["stays"]
    assert collections_holding(shared_database, marker) == []
    with refused("BAD_INPUT", "root"):
        api.forget_scope([])


def test_an_expired_memory_is_unreadable_and_then_erased(api, scope, shared_database, marker):
    feed = api.follow(scope, types=["MEMORY"])
    soon = (datetime.now(UTC) + timedelta(seconds=1)).isoformat()
    [memory] = api.remember(scope, {"text": marker, "expiresAt": soon}, wait=False)

    assert [change["kind"] for change in feed.take(2)] == ["CREATED", "DELETED"]
    assert (api.node(memory["id"]), api.texts(scope)) == (None, [])
    eventually(lambda: collections_holding(shared_database, marker) == [])


def test_an_expired_memory_gives_up_its_key_at_once(api, scope):
    [old] = api.remember(scope, {"text": "x", "key": "k", "expiresAt": "2001-01-01"}, wait=False)
    assert (api.node(old["id"]), api.stats(scope)["memories"]) == (None, 0)
    [new] = api.remember(scope, {"text": "x", "key": "k", "kind": "DOCUMENT"})
    assert (new["id"] != old["id"], new["expiresAt"]) == (True, None)


def test_a_cycle_of_sources_does_not_hold_itself_up(api, scope):
    [a] = api.remember(scope, "a")
    [b] = api.remember(scope, {"text": "b", "sourceIds": [a["id"]]})
    [c] = api.remember(scope, {"text": "c", "sourceIds": [b["id"]]})
    api.remember(scope, {"text": "b", "sourceIds": [c["id"]]})
    api.forget(a["id"])
    assert api.texts(scope) == []

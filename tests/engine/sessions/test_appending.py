import asyncio

import pytest

from engine.assembly import EngineSettings, open_engine
from engine.core.rights import ALL_RIGHTS
from engine.sessions.append import Append, EventDraft, ScopeStatePatch, StatePatch
from tests.support.checks import collections_holding, refused

LOG = "id revision session state eventCount lastEventAt scopeStates { id scope state revision }"
EVENTS = "nodes { position occurredAt data } pageInfo { hasNextPage endCursor }"


def append(api, scope, *events, session="s", **arguments):
    return api(
        "mutation($scope: [String!]!, $session: String!, $events: [SessionEventInput!],"
        " $state: StatePatch, $scopeStates: [ScopeStatePatch!], $ifRevision: Int, $ifId: ID,"
        " $idempotencyKey: String) { appendEvents(scope: $scope, session: $session,"
        " events: $events, state: $state, scopeStates: $scopeStates, ifRevision: $ifRevision,"
        f" ifId: $ifId, idempotencyKey: $idempotencyKey) {{ revision log {{ {LOG} }} }} }}",
        scope=scope,
        session=session,
        events=[each if isinstance(each, dict) else {"data": each} for each in events],
        **arguments,
    )


def read(api, scope, arguments="first: 100", session="s"):
    return api(
        "query($scope: [String!]!, $session: String!) { sessionLog(scope: $scope,"
        f" session: $session) {{ {LOG} events({arguments}) {{ {EVENTS} }} }} }}",
        scope=scope,
        session=session,
    )


def data(log):
    return [event["data"] for event in log["events"]["nodes"]]


def test_events_and_state_come_back_unchanged(api, scope):
    odd = {"$set": {"a.b": [None, True, 1, 2**70, 0.1 + 0.2]}, "": "\0"}
    append(api, scope, {"data": odd}, "two", state={"set": odd | {"gone": 1, "kept": {"x": 1}}})
    append(api, scope, state={"set": {"kept": {"y": None}}, "remove": ["gone", "absent"]})
    log = read(api, scope)
    assert (log["revision"], log["eventCount"], data(log)) == (2, 2, [odd, "two"])
    assert log["state"] == odd | {"kept": {"y": None}}
    assert read(api, scope, session="other") is None


def test_events_page_by_time_and_then_position(api, scope):
    days = [3, 1, 2, 2, 4]
    append(api, scope, *({"data": n, "occurredAt": f"2025-01-0{d}"} for n, d in enumerate(days)))
    first = read(api, scope, "first: 2")
    rest = read(api, scope, f'after: "{first["events"]["pageInfo"]["endCursor"]}"')
    assert (data(first), data(rest)) == ([1, 2], [3, 0, 4])
    assert data(read(api, scope, 'order: NEWEST_FIRST, since: "2025-01-02"')) == [4, 0, 3, 2]


def test_an_append_that_fails_writes_nothing_at_any_level(api, scope):
    user, half = [*scope, "ana"], "x" * 600_000
    before = append(api, user, "one", scopeStates=[{"scope": scope, "set": {"a": half}}])["log"]
    everywhere = {"state": {"set": {"n": 1}}, "scopeStates": [{"scope": user, "set": {"n": 1}}]}
    with refused("CONFLICT", "revision 1"):
        append(api, user, "two", ifRevision=0, **everywhere)
    with refused("CONFLICT", "ifId"):
        append(api, user, "two", ifId="log_other", **everywhere)
    with refused("NOT_FOUND"):
        append(api, user, "two", session="absent", ifRevision=1, **everywhere)
    everywhere["scopeStates"].append({"scope": scope, "set": {"b": half}})
    with refused("LIMIT_EXCEEDED", "scopeStates[1]"):
        append(api, user, "two", **everywhere)
    after = read(api, user)
    assert data(after) == ["one"]
    assert {name: after[name] for name in before} == before


@pytest.mark.parametrize(
    ("arguments", "code", "named"),
    [
        ({"state": {"set": [1]}}, "BAD_INPUT", "state.set"),
        ({"state": {"set": {"a": 1}, "remove": ["a"]}}, "BAD_INPUT", "both"),
        ({"scopeStates": [{"scope": ["elsewhere"]}]}, "BAD_INPUT", "scopeStates[0].scope"),
        ({"session": " "}, "BAD_INPUT", "session"),
        ({"ifRevision": -1}, "BAD_INPUT", "ifRevision"),
    ],
)
def test_bad_input_is_named(api, scope, arguments, code, named):
    with refused(code, named):
        append(api, scope, **arguments)


def test_an_event_may_be_large_up_to_its_limit(api, scope):
    append(api, scope, "x" * 5_000_000)
    with refused("LIMIT_EXCEEDED", "events[0].data"):
        append(api, scope, "x" * 9_000_000)
    assert [len(each) for each in data(read(api, scope))] == [5_000_000]


def test_a_repeated_append_tells_the_revision_that_it_made(api, scope):
    for key in ("first", None, "third"):
        append(api, scope, "event", idempotencyKey=key)
    again = append(api, scope, "event", idempotencyKey="first", ifRevision=0)
    assert (again["revision"], again["log"]["revision"], again["log"]["eventCount"]) == (1, 3, 3)


async def test_writers_on_two_servers_lose_no_shared_state(api, mongo_uri, shared_database, scope):
    async def write(n):
        user = [*scope, f"user{n % 3}"]
        patches = [{"scope": each, "set": {f"k{n}": n}} for each in (user, scope)]
        if n % 2:
            return await asyncio.to_thread(append, api, user, n, scopeStates=patches)
        wanted = Append(
            session="s",
            events=[EventDraft(data=n)],
            state=StatePatch(),
            scope_states=[ScopeStatePatch(**patch) for patch in patches],
            if_revision=None,
            if_id=None,
            idempotency_key=None,
        )
        return await second.session_logs.append(ALL_RIGHTS, user, wanted)

    async with open_engine(mongo_uri, shared_database.name, EngineSettings()) as second:
        await asyncio.gather(*map(write, range(24)))
    log = read(api, [*scope, "user0"])
    assert sorted(data(log)) == list(range(0, 24, 3))
    assert [len(each["state"]) for each in log["scopeStates"]] == [24, 8]


def test_the_feed_shows_each_revision_with_its_own_events(api, scope, marker):
    fields = (
        "kind cursor type node { ... on ScopeState { state }"
        " ... on SessionLog { state events { nodes { data } } } }"
    )
    start = api.page(scope)["changesCursor"]
    append(api, scope, "one", state={"set": {"a": marker}}, scopeStates=[{"scope": scope}])
    log = append(api, scope, "two", scopeStates=[{"scope": scope}])["log"]
    changes = api.replay(scope, start, fields)
    assert [(c["kind"], c["type"]) for c in changes] == [
        ("CREATED", "SESSION_LOG"),
        ("CREATED", "SCOPE_STATE"),
        ("UPDATED", "SESSION_LOG"),
    ]
    assert [data(changes[n]["node"]) for n in (0, 2)] == [["one"], ["one", "two"]]
    assert api.forget(log["id"]) == 1
    replayed = api.replay(scope, start, fields, session="s")
    assert [c["kind"] for c in replayed] == ["CREATED", "UPDATED", "DELETED"]
    assert marker not in repr(replayed)


@pytest.mark.parametrize("by_id", [True, False])
def test_erasure_leaves_nothing(api, shared_database, scope, marker, by_id):
    user = [*scope, marker]
    for _ in range(2):
        patch = {"set": {marker: 1}}
        shared = [patch | {"scope": user}]
        log = append(api, user, *[marker] * 300, state=patch, scopeStates=shared)["log"]
    if by_id:
        assert api.forget(log["id"], log["scopeStates"][0]["id"]) == 2
    else:
        api.forget_scope(scope)
    assert collections_holding(shared_database, marker) == []

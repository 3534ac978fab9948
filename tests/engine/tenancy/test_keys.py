import json

import pytest
from websockets.exceptions import ConnectionClosed

from tests.server.api.security.conftest import ADMIN_KEY
from tests.support.checks import collections_holding, refused
from tests.support.server import ForkedServer, forked_reverie, reverie

REVOKE = "mutation($id: ID!) { revokeKey(id: $id) { revokedAt } }"


def client_with(server, scope, role, reads_ancestors=False):
    return server.client(server.api.create_key(scope, role, reads_ancestors)[1])


def mint(api, scope, **more):
    return api(
        "mutation($scope: [String!]!, $role: Role! = READ, $above: Boolean! = false,"
        " $ttl: Int! = 60) {"
        " createToken(scope: $scope, role: $role, readsAncestors: $above, ttlSeconds: $ttl)"
        " { secret } }",
        scope=scope,
        **more,
    )["secret"]


def assert_shut_out(feed):
    with pytest.raises(ConnectionClosed) as closed:
        feed.take(1)
    assert closed.value.rcvd.code == 4403


def test_ancestors_are_read_only_with_the_flag_and_never_their_other_children(locked, scope):
    own = [*scope, "alice"]
    [above] = locked.api.remember(scope, "tea above")
    for path, text in (
        (own, "tea own"),
        ([*own, "x"], "tea below"),
        ([*scope, "alice2"], "tea aside"),
    ):
        locked.api.remember(path, text)
    plain, flagged = client_with(locked, own, "WRITE"), client_with(locked, own, "WRITE", True)
    recall = 'query($s: [String!]!) { recall(scope: $s, query: "tea") { hits { excerpt } } }'

    assert plain.texts([*own, "x"], "WITH_ANCESTORS") == ["tea own", "tea below"]
    assert (len(plain(recall, s=own)["hits"]), plain.node(above["id"])) == (1, None)
    assert flagged.texts(own, "WITH_ANCESTORS") == ["tea above", "tea own"]
    assert (len(flagged(recall, s=own)["hits"]), flagged.node(above["id"])) == (2, above)
    for attempt in (
        lambda: plain.texts(scope),
        lambda: flagged.texts(scope, "WITH_DESCENDANTS"),
        lambda: flagged.texts([*scope, "alice2"]),
        lambda: flagged.remember(scope, "x"),
        lambda: flagged.revise(above["id"], text="x"),
        lambda: flagged.forget(above["id"]),
        lambda: flagged(
            "query($s: [String!]!) { memoryCounts(scope: $s, groupBy: CHILD_SCOPE) { group } }",
            s=scope,
        ),
    ):
        with refused("FORBIDDEN"):
            attempt()


def test_rights_handed_on_are_never_wider(locked, scope):
    own = [*scope, "a"]
    admin, writer = client_with(locked, own, "ADMIN"), client_with(locked, own, "WRITE")
    token = locked.client(mint(admin, own, role="ADMIN"))
    for attempt in (
        lambda: admin.create_key(scope, "READ"),
        lambda: admin.create_key([*own, "b"], "READ", reads_ancestors=True),
        lambda: admin("{ status { version } }"),
        lambda: writer.create_key(own, "READ"),
        lambda: writer("{ keys { nodes { id } } }"),
        lambda: mint(writer, own, role="ADMIN"),
        lambda: mint(writer, scope),
        lambda: mint(writer, own, above=True),
        lambda: mint(token, own),
        lambda: token.create_key(own, "READ"),
        lambda: token("{ keys { nodes { id } } }"),
    ):
        with refused("FORBIDDEN"):
            attempt()
    assert [key["role"] for key in admin("{ keys { nodes { role } } }")["nodes"]] == [
        "ADMIN",
        "WRITE",
    ]
    assert admin.http.get("/metrics").status_code == 403


def test_a_token_is_narrower_and_expires_with_its_subscriptions(locked, scope):
    writer = client_with(locked, scope, "WRITE")
    browser = locked.client(mint(writer, [*scope, "a"], ttl=3))
    feed = browser.follow([*scope, "a"])
    assert browser("{ viewer { role scope } }") == {"role": "READ", "scope": [*scope, "a"]}

    assert_shut_out(feed)
    with refused("UNAUTHENTICATED", "expired"):
        browser.texts([*scope, "a"])


def test_revoking_ends_a_key_its_tokens_and_their_streams_on_every_server(
    locked, start_module_server, scope
):
    second = start_module_server(env={"REVERIE_ADMIN_KEY": ADMIN_KEY})
    key_id, secret = locked.api.create_key(scope, "READ")
    holders = [
        locked.client(secret),
        second.client(secret),
        second.client(mint(locked.client(secret), scope)),
    ]
    feeds = [holder.follow(scope) for holder in holders]
    bystander = client_with(second, scope, "READ").follow(scope)
    request = {"query": f"subscription {{ changes(scope: {json.dumps(scope)}) {{ kind }} }}"}

    with holders[1].http.stream(
        "POST", "/graphql", json=request, headers={"Accept": "text/event-stream"}
    ) as sse:
        lines = sse.iter_lines()
        assert next(lines) == "event: next"
        assert locked.api(REVOKE, id=key_id) == locked.api(REVOKE, id=key_id)
        locked.api.remember(scope, "after the revocation")
        assert "CREATED" not in "".join(lines)
    for holder, feed in zip(holders, feeds, strict=True):
        assert_shut_out(feed)
        with refused("UNAUTHENTICATED"):
            holder.texts(scope)
    assert bystander.take(1)[0]["kind"] == "CREATED"


def test_the_first_key_closes_an_open_server_for_good(
    start_server, mongo, mongo_uri, database_name, scope
):
    server = start_server()
    feed, early = server.api.follow(scope), server.client(mint(server.api, scope))
    where = ["--mongo-uri", mongo_uri, "--database", database_name]
    made = reverie(
        "keys", "create", "--role", "write", "--scope", scope[0], "--name", "bot", *where
    )
    [secret] = made.stdout.splitlines()

    assert_shut_out(feed)
    for stranger in (server.api, early):
        with refused("UNAUTHENTICATED"):
            stranger.texts(scope)
    assert server.client(secret).remember(scope, "x")
    assert collections_holding(mongo[database_name], secret[4:]) == []

    [listed] = map(json.loads, reverie("keys", "list", "--json", *where).stdout.splitlines())
    assert (listed["name"], listed["role"], listed["scope"]) == ("bot", "WRITE", scope)
    assert reverie("keys", "revoke", listed["id"], *where).returncode == 0
    server.stop()
    server.start()
    for key in (None, secret):
        with refused("UNAUTHENTICATED"):
            server.client(key).texts(scope)


def test_keys_are_made_in_a_data_folder_with_or_without_its_server(tmp_path):
    where = ["--data-dir", tmp_path / "data"]
    before = reverie("keys", "create", "--role", "admin", *where).stdout.strip()
    server = ForkedServer(where, tmp_path / "log")
    try:
        server.start()
        during = forked_reverie("keys", "create", "--role", "read", *where).stdout.strip()
        roles = [server.client(key)("{ viewer { role } }")["role"] for key in (before, during)]
        assert roles == ["ADMIN", "READ"]
        assert forked_reverie("keys", "revoke", during, *where).returncode == 0
        assert [
            line.split()[1] for line in forked_reverie("keys", "list", *where).stdout.splitlines()
        ] == ["active", "revoked"]
    finally:
        server.close()


def test_shared_state_above_a_key_is_neither_written_nor_read(locked, scope):
    user = [*scope, "ana"]
    document = (
        "mutation($scope: [String!]!, $shared: [String!]!) { appendEvents(scope: $scope,"
        ' session: "s", scopeStates: [{scope: $shared, set: {a: 1}}])'
        " { log { scopeStates { scope } } } }"
    )
    locked.api(document, scope=user, shared=scope)
    for reads_above, seen in ((False, [user]), (True, [scope, user])):
        confined = locked.client(locked.api.create_key(user, "WRITE", reads_above)[1])
        with refused("FORBIDDEN"):
            confined(document, scope=user, shared=scope)
        states = confined(document, scope=user, shared=user)["log"]["scopeStates"]
        assert [state["scope"] for state in states] == seen


def forget_with_keys(api, scope):
    document = "mutation($s: [String!]!) { forgetScope(scope: $s, revokeKeys: true) { count } }"
    return api(document, s=scope)["count"]


def test_forget_scope_revokes_the_keys_and_tokens_within_it_only_when_asked(locked, scope):
    alice, backend = [*scope, "alice"], client_with(locked, scope, "ADMIN")
    inside = [client_with(locked, path, "WRITE") for path in (alice, [*alice, "phone"])]
    inside.append(locked.client(mint(backend, alice, ttl=3600)))
    outside = [backend, client_with(locked, [*scope, "alice2"], "READ")]
    outside.append(locked.client(mint(backend, scope)))
    backend.forget_scope(alice)
    backend.remember(alice, "tea")
    feeds = [each.follow([*alice, "phone"]) for each in inside]

    assert forget_with_keys(backend, alice) == 1
    for client, feed in zip(inside, feeds, strict=True):
        with refused("UNAUTHENTICATED"):
            client("{ viewer { role } }")
        assert_shut_out(feed)
    assert all(each("{ viewer { role } }") for each in outside)


def test_a_key_can_forget_its_own_scope_and_itself(locked, scope):
    own = client_with(locked, scope, "ADMIN")
    own.remember(scope, "tea")
    assert forget_with_keys(own, scope) == 1
    with refused("UNAUTHENTICATED"):
        own.texts(scope)


def test_a_refused_forget_scope_revokes_and_erases_nothing(locked, scope):
    writer = client_with(locked, scope, "WRITE")
    writer.remember(scope, "tea")
    for client, path, code in [
        (writer, scope, "FORBIDDEN"),
        (locked.client(mint(locked.api, scope, role="ADMIN")), scope, "FORBIDDEN"),
        (locked.api, [], "BAD_INPUT"),
    ]:
        with refused(code):
            forget_with_keys(client, path)
    assert writer.texts(scope) == ["tea"]

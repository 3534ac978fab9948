import json

import pytest
from websockets.exceptions import ConnectionClosed

from tests.support.checks import refused

JSON_TYPE = {"Content-Type": "application/json"}


def code_of(response):
    return response.status_code, response.json()["errors"][0]["extensions"]["code"]


def test_probes(api):
    assert api.http.get("/healthz").json() == {"status": "ok"}
    assert api.http.get("/readyz").json() == {"status": "ok", "database": "ok", "feed": "ok"}


@pytest.mark.parametrize("body", [b"", b"{", b"[]", b"3", b"\xff\xfe\xfd", b"[" * 100_000], ids=len)
def test_a_body_that_is_no_json_object(api, body):
    assert code_of(api.http.post("/graphql", content=body, headers=JSON_TYPE)) == (400, "BAD_INPUT")


@pytest.mark.parametrize(
    ("document", "named"),
    [
        ("", "query"),
        ("{ nope }", "nope"),
        ("{ stats(", "Syntax"),
        ('{ stats(scope: "\\ud83d") { memories } }', "ud83d"),
        ('{ stats(scope: "\ud83d") { memories } }', "D83D"),
        ("query A { __typename } query B { __typename }", "operation name"),
        ('{ memories(scope: "a", filter: {since: 3}) { totalCount } }', "RFC 3339"),
        ('subscription { changes(scope: "a") { kind } }', "WebSocket"),
    ],
    ids=ascii,
)
def test_a_bad_document(api, document, named):
    with refused("BAD_INPUT", named):
        api(document)


def test_a_query_works_by_get_and_over_the_socket(api, scope):
    document = f'{{ stats(scope: "{scope[0]}") {{ memories }} }}'
    assert api.http.get("/graphql", params={"query": document}).json()["data"]["stats"] == {
        "memories": 0
    }
    assert api.subscribe(document).next() == {"memories": 0}


@pytest.mark.parametrize(
    "message", ["[]", "nonsense", '{"type": "subscribe", "id": [], "payload": 1}', '{"type": 1}']
)
def test_a_malformed_socket_message_closes_with_4400(api, message):
    socket = api.socket()
    socket.send(json.dumps({"type": "connection_init"}))
    socket.recv(10)
    socket.send(message)
    with pytest.raises(ConnectionClosed) as closed:
        socket.recv(10)
    assert closed.value.rcvd.code == 4400


def test_a_fault_shows_only_a_request_id(api, server, scope, shared_database):
    [memory] = api.remember(scope, "x")
    shared_database.memories.update_one({"_id": memory["id"]}, {"$set": {"kind": "private words"}})
    [error] = api.post(f'{{ node(id: "{memory["id"]}") {{ id }} }}')["errors"]
    shared_database.memories.delete_one({"_id": memory["id"]})

    assert error["extensions"]["code"] == "INTERNAL"
    assert error["extensions"]["requestId"] in server.output()
    assert "private words" not in json.dumps(error) + server.output()


def test_the_admin_key(start_server, scope):
    server = start_server(env={"REVERIE_ADMIN_KEY": "sesame-sesame-sesame"})
    for key in (None, "wrong"):
        stranger = server.client(key)
        with refused("UNAUTHENTICATED"):
            stranger.remember(scope, "x")
        with pytest.raises(ConnectionClosed) as closed:
            stranger.changes(scope)
        assert closed.value.rcvd.code == 4403
        assert stranger.http.get("/readyz").status_code == 200

    feed = server.api.follow(scope)
    server.api.remember(scope, "y")
    assert feed.take(1)[0]["node"]["text"] == "y"
    assert "sesame" not in server.output()

"""A page in the user's browser cannot reach a server that has no key."""

import pytest
from websockets.exceptions import InvalidStatus

QUERY = {"query": "{ __typename }"}
APP = "https://app.example.com"


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example.com"},
        {"Host": "localhost.example.com"},
        {"Host": "[bad"},
        {"Origin": APP},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_a_foreign_host_or_origin_is_forbidden(api, headers):
    for response in (
        api.http.post("/graphql", json=QUERY, headers=headers),
        api.http.get("/graphql", params=QUERY, headers=headers),
        api.http.get("/metrics", headers=headers),
    ):
        assert response.status_code == 403
        assert "access-control-allow-origin" not in response.headers


def test_its_own_pages_are_let_in(api):
    for host in ("localhost:9", "[::1]:9"):
        headers = {"Host": host, "Origin": f"http://{host}"}
        assert api.http.post("/graphql", json=QUERY, headers=headers).status_code == 200


def test_a_foreign_page_gets_no_socket(api):
    with pytest.raises(InvalidStatus, match="403"):
        api.socket(origin=APP)
    # Under DNS rebinding the page's origin and the host agree.
    upgrade = {
        "Host": "rebound.example.com",
        "Origin": "http://rebound.example.com",
        "Connection": "Upgrade",
        "Upgrade": "websocket",
        "Sec-WebSocket-Version": "13",
        "Sec-WebSocket-Key": "A" * 22 + "==",
    }
    assert api.http.get("/graphql", headers=upgrade).status_code == 403


def test_no_mutation_by_get_or_form(api, scope):
    mutation = {
        "query": f'mutation {{ remember(scope: "{scope[0]}", memories: {{text: "x"}})'
        f" {{ __typename }} }}"
    }
    for response in (
        api.http.get("/graphql", params=mutation),
        api.http.get("/graphql", params=mutation, headers={"Accept": "text/event-stream"}),
        api.http.post("/graphql", data=mutation),
        api.http.post("/graphql", data=mutation, files={"file": b""}),
        api.http.post(
            "/graphql", json=mutation, headers={"Content-Type": "text/plain; application/json"}
        ),
    ):
        assert "BAD_INPUT" in response.text
    assert api.texts(scope) == []


def test_listed_origins_are_let_in_and_a_wildcard_needs_keys(start_server):
    api = start_server(env={"REVERIE_CORS_ORIGINS": f"{APP}/, *"}).api
    preflight = {
        "Origin": APP,
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "authorization",
    }
    assert api.http.options("/graphql", headers=preflight).status_code == 200
    answer = api.http.post("/graphql", json=QUERY, headers={"Origin": APP})
    assert (answer.status_code, "access-control-allow-origin" in answer.headers) == (200, True)
    assert api.socket(origin=APP).subprotocol == "graphql-transport-ws"

    other = {"Origin": "https://other.example.com"}
    assert api.http.post("/graphql", json=QUERY, headers=other).status_code == 403
    other["Authorization"] = f"Bearer {api.create_key([], 'READ')[1]}"
    assert api.http.post("/graphql", json=QUERY, headers=other).status_code == 200

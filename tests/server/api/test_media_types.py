"""The media type and status that each Accept header gets."""

import json

import pytest

JSON, RESPONSE = "application/json", "application/graphql-response+json"
STREAM = "text/event-stream"
URQL = f"{RESPONSE}, application/graphql+json, {JSON}, {STREAM}, multipart/mixed"
QUERY = "{ __typename }"
SUBSCRIPTION = 'subscription { changes(scope: "media-types") { kind } }'


def post(api, accept, query, **fields):
    return api.http.post("/graphql", json={"query": query, **fields}, headers={"Accept": accept})


def code_of(response):
    return response.json()["errors"][0]["extensions"]["code"]


@pytest.mark.parametrize(
    ("accept", "chosen"),
    [
        ("", JSON),
        ("*/*", JSON),
        ("application/*", JSON),
        ("text/*", JSON),
        ("text/html, application/xml;q=0.9, */*;q=0.8", JSON),
        ("multipart/mixed", JSON),
        (',;;q=,"', JSON),
        (URQL, RESPONSE),
        (f"{JSON}, {RESPONSE}", JSON),
        (f"{JSON};q=0.9, {RESPONSE}", RESPONSE),
        (f"{RESPONSE}; charset=utf-8; Q=0.5, {JSON}", JSON),
        (RESPONSE.upper(), RESPONSE),
        (f"*/*, {RESPONSE}", RESPONSE),
        (f"*/*, {RESPONSE};q=0.5", JSON),
        (f"*/*, {JSON};q=0", RESPONSE),
        (f"{RESPONSE};q=0", JSON),
        (f"{RESPONSE};q=high, {JSON}", RESPONSE),
        (f"{JSON}, {RESPONSE};q=nan, {STREAM};q=2", JSON),
        (f'text/plain;note="a,{STREAM},b"', JSON),
        (STREAM, STREAM),
        (f"{STREAM}, {JSON}", STREAM),
        (f"*/*, {STREAM}", STREAM),
        (f"{JSON}, {STREAM}", JSON),
        (f"{STREAM};q=0.1, */*", JSON),
        (f"{STREAM};q=0", JSON),
    ],
)
def test_a_query_gets_the_type_that_its_caller_prefers(api, accept, chosen):
    response = post(api, accept, QUERY)
    assert (response.status_code, response.headers["content-type"]) == (200, chosen)
    result = '{"data":{"__typename":"Query"}}'
    events = f"event: next\ndata: {result}\n\nevent: complete\ndata:\n\n"
    assert response.text == (events if chosen == STREAM else result)


def test_accept_may_be_absent_or_take_several_lines(api):
    request = api.http.build_request("POST", "/graphql", json={"query": "{"})
    del request.headers["accept"]
    response = api.http.send(request)
    assert (response.status_code, response.headers["content-type"]) == (200, JSON)

    lines = [("Accept", f"{JSON};q=0.5"), ("Accept", RESPONSE)]
    assert api.http.post("/graphql", json={"query": "{"}, headers=lines).status_code == 400


@pytest.mark.parametrize("method", ["GET", "POST"])
@pytest.mark.parametrize("accept", [URQL, f"{JSON}, {STREAM};q=0.1"])
def test_a_subscription_streams_wherever_the_stream_is_listed(api, accept, method):
    request = {"params" if method == "GET" else "json": {"query": SUBSCRIPTION}}
    with api.http.stream(method, "/graphql", headers={"Accept": accept}, **request) as response:
        assert response.headers["content-type"] == STREAM
        data = next(line for line in response.iter_lines() if line.startswith("data:"))
    assert json.loads(data[5:]) == {"data": {"changes": {"kind": "CHECKPOINT"}}}


@pytest.mark.parametrize("accept", ["*/*", "text/*", f"{JSON}, {STREAM};q=0", "multipart/mixed"])
def test_a_subscription_is_refused_unless_the_stream_is_named(api, accept):
    assert f"Accept: {STREAM}" in post(api, accept, SUBSCRIPTION).json()["errors"][0]["message"]


ALIASES = " ".join(f"a{n}: __typename" for n in range(101))
REFUSED = {
    "syntax": ("POST", {"json": {"query": "{"}}, "BAD_INPUT", 200, 400),
    "unknown field": ("GET", {"params": {"query": "{ nope }"}}, "BAD_INPUT", 200, 400),
    "no query": ("POST", {"json": {}}, "BAD_INPUT", 200, 400),
    "name": ("POST", {"json": {"query": QUERY, "operationName": 0}}, "BAD_INPUT", 200, 400),
    "variable": (
        "POST",
        {"json": {"query": "query($id: ID!) { node(id: $id) { id } }"}},
        "BAD_INPUT",
        200,
        400,
    ),
    "subscription": ("POST", {"json": {"query": SUBSCRIPTION}}, "BAD_INPUT", 200, 400),
    "cost": ("POST", {"json": {"query": f"{{ {ALIASES} }}"}}, "LIMIT_EXCEEDED", 200, 400),
    "write by GET": ("GET", {"params": {"query": f"mutation {QUERY}"}}, "BAD_INPUT", 200, 405),
    "batch": ("POST", {"json": [{"query": QUERY}]}, "BAD_INPUT", 400, 400),
    "form": ("POST", {"data": {"query": QUERY}}, "BAD_INPUT", 400, 415),
    "method": ("PUT", {"json": {"query": QUERY}}, "BAD_INPUT", 405, 405),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_refusals_status_follows_the_media_type(api, case):
    method, request, code, plain_status, status = REFUSED[case]
    plain, newer = (
        api.http.request(method, "/graphql", headers={"Accept": accept}, **request)
        for accept in (JSON, RESPONSE)
    )
    assert (plain.status_code, plain.headers["content-type"]) == (plain_status, JSON)
    assert ("data" in plain.json()) == (plain_status == 200)
    assert (newer.status_code, newer.headers["content-type"]) == (
        status,
        RESPONSE if plain_status == 200 else JSON,
    )
    assert newer.json() == {"errors": plain.json()["errors"]}
    assert code_of(newer) == code
    assert ("POST" in newer.headers.get("allow", "")) == (status == 405)


def test_an_operation_that_ran_is_200_whatever_its_errors(api, scope):
    write = f'remember(scope: "{scope[0]}", memories: {{text: "x"}}, wait: false) {{ __typename }}'
    failure = 'revise(id: "mem_none", patch: {text: "y"}) { id }'
    response = post(api, RESPONSE, f"mutation {{ {write} {failure} }}")
    assert (response.status_code, response.json()["data"]) == (200, None)
    assert response.json()["errors"][0]["extensions"]["written"] == ["remember"]


def test_a_large_answer_has_the_type_too(api, scope):
    api.remember(scope, {"text": "x", "metadata": {"m": "é" * 30_000}}, wait=False)
    copies = " ".join(f"m{n}: metadata" for n in range(40))
    response = post(
        api, RESPONSE, f'{{ memories(scope: "{scope[0]}") {{ nodes {{ {copies} }} }} }}'
    )
    assert response.headers["transfer-encoding"] == "chunked"
    assert response.headers["content-type"] == RESPONSE
    assert len(response.json()["data"]["memories"]["nodes"][0]) == 40


def test_no_cache_may_keep_an_answer(api):
    headers = api.http.get("/graphql", params={"query": QUERY}).headers
    assert (headers["cache-control"], headers["vary"]) == ("no-store", "Accept")
    assert "no-store" in post(api, STREAM, QUERY).headers["cache-control"]


@pytest.mark.parametrize(
    "given", ["Application/JSON", f"{JSON} ; charset=utf-8", f"{JSON};a*=x;a*0=z"]
)
def test_a_content_types_case_and_parameters_make_no_difference(api, given):
    headers, asked = {"Content-Type": given}, {"query": QUERY}
    for response in (
        api.http.post("/graphql", content=json.dumps(asked), headers=headers),
        api.http.get("/graphql", params=asked, headers=headers),
    ):
        assert response.json() == {"data": {"__typename": "Query"}}


def test_keys_rates_and_sizes_have_their_own_statuses(start_server):
    limits = ["--max-requests-per-minute", 1, "--max-body-bytes", 2000]
    key = {"REVERIE_ADMIN_KEY": "sesame-sesame-sesame"}
    server = start_server("--embedding-model", "/no/model", *limits, env=key)
    assert post(server.api, RESPONSE, QUERY).status_code == 200
    for api, query, code, statuses in (
        (server.client(), QUERY, "UNAUTHENTICATED", [401, 401]),
        (server.api, QUERY.ljust(2000), "LIMIT_EXCEEDED", [413, 413]),
        (server.api, QUERY, "LIMIT_EXCEEDED", [200, 429]),
    ):
        responses = [post(api, accept, query) for accept in (JSON, RESPONSE)]
        assert [each.status_code for each in responses] == statuses
        newer = RESPONSE if statuses[0] == 200 else JSON
        assert [each.headers["content-type"] for each in responses] == [JSON, newer]
        assert [code_of(each) for each in responses] == [code, code]

import json
import secrets

import pytest
from prometheus_client.parser import text_string_to_metric_families
from websockets.exceptions import ConnectionClosed

from tests.support.checks import eventually, refused
from tests.support.cluster import ReplicaSet, running
from tests.support.graph import Graph
from tests.support.server import reverie


def metrics(api):
    return {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(api.http.get("/metrics").text)
        for sample in family.samples
    }


def test_metrics_status_and_json_logs_hold_no_text_and_no_key(
    start_server, mongo, database_name, marker
):
    key = f"key-{marker}"
    server = start_server("--log-format", "json", env={"REVERIE_ADMIN_KEY": key})
    api = server.api
    [memory] = api.remember([marker], marker)
    api.follow([marker])
    api(
        f"query {marker} {{ {marker}:"
        f' recall(scope: "{marker}", query: "{marker}") {{ hits {{ score }} }} }}'
    )
    api.post(f"{{ {marker} }}")
    mongo[database_name].memories.update_one({"_id": memory["id"]}, {"$set": {"kind": marker}})
    with refused("INTERNAL"):
        api.node(memory["id"])

    found = metrics(api)
    assert found["reverie_operations_total", "remember", "OK", "mutation"] == 1
    assert found["reverie_operations_total", "node", "INTERNAL", "query"] == 1
    assert found["reverie_operation_seconds_count", "recall", "query"] == 1
    assert (found["reverie_subscribers",], found["reverie_jobs", "pending"]) == (1, 0)
    assert found["reverie_index_bytes",] > 0 <= found["reverie_feed_lag_seconds",]
    assert server.client().http.get("/metrics").status_code == 401

    logged = [json.loads(line) for line in server.output().splitlines()]
    assert [entry["level"] for entry in logged if "requestId" in entry] == ["ERROR"]
    assert marker not in server.output() + api.http.get("/metrics").text

    status = json.loads(reverie("status", "--json", "--url", server.url, REVERIE_KEY=key).stdout)
    assert (status["modelState"], status["subscribers"], status["attention"]) == ("READY", 1, [])
    assert status["oplogWindowSeconds"] > 0
    assert status["mongoVersion"] == mongo.server_info()["version"]


def test_status_says_what_needs_attention(start_server):
    server = start_server("--embedding-model", "/no/model")
    eventually(lambda: server.api("{ status { attention } }")["attention"])
    assert (
        "Attention     The model /no/model could not be loaded"
        in reverie("status", "--url", server.url).stdout
    )


def test_the_documented_mongodb_user_is_enough(start_server, mongo, database_name, scope):
    password = secrets.token_hex()
    mongo[database_name].command("createUser", "reverie", pwd=password, roles=["readWrite"])
    host, port = mongo.address
    uri = f"mongodb://reverie:{password}@{host}:{port}/{database_name}?directConnection=true"
    api = start_server("--feed-buffer-mb", 0.001, uri=uri).api
    feed = api.follow(scope)
    start = feed.cursor

    Graph(api, scope).say("I live in Oslo")
    assert api(
        'query($s: [String!]!) { recall(scope: $s, query: "home") { hits { excerpt } } }', s=scope
    )["hits"]
    assert (
        len(api.changes(scope, snapshot=True).until_checkpoint())
        == len(api.replay(scope, start))
        == 6
    )
    assert api("{ status { oplogWindowSeconds attention } }") == {
        "oplogWindowSeconds": None,
        "attention": [],
    }
    assert api.forget_scope(scope) == 1
    assert api.create_key([], "ADMIN")


def test_with_mongodb_away_requests_fail_and_then_recover(start_server, tmp_path, scope):
    with running(ReplicaSet(tmp_path)) as replica_set:
        flags = ["--max-operation-seconds", 3]
        server = start_server(*flags, uri=replica_set.uri, env={"REVERIE_ADMIN_KEY": "admin-key"})
        api, [node] = server.api, replica_set.nodes
        keyed = server.client(api.create_key(scope, "READ")[1])
        api.remember(scope, {"text": "before", "key": "k"}, wait=False)

        node.process.suspend()
        with refused("UNAVAILABLE", "3 seconds"):
            api.texts(scope)
        node.kill()
        with refused("UNAVAILABLE"):
            api.remember(scope, {"text": "before", "key": "k"})
        with pytest.raises(ConnectionClosed) as closed:
            keyed.changes(scope)
        assert closed.value.rcvd.code == 1013
        assert (api.http.get("/healthz").status_code, api.http.get("/readyz").status_code) == (
            200,
            503,
        )
        assert metrics(api)["reverie_subscribers",] == 0

        node.start()
        eventually(lambda: api.http.get("/readyz").status_code == 200, 90)
        api.remember(scope, "after", wait=False)
        assert keyed.texts(scope) == ["before", "after"]
        server.stop()

"""The methods of 0.1.0 ask nothing of a server that 0.1.0's schema refuses."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import takewhile

import httpx
import pytest
from graphql import build_schema, parse, validate

import reverie
from tests.support.server import PROJECT

RELEASED = build_schema((PROJECT / "tests/release/releases/0.1.0/schema.graphql").read_text())


class _Gateway(BaseHTTPRequestHandler):
    """Refuses what the release would, in its words, and passes the rest to the server."""

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if errors := validate(RELEASED, parse(json.loads(body)["query"])):
            refusal = {"message": errors[0].message, "extensions": {"code": "BAD_INPUT"}}
            self._answer("application/json", [json.dumps({"errors": [refusal]})])
            return
        headers = {name: self.headers[name] for name in ("Accept", "Content-Type")}
        with self.server.upstream.stream("POST", self.path, content=body, headers=headers) as got:
            self._answer(got.headers["Content-Type"], got.iter_lines())

    def _answer(self, content_type, lines):
        self.send_response_only(200)
        self.send_header("Content-Type", content_type)
        self.end_headers()
        for line in lines:
            self.wfile.write(f"{line}\n".encode())
            if "CHECKPOINT" in line:
                return


@pytest.fixture
def client(connect, server):
    with (
        httpx.Client(base_url=server.url, trust_env=False, timeout=90) as upstream,
        ThreadingHTTPServer(("127.0.0.1", 0), _Gateway) as gateway,
    ):
        gateway.upstream = upstream
        threading.Thread(target=gateway.serve_forever, args=[0.01]).start()
        yield connect(f"http://127.0.0.1:{gateway.server_address[1]}")
        gateway.shutdown()


def test_what_was_released_works_without_the_later_fields(client, scope):
    said = client.remember("I work at Acme.", scope=scope, speaker="Ana")
    assert [(hit.memory, hit.superseded_by) for hit in client.recall("work", scope=scope)] == [
        (said, None)
    ]
    assert "Acme" in client.context("work", scope=scope).text
    assert client.entities(scope=scope, name="Ac").nodes[0].name == "Acme"
    [job] = [each for each in client.graph(scope=scope).relations if each.predicate == "works_at"]
    assert (job.object.name, job.quote, client.get(job.id)) == ("Acme", None, job)
    assert client.relations(scope=scope, predicate="works_at").nodes == [job]
    changes = client.watch(scope=scope, snapshot=True, checkpoints=True)
    assert job in [change.node for change in takewhile(lambda c: c.node, changes)]
    assert (said.source_ids, client.get(said.id)) == (None, said)
    assert client.memories(scope=scope).nodes == [said]
    assert client.revise(said.id, tags=["job"]).tags == ["job"]
    assert client.edit_block("persona", "Be brief.", scope=scope).text == "Be brief."
    log = client.append_events("s", [{"data": 1}], scope=scope).log
    assert client.session_logs(scope=scope).nodes == [log]
    assert [event.data for event in client.session_events(log.id).nodes] == [1]
    assert client.scopes(scope=scope).nodes == []
    assert client.forget_scope(scope=scope) == 2


def test_what_came_later_is_refused_and_never_dropped(client, scope):
    with pytest.raises(reverie.BadInput, match="Unknown argument 'tags'"):
        next(client.watch(scope=scope, tags=["a"]))
    with pytest.raises(reverie.BadInput, match="Unknown argument 'last'"):
        client.memories(scope=scope, last=1)
    with pytest.raises(reverie.BadInput, match="Profile"):
        client.profile(scope=scope)
    with pytest.raises(reverie.BadInput, match="quote"):
        client.execute("{ relations(scope: []) { nodes { id quote } } }")

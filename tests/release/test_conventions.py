"""What 0.1.0 fixed that no listing shows: where data is kept, and the shapes of JSON output."""

import base64
import hashlib
import json
import subprocess
import zlib
from importlib import import_module
from typing import get_type_hints

from click.testing import CliRunner

from reverie.langgraph import ReverieStore
from server.cli.main import main
from tests.release import files
from tests.support.server import REVERIE, Server, clean_environment


def printed(*arguments):
    result = CliRunner().invoke(main, [*arguments, "--json"], catch_exceptions=False)
    return json.loads(result.stdout)


def test_the_data_folder_and_the_commands_that_report_on_it(mongo, tmp_path):
    folder = tmp_path / "data"
    server = Server(["--data-dir", folder, "--embedding-model", "/no/model"], tmp_path / "log")
    try:
        server.start()
        for name in ("db/WiredTiger", "mongod.key", "reverie.lock", "reverie.json"):
            assert (folder / name).is_file()
        assert {*printed("status", "--url", server.url)} >= {
            *("version", "mongoVersion", "formatVersion", "model", "modelState", "attention"),
            *("feedLagSeconds", "oplogWindowSeconds", "subscribers", "indexBytes"),
            *("pendingJobs", "failedJobs"),
        }
        server.api.create_key([], "ADMIN")
        assert {*printed("keys", "list", "--data-dir", str(folder))} >= {
            *("id", "name", "role", "scope", "readsAncestors", "createdAt", "revokedAt")
        }
    finally:
        server.close()
    # The embedded mongod's files hold this name.
    assert mongo.admin.command("hello")["setName"] == "reverie"


def test_a_saved_feed_cursor_resumes(api, scope, shared_database):
    api.remember(scope, "Before.", wait=False)
    time = shared_database.command("hello")["operationTime"]
    [memories] = shared_database.list_collections(filter={"name": "memories"})
    deployment = hashlib.blake2b(bytes(memories["info"]["uuid"]), digest_size=8).digest()
    body = b"\x01" + deployment + b"\x82" + time.time.to_bytes(4) + (time.inc + 1).to_bytes(4)
    cursor = base64.urlsafe_b64encode(body + zlib.crc32(body).to_bytes(4)).decode().rstrip("=")
    api.remember(scope, "After.", wait=False)
    replayed = api.replay(scope, cursor, types=["MEMORY"])
    assert [change["node"]["text"] for change in replayed] == ["After."]


def test_a_project_keeps_its_scope(api, tmp_path):
    project = (tmp_path / "shop").resolve()
    (project / ".git").mkdir(parents=True)
    client = {"name": "test", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    call = {"name": "remember", "arguments": {"text": "Uses tabs."}}
    command = [*REVERIE, "mcp", "--url", api.url, "--project", project]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=clean_environment(), text=True, **pipes) as editor:
        for message in (
            {"id": 1, "method": "initialize", "params": hello},
            {"method": "notifications/initialized"},
            {"id": 2, "method": "tools/call", "params": call},
        ):
            print(json.dumps({"jsonrpc": "2.0"} | message), file=editor.stdin, flush=True)
            if "id" in message:
                editor.stdout.readline()
    digest = hashlib.sha256(bytes(project)).hexdigest()[:8]
    assert api.texts(["mcp", f"shop-{digest}"]) == ["Uses tabs."]


def test_a_langgraph_item_keeps_its_place(api, scope):
    with ReverieStore(api.url, scope=scope) as store:
        store.put(("users", "ana"), "home", {"city": "Oslo"})
        assert store.get(("users", "ana"), "home").namespace == ("users", "ana")
    [memory] = api.page([*scope, "users", "ana"])["nodes"]
    assert api.node(memory["id"], "key tags metadata") == {
        "key": "home",
        "tags": ["langgraph", "langgraph:searchable"],
        "metadata": {"city": "Oslo"},
    }


def test_a_client_class_keeps_its_module():
    """Pickles and LangGraph's `allowed_msgpack_modules` name a class by it."""
    homes = {}
    for title in files.read(files.RELEASES[0] / "python-client.json"):
        if " > " in title or "." not in title:
            continue
        path, _, name = title.rpartition(".")
        module = import_module(path)
        # `reverie` and the adapters' packages only export what their modules define.
        is_exported = path in ("reverie", "reverie.adk", "reverie.langgraph")
        if not is_exported and isinstance(cls := getattr(module, name), type):
            get_type_hints(cls)
            homes[title] = f"{cls.__module__}.{cls.__qualname__}"
    assert {"reverie.models.Memory", "reverie.errors.NotFound"} <= homes.keys()
    assert {title: now for title, now in homes.items() if now != title} == {}


def test_the_probes(api):
    assert api.http.get("/healthz").json().items() >= {"status": "ok"}.items()
    ready = dict.fromkeys(("status", "database", "feed"), "ok")
    assert api.http.get("/readyz").json().items() >= ready.items()


def test_a_speakers_export_and_the_report_of_its_restore(api, scope):
    api.remember(scope, {"text": "Mine.", "speaker": "Ana"}, {"text": "His.", "speaker": "Ben"})
    export = api.http.get("/export", params={"scope": scope, "speaker": "Ana"}).text
    assert ("Mine." in export, "His." in export) == (True, False)
    reports = api.http.post("/import", params={"scope": [*scope, "copy"]}, content=export).text
    assert {*json.loads(reports.splitlines()[-1])} >= {
        *("scope", "total", "new", "alreadyStored", "skipped", "settingsLeftOut"),
        *("newIds", "finished"),
    }


def test_recall_as_json(api, scope):
    api.remember(scope, "Likes tea.")
    [hit] = printed("recall", "tea", "--url", api.url, "--scope", *scope)
    assert {*hit} >= {"score", "excerpt", "signals", "memory"}
    assert {*hit["signals"][0]} >= {"name", "contribution"}
    assert {*hit["memory"]} >= {
        *("id", "scope", "kind", "key", "slot", "session", "speaker", "role"),
        *("occurredAt", "text", "tags", "metadata"),
    }

"""Records this checkout as a release. `scripts.release` runs it under pytest, for the fixtures."""

import json
import re
import shutil
import sys
import tomllib
from contextlib import closing

from tests.release import database as stored
from tests.release import digests, files, sample, surface
from tests.release.client_surface import python_client
from tests.release.questions import NOT_IN_EXPORTS, questions
from tests.support.server import PROJECT, Server

KEYED = {"REVERIE_ADMIN_KEY": sample.ADMIN_KEY}
# HTTP cannot list routes, so this server prints those that it is built with.
_SERVE_AND_PRINT_ROUTES = """
from starlette.applications import Starlette
from server.cli.main import main

def show(routes, prefix=""):
    for route in routes:
        print("Route:", prefix + route.path, flush=True)
        show(getattr(route, "routes", ()), prefix + route.path)

def build(self, *arguments, original=Starlette.__init__, **options):
    original(self, *arguments, **options)
    show(self.routes)

Starlette.__init__ = build
main()
"""


def test_record(start_server, mongo, mongo_uri, database_name, tmp_path):
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    target = files.FOLDER / project["version"]
    assert not target.exists(), f"{target.name} is recorded; raise the version in pyproject.toml"
    (folder := tmp_path / "release").mkdir()

    flags = ["--mongo-uri", mongo_uri, "--database", f"{database_name}_surface"]
    command = [sys.executable, "-c", _SERVE_AND_PRINT_ROUTES]
    with closing(Server(flags, tmp_path / "routes.log", command=command)) as server:
        _record_surface(server.start(), folder, tmp_path)
    _record_data(start_server, mongo[database_name], folder)

    copy = mongo[f"{database_name}_copy"]
    stored.load(copy, folder / "database")
    api = start_server(database=copy.name, env=KEYED).api
    files.write(folder / "digests.json", digests.collect(api, copy, tmp_path))
    shutil.copytree(folder, target)


def _record_surface(server, folder, project):
    api, paths = server.api, dict.fromkeys(re.findall("^Route: (.*)", server.output(), re.M))
    routes = surface.routes(api, paths)
    assert paths
    assert routes.keys() == paths.keys()
    (folder / "schema.graphql").write_text(surface.sdl(api), encoding="utf-8")
    for name, entries in {
        "commands": surface.commands(),
        "variables": surface.variables(),
        "error-codes": surface.error_codes(),
        "packages": surface.packages(),
        "routes": routes,
        "metrics": surface.metrics(api),
        "mcp-tools": surface.mcp_tools(surface.mcp_listings(api, project)),
        "python-client": python_client(),
    }.items():
        files.write(folder / f"{name}.json", entries)


def _record_data(start_server, database, folder):
    with sample.chat_model() as url:
        server = start_server("--llm-url", url, "--llm-model", "m", "--job-attempts", 1, env=KEYED)
        sample.write_with_llm(server.api)
        server.stop()

    server = start_server(env=KEYED)
    api = server.api
    sample.write_records(api)
    sample.write_digest_inputs(api)
    files.write(folder / "secrets.json", sample.write_secrets(api))
    files.write(folder / "retries.json", sample.write_repeatable_calls(api))
    (folder / "restored.jsonl").write_text(sample.write_restored_copy(api), encoding="utf-8")
    sample.stop_the_clock(database)
    sample.settle(api, [])

    answers = {
        name: request | {"exported": name not in NOT_IN_EXPORTS, "answer": sample.ask(api, request)}
        for name, request in questions(surface.sdl(api), database).items()
    }
    for name, each in answers.items():
        assert each["answer"], name
        assert json.dumps(each["answer"]) != '{"nodes": []}', name
    files.write(folder / "answers.json", answers)
    export = api.http.get("/export", params={"scope": sample.ROOT}).raise_for_status()
    (folder / "export.jsonl").write_bytes(export.content)

    api.remember(sample.PENDING, {"text": "I live in Porto.", "speaker": "Eva"}, wait=False)
    server.kill()
    assert database.jobs.count_documents({"state": "QUEUED"}) == 2, "the jobs ran; record again"
    stored.dump(database, folder / "database")

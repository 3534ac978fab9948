"""The feed as other people's clients see it: npm packages, and the commands in the docs."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.server import PROJECT, REVERIE, clean_environment

HERE = Path(__file__).parent
KEY = "a-key-for-the-npm-clients"


def require(program):
    if not shutil.which(program):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")


@pytest.fixture
def packages():
    require("npm")
    pinned, installed = HERE / "package-lock.json", HERE / "node_modules" / ".package-lock.json"
    if not installed.exists() or installed.stat().st_mtime < pinned.stat().st_mtime:
        install = ["npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund"]
        subprocess.run([*install, "--no-update-notifier"], cwd=HERE, check=True)


@pytest.mark.usefixtures("packages")
def test_graphql_ws_graphql_sse_and_the_apollo_recipe(start_server, mongo_uri, database_name):
    server = start_server(env={"REVERIE_ADMIN_KEY": KEY})
    environment = clean_environment(
        GRAPHQL_URL=f"{server.url}/graphql",
        GRAPHQL_KEY=KEY,
        RESET_CURSORS=json.dumps([*REVERIE, "cursors", "reset"]),
        REVERIE_MONGO_URI=mongo_uri,
        REVERIE_DATABASE=database_name,
    )
    # One after the other, since the second ends all cursors.
    for script in ("transports.test.js", "apollo.test.js"):
        result = subprocess.run(
            ["node", script], cwd=HERE, env=environment, capture_output=True, text=True, timeout=200
        )
        assert result.returncode == 0, result.stdout + result.stderr
        assert re.search(r"pass [1-9]", result.stdout), result.stdout


def test_the_curl_command_in_the_docs_follows_the_feed(server, api, scope):
    require("curl")
    command = re.search(
        r"```sh\n(curl -N.*?)```", (PROJECT / "docs/guides/feed.md").read_text(), re.S
    )[1]
    command = command.replace("http://localhost:8000", server.url).replace("alice", scope[0])
    with subprocess.Popen(["sh", "-c", f"exec {command}"], stdout=subprocess.PIPE) as curl:
        try:
            lines = (line for line in curl.stdout if line.startswith(b"data:"))
            changes = (json.loads(line[5:])["data"]["changes"] for line in lines)
            assert next(changes)["kind"] == "CHECKPOINT"
            api.remember(scope, "Likes tea", wait=False)
            assert {"text": "Likes tea"} in (change["node"] for change in changes)
        finally:
            curl.kill()

"""`reverie mcp` with no URL, and the server that it starts."""

import asyncio
import os
import socket

import psutil
import pytest
from click.testing import CliRunner

from server.cli.main import main
from server.embedded import local_server
from server.embedded.discovery import find_server, find_server_url
from server.embedded.folder import DataFolder
from server.embedded.local_server import LocalServer
from tests.server.embedded.holder import has_ended, mongod_of
from tests.server.mcp.editor import in_folder, over_stdio
from tests.support.checks import eventually, refused
from tests.support.server import PROJECT, clean_environment


@pytest.fixture
def data(tmp_path, monkeypatch):
    for name in os.environ.keys() - clean_environment().keys():
        monkeypatch.delenv(name)
    monkeypatch.setenv("PYTHONPATH", str(PROJECT))
    folder = tmp_path / "my data"
    yield folder
    CliRunner().invoke(main, ["stop", "--data-dir", str(folder)])


@pytest.fixture
def taken_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener.getsockname()[1]


def reverie(data, *arguments):
    return CliRunner().invoke(main, arguments, env={"REVERIE_DATA_DIR": str(data)}, input="")


async def test_editors_share_one_server_that_outlives_them(data, taken_port, tmp_path):
    shop, log = tmp_path / "shop", tmp_path / "log"
    (shop / ".git").mkdir(parents=True)
    (shop / "src").mkdir()
    variables = {"REVERIE_DATA_DIR": str(data), "REVERIE_PORT": str(taken_port)}
    connected, stored = asyncio.Barrier(3), asyncio.Barrier(2)

    async def work(arguments, folder, mode, text):
        async with over_stdio(arguments, folder, log, mode, **variables) as editor:
            await connected.wait()
            await editor.remember(text)
            await stored.wait()
            return sorted(await editor.texts()), await editor("stats")

    async with asyncio.TaskGroup() as group:
        # No server can start while the folder is held, and then both editors try at once.
        with DataFolder(data).locked():
            one = group.create_task(work(["mcp"], shop / "src", "auto", "We use Postgres."))
            other = group.create_task(
                work(["mcp", "--project", str(shop)], tmp_path, "legacy", "We deploy on Fridays.")
            )
            await connected.wait()

    (texts, stats), (other_texts, _) = one.result(), other.result()
    assert texts == other_texts == ["We deploy on Fridays.", "We use Postgres."]
    assert stats["global"]["scope"] == ["mcp"]
    server, url = find_server(data), stats["server"]["url"]
    assert url == find_server_url(data)
    assert not url.endswith(f":{taken_port}")
    assert [each.name for each in data.glob("server.log*")] == ["server.log"]
    assert f"ready at {url}" in (data / "server.log").read_text()

    flags = [word for segment in stats["scope"] for word in ("--scope", segment)]
    assert "We use Postgres." in reverie(data, "recall", "database", *flags).stdout

    async with in_folder(shop, LocalServer(data, 0)) as editor:
        assert sorted(await editor.texts()) == texts
        server.kill()
        eventually(lambda: has_ended(server))
        assert await editor.texts("recall", query="Postgres", limit=1) == ["We use Postgres."]

    server = find_server(data)
    assert server not in psutil.Process().children(recursive=True)
    mongod = mongod_of(server.pid, data)
    assert "Stopped" in reverie(data, "stop").stderr
    assert has_ended(mongod)
    assert "No server" in reverie(data, "stop").stderr


async def test_a_slow_start_is_a_tool_error_that_shows_progress(data, tmp_path, monkeypatch):
    monkeypatch.setattr(local_server, "START_TIMEOUT_SECONDS", 0)
    folder = DataFolder(data)
    with folder.locked():
        async with in_folder(tmp_path, LocalServer(data, 0)) as editor:
            with refused("UNAVAILABLE", "cannot be seen", "--url"):
                await editor("stats")
            folder.initialize()
            (data / "server.log").write_text("Installing MongoDB.\nDownloading 110 MB.\n")
            with refused("UNAVAILABLE", "still starting", "Downloading 110 MB."):
                await editor("stats")


async def test_a_failed_start_names_its_cause(data, tmp_path, monkeypatch):
    monkeypatch.setenv("REVERIE_LOG_FORMAT", "xml")
    async with in_folder(tmp_path, LocalServer(data, 0)) as editor:
        with refused("UNAVAILABLE", "server.log", "log-format must be text or json"):
            await editor("stats")
    async with in_folder(tmp_path, LocalServer(tmp_path, 0)) as editor:
        with refused("UNAVAILABLE", "not a Reverie data folder"):
            await editor("stats")


def test_a_dead_servers_process_id_and_url_are_not_trusted(data, server):
    with DataFolder(data).locked():
        DataFolder(data).update_state(pid=server.process.pid, url=server.url)
    assert find_server_url(data) is None
    assert "No server" in reverie(data, "stop").stderr
    assert server.process.poll() is None


def test_wrong_options_are_refused_at_once(data, monkeypatch):
    assert "--url must look like" in reverie(data, "mcp", "--url", "ftp://localhost").stderr
    assert "cannot be empty" in reverie(data, "mcp", "--scope", "").stderr
    assert "not a folder" in reverie(data, "mcp", "--project", "${workspaceFolder}").stderr
    monkeypatch.setenv("REVERIE_MONGO_URI", "mongodb://localhost")
    assert "give its --url" in reverie(data, "mcp").stderr
    assert not data.exists()

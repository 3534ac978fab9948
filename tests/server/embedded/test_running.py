import os
import stat
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
from pymongo import MongoClient
from pymongo.errors import ConnectionFailure, OperationFailure

from server.core.errors import StartupError
from server.embedded.supervisor import embedded_mongo, running_uri
from tests.server.embedded.holder import mongod_of
from tests.support.checks import eventually


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("embedded") / "Zoë's $data folder"
    folder.mkdir(mode=0o755)
    (folder / ".DS_Store").touch(mode=0o600)
    return folder


@pytest.fixture(scope="module")
def reports():
    return []


@pytest.fixture(scope="module")
def uri(folder, reports):
    with embedded_mongo(folder, reports.append) as uri:
        yield uri


@pytest.fixture
def client(uri):
    with MongoClient(uri) as client:
        yield client


def test_it_has_transactions_and_change_streams(client):
    notes = client.test.create_collection("streamed")
    with notes.watch() as stream, client.start_session() as session:
        session.with_transaction(lambda session: notes.insert_one({"_id": 1}, session=session))
        assert next(stream)["fullDocument"] == {"_id": 1}


def test_it_listens_on_loopback_alone(uri, folder):
    sockets = mongod_of(os.getpid(), folder).net_connections("all")
    listening = [tuple(each.laddr) for each in sockets if each.status == psutil.CONN_LISTEN]
    assert listening == [("127.0.0.1", urlsplit(uri).port)]
    assert not Path(f"/tmp/mongodb-{urlsplit(uri).port}.sock").exists()


def test_it_needs_the_password(uri):
    with (
        MongoClient("127.0.0.1", urlsplit(uri).port, directConnection=True) as stranger,
        pytest.raises(OperationFailure, match="requires authentication"),
    ):
        stranger.test.notes.find_one()


def test_only_the_owner_can_read_the_folder(uri, folder):
    modes = {path: stat.S_IMODE(path.stat().st_mode) for path in [folder, *folder.rglob("*")]}
    assert folder / "db" / "WiredTiger" in modes
    assert {path: mode for path, mode in modes.items() if mode & 0o077} == {}
    assert not (folder / "db" / "diagnostic.data").exists()


def test_secrets_are_in_no_command_line_log_or_report(uri, folder, reports):
    mongod = mongod_of(os.getpid(), folder)
    log = (folder / "mongod.log").read_text()
    visible = str([mongod.cmdline(), mongod.parent().cmdline(), mongod.environ(), reports, log])
    assert urlsplit(uri).password not in visible
    assert (folder / "mongod.key").read_text() not in visible


def test_the_log_quotes_no_failed_or_slow_command(client, folder):
    notes = client.test.private
    notes.insert_many([{"text": "my diagnosis"}, {"text": "my diagnosis"}])
    with pytest.raises(OperationFailure, match="my diagnosis"):
        notes.create_index("text", unique=True)
    notes.find_one({"text": "my diagnosis", "$where": "sleep(150) || true"})
    with pytest.raises(OperationFailure, match="my diagnosis"):
        notes.find_one({"$expr": {"$toInt": "$text"}})

    eventually(lambda: "error during find" in (folder / "mongod.log").read_text())
    assert "diagnosis" not in (folder / "mongod.log").read_text()


def test_admin_commands_find_the_running_database(uri, folder, tmp_path):
    assert running_uri(folder) == uri
    assert running_uri(tmp_path) is None
    assert list(tmp_path.iterdir()) == []


def test_a_second_holder_is_told_of_the_first(client, folder):
    with (
        pytest.raises(StartupError, match=rf"process {os.getpid()} on .*--data-dir"),
        embedded_mongo(folder, print),
    ):
        pass
    assert client.admin.command("hello")["isWritablePrimary"]


def is_primary(client):
    try:
        return client.admin.command("hello")["isWritablePrimary"]
    except ConnectionFailure:
        return False


@pytest.mark.parametrize("victim", ["mongod", "wrapper"])
def test_it_comes_back_on_the_same_port(client, folder, reports, victim):
    client.test.notes.insert_one({"_id": victim})
    reports.clear()
    mongod = mongod_of(os.getpid(), folder)
    (mongod if victim == "mongod" else mongod.parent()).kill()

    eventually(lambda: mongod_of(os.getpid(), folder) not in (None, mongod))
    eventually(lambda: is_primary(client))
    client.test.notes.insert_one({"_id": f"after {victim}"})
    assert client.test.notes.find_one(victim) == {"_id": victim}
    assert "starting it again" in reports[0]

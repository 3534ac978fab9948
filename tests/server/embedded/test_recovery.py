import os
import shutil
import signal
import socket
import subprocess
from urllib.parse import urlsplit

import pytest
from pymongo import MongoClient

from server.core.errors import StartupError
from server.embedded.binary import find_mongod
from server.embedded.folder import DataFolder
from server.embedded.process import free_port
from server.embedded.supervisor import embedded_mongo, running_uri
from tests.server.embedded.holder import has_ended, holder, mongod_of
from tests.support.checks import eventually


def write(uri, note):
    with MongoClient(uri, w="majority") as client:
        client.test.notes.insert_one({"_id": note})


def notes(uri):
    with MongoClient(uri) as client:
        return set(client.test.notes.distinct("_id"))


def test_ctrl_c_leaves_the_database_to_the_holder_until_it_is_done(tmp_path):
    with holder(tmp_path) as process:
        assert process.stdout.readline() == b"ready\n"
        mongod = mongod_of(process.pid, tmp_path)
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait() == 0
    assert has_ended(mongod)
    assert (tmp_path / "db" / "mongod.lock").read_text() == "", "it was not shut down cleanly"
    assert running_uri(tmp_path) is None


@pytest.mark.parametrize("mongod_too", [False, True], ids=["mongod left behind", "everything"])
def test_the_next_start_recovers_from_kill_9(tmp_path, mongod_too):
    with holder(tmp_path) as process:
        assert process.stdout.readline() == b"ready\n"
        write(running_uri(tmp_path), "acknowledged")
        mongod = mongod_of(process.pid, tmp_path)
        # Frozen first, so that neither can tidy up after the other.
        process.send_signal(signal.SIGSTOP)
        mongod.parent().kill()
        if mongod_too:
            mongod.kill()

    with embedded_mongo(tmp_path, print) as uri:
        assert notes(uri) == {"acknowledged"}
        assert has_ended(mongod)


def test_a_mongod_left_by_an_earlier_release_is_stopped(tmp_path):
    folder = DataFolder(tmp_path)
    with folder.locked():
        folder.initialize()
    released_options = ["--replSet=reverie", "--dbpath=db", "--keyFile=mongod.key"]
    command = [find_mongod(print), *released_options, f"--port={free_port()}", "--nounixsocket"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as orphan:
        try:
            eventually((tmp_path / "db" / "WiredTiger.turtle").exists)
            with embedded_mongo(tmp_path, print) as uri:
                assert orphan.poll() is not None
                write(uri, "new")
        finally:
            orphan.kill()


@pytest.mark.parametrize("moment", ["Opening WiredTiger", "Waiting for connections"])
def test_a_first_start_that_was_killed_is_finished_by_the_next(tmp_path, moment):
    log = tmp_path / "mongod.log"
    with holder(tmp_path) as process:
        mongod = eventually(lambda: mongod_of(process.pid, tmp_path))
        eventually(lambda: moment in log.read_text())
        process.kill()
        mongod.kill()

    with embedded_mongo(tmp_path, print) as uri:
        write(uri, "first")
        assert notes(uri) == {"first"}


def test_a_moved_folder_whose_port_is_taken_and_whose_key_is_lost(tmp_path):
    with embedded_mongo(tmp_path / "old", print) as old_uri:
        write(old_uri, "kept")
    moved = (tmp_path / "old").rename(tmp_path / "new place")
    (moved / "mongod.key").unlink()

    with socket.socket() as other_program:
        # Without it the bind would be refused while mongod's last connections close.
        other_program.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        other_program.bind(("127.0.0.1", urlsplit(old_uri).port))
        other_program.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 0)
        with embedded_mongo(moved, print) as uri:
            assert urlsplit(uri).port != urlsplit(old_uri).port
            write(uri, "new")
            assert notes(uri) == {"kept", "new"}


def test_a_copy_runs_beside_its_original(tmp_path):
    original, copy = tmp_path / "original", tmp_path / "copy"
    with embedded_mongo(original, print) as uri, MongoClient(uri) as client:
        write(uri, "shared")
        client.admin.command("fsync", lock=True)
        shutil.copytree(original, copy, copy_function=shutil.copyfile)
        client.admin.command("fsyncUnlock")
        mongod = mongod_of(os.getpid(), original)

        with embedded_mongo(copy, print) as copy_uri:
            write(copy_uri, "only in the copy")
            assert notes(copy_uri) == {"shared", "only in the copy"}
        assert notes(uri) == {"shared"}
        assert not has_ended(mongod)


def refusal(folder):
    with pytest.raises(StartupError) as refused, embedded_mongo(folder, print):
        pass
    assert "\n" not in str(refused.value)
    return str(refused.value)


def test_a_folder_of_other_files_is_left_as_it_is(tmp_path):
    tmp_path.chmod(0o755)
    (tmp_path / "thesis.tex").touch()
    assert "holds other files" in refusal(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.tex"]
    assert tmp_path.stat().st_mode & 0o777 == 0o755


def test_a_path_that_cannot_be_a_folder(tmp_path):
    (tmp_path / "file").touch()
    assert "is a file" in refusal(tmp_path / "file")
    assert "Not a directory" in refusal(tmp_path / "file" / "data")


def test_damaged_files_are_reported_with_mongods_reason(tmp_path):
    (tmp_path / "reverie.json").write_text("{half")
    (tmp_path / "db").mkdir()
    (tmp_path / "db" / "storage.bson").write_text("not what mongod wrote")
    message = refusal(tmp_path)
    assert "storage engine metadata" in message
    assert str(tmp_path / "mongod.log") in message

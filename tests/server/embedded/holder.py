"""A process that holds a data folder as a server does, and the processes that it starts."""

import subprocess
import sys
from contextlib import contextmanager, suppress

import psutil

_HOLD = """
import pathlib, sys, time, pymongo
from server.embedded.supervisor import embedded_mongo
with embedded_mongo(pathlib.Path(sys.argv[1]), lambda line: None) as uri:
    try:
        print("ready", flush=True)
        time.sleep(200)
    except KeyboardInterrupt:
        with pymongo.MongoClient(uri, serverSelectionTimeoutMS=2000) as client:
            client.test.notes.insert_one({"_id": "last words"})
"""


@contextmanager
def holder(folder):
    command = [sys.executable, "-c", _HOLD, folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True) as process:
        try:
            yield process
        finally:
            process.kill()


def mongod_of(pid, folder):
    """The mongod that this process runs in this folder, if there is one yet."""
    for child in psutil.Process(pid).children(recursive=True):
        with suppress(psutil.Error):
            if child.name() == "mongod" and folder.samefile(child.cwd()):
                return child
    return None


def has_ended(process):
    try:
        # Until its last thread has gone, a dying process still holds its files.
        return process.status() == psutil.STATUS_ZOMBIE and process.num_threads() == 1
    except psutil.NoSuchProcess:
        return True

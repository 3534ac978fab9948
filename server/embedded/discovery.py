"""Finds the server that has locked a data folder. Every command uses it, so it imports little."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
from platformdirs import user_data_path

LOCK_FILE = "reverie.lock"
STATE_FILE = "reverie.json"


def default_data_dir() -> Path:
    # A folder of its own, because on Windows the cache lies inside the application's data path.
    return user_data_path("reverie", appauthor=False) / "data"


def read_state(folder: Path) -> dict[str, Any]:
    """The last server's process id and URL, and MongoDB's port and series. Any may be missing."""
    try:
        state = json.loads((folder / STATE_FILE).read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
    return state if isinstance(state, dict) else {}


def find_server(folder: Path) -> psutil.Process | None:
    """The recorded process, if it still has the lock file open. Process ids get reused."""
    with suppress(KeyError, TypeError, ValueError, OSError, psutil.Error):
        process, lock = psutil.Process(int(read_state(folder)["pid"])), folder / LOCK_FILE
        opened = (file.path for file in process.open_files())
        if any(path.endswith(LOCK_FILE) and lock.samefile(path) for path in opened):
            return process
    return None


def find_server_url(folder: Path) -> str | None:
    # Check the process first: a new server clears the old URL when it records its own id.
    return read_state(folder).get("url") if find_server(folder) else None

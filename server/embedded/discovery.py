"""Who holds a data folder, and where it answers. Every command asks, so this imports little."""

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


def state_of(folder: Path) -> dict[str, Any]:
    """The last holder and its URL, and MongoDB's port and series. A start can do without any."""
    try:
        state = json.loads((folder / STATE_FILE).read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
    return state if isinstance(state, dict) else {}


def holder_of(folder: Path) -> psutil.Process | None:
    """The process that signed the folder, if it has the lock open: its id may have been reused."""
    with suppress(KeyError, TypeError, ValueError, OSError, psutil.Error):
        process, lock = psutil.Process(int(state_of(folder)["pid"])), folder / LOCK_FILE
        opened = (file.path for file in process.open_files())
        if any(path.endswith(LOCK_FILE) and lock.samefile(path) for path in opened):
            return process
    return None


def served_url(folder: Path) -> str | None:
    # The holder first: in signing the folder, it has cleared the URL of the one before.
    return state_of(folder).get("url") if holder_of(folder) else None

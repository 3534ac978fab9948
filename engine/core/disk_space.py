"""When a disk counts as full, or nearly so, for MongoDB."""

import shutil
from contextlib import suppress
from pathlib import Path

FULL_BYTES = 256 * 2**20
"""mongod sets aside two journal files of 100 MB, and gives back their unused part as it fails."""
LOW_BYTES = 2 * 2**30


def free_bytes_at(path: Path) -> int | None:
    with suppress(OSError):
        return shutil.disk_usage(path).free
    return None


def is_full(free_bytes: int | None) -> bool:
    return free_bytes is not None and free_bytes < FULL_BYTES

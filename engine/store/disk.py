"""The free space on MongoDB's disk. When there is none, mongod gives no error: it aborts."""

from contextlib import suppress
from pathlib import Path

from pymongo.errors import OperationFailure

from engine.core.background import Background
from engine.core.disk_space import free_bytes_at, is_full
from engine.store.driver import Database

POLL_SECONDS = 2


class Disk:
    """Measures the disk itself if MongoDB's files are here, and otherwise keeps asking MongoDB."""

    def __init__(self, database: Database, files: Path | None) -> None:
        self._database = database
        self._files = files
        self._reported: int | None = None
        self._background = Background()

    def start(self) -> None:
        if self._files is None:
            self._background.repeat("Measuring the disk", self.refresh, POLL_SECONDS)

    async def stop(self) -> None:
        await self._background.stop()

    @property
    def free_bytes(self) -> int | None:
        """For a MongoDB elsewhere, what it last said, if it ever has."""
        return self._reported if self._files is None else free_bytes_at(self._files)

    @property
    def is_full(self) -> bool:
        return is_full(self.free_bytes)

    async def refresh(self) -> None:
        """Of a sharded cluster, the fullest shard counts."""
        if self._files is None:
            # Some hosted services refuse the command, or leave the figures out.
            with suppress(OperationFailure):
                stats = await self._database.command("dbStats")
                free = [
                    int(each["fsTotalSize"] - each["fsUsedSize"])
                    for each in stats.get("raw", {"": stats}).values()
                    if each.get("fsTotalSize", 0) > 0
                ]
                self._reported = min(free, default=None)

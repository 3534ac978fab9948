"""Syncs a folder again whenever its listing changes. File events only prompt a new listing."""

import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from server.core.errors import CommandError
from server.remote.client import ApiError, backoff
from server.sync.checks import UnsafeSync
from server.sync.ignore import IGNORE_FILES
from server.sync.listing import FolderListing, is_document, list_folder

# Longer than an editor takes between moving a file away and writing the new one.
_DEBOUNCE_MILLISECONDS = 200
# Network drives send no events, and nor does a folder whose parent is moved.
_POLL_SECONDS = 10
_POLL_WITHOUT_EVENTS_SECONDS = 1


def watch_folder(
    folder: Path,
    synced: FolderListing | None,
    sync: Callable[[FolderListing], None],
    report: Callable[[str], None],
    on_idle: Callable[[], None],
) -> None:
    """Sync after every change, retrying on failure. Only a refusal by the server ends it."""
    last_problem: str | None = None
    delays = backoff()
    while True:
        on_idle()
        try:
            listing = list_folder(folder)
            if listing != synced:
                sync(listing)
        except CommandError as error:
            is_remote = isinstance(error, ApiError)
            if isinstance(error, ApiError) and error.code not in ("UNAVAILABLE", "INTERNAL", None):
                raise
            # A restarting server fails in several ways. Report only the first.
            if last_problem != (last_problem := "server" if is_remote else error.message):
                report(f"{error.message} Trying again until that changes.")
            synced = None
            if isinstance(error, UnsafeSync):
                _wait_for_change(folder, listing, on_idle)
            else:
                time.sleep(next(delays))
        else:
            synced, last_problem, delays = listing, None, backoff()
            _wait_for_change(folder, listing, on_idle)


def _wait_for_change(folder: Path, listing: FolderListing, on_idle: Callable[[], None]) -> None:
    from watchfiles import Change, watch

    def is_relevant(change: Change, path: str) -> bool:
        name = Path(path).name
        return change is not Change.modified or is_document(name) or name in IGNORE_FILES

    # A recursive watch would follow links, and descend into all that the listing leaves out.
    batches = watch(
        *(listing.root / path for path in listing.folders),
        recursive=False,
        watch_filter=None,
        step=_DEBOUNCE_MILLISECONDS,
        rust_timeout=2 * _DEBOUNCE_MILLISECONDS,
        yield_on_timeout=True,
    )
    poll_at = 0.0  # At once, for a change that came before the watch began.
    # The system may be out of watches, or a folder may have gone or have an undecodable name.
    with suppress(OSError, RuntimeError, ValueError, CommandError), closing(batches):
        for changes in batches:
            on_idle()
            if any(is_relevant(*change) for change in changes):
                return
            if time.monotonic() >= poll_at:
                latest = list_folder(folder)
                if latest != listing or latest.folders != listing.folders:
                    return
                poll_at = time.monotonic() + _POLL_SECONDS
    time.sleep(_POLL_WITHOUT_EVENTS_SECONDS)

import time
from collections.abc import Callable
from contextlib import closing

import click

from server.cli.options import api_options, reach_option, scope_option
from server.cli.records import describe, node_selection
from server.cli.terminal import exit_if_stdout_closed, note, show, show_json
from server.core.errors import CommandError
from server.core.text import scope_name
from server.remote.client import ApiClient, ApiError, Json, backoff

_RECORD_TYPES = 'query RecordTypes { __type(name: "ScopedRecord") { possibleTypes { name } } }'
_CHANGES = """
subscription Watch($scope: [String!]!, $reach: Reach!, $after: Cursor, $snapshot: Boolean!) {
  changes(scope: $scope, reach: $reach, after: $after, snapshot: $snapshot) {
    kind cursor at scope type recordId node { %s }
  }
}
"""


@click.command("watch")
@scope_option
@reach_option(default="exact")
@click.option("--after", metavar="CURSOR", help="Start behind this cursor.")
@click.option("--snapshot", is_flag=True, help="Start with the records that exist.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON Lines, with cursors.")
@api_options
def watch_command(
    api: ApiClient, scope: list[str], reach: str, after: str | None, snapshot: bool, as_json: bool
) -> None:
    """Print each change as it happens, until Ctrl-C.

    After a lost connection it resumes by itself, with nothing lost or repeated.
    """
    if snapshot and after is not None:
        raise CommandError("Give --after or --snapshot, not both.")

    def emit(change: Json) -> None:
        if as_json:
            show_json(change)
        elif change["kind"] != "CHECKPOINT":
            show(describe(change, scope))

    watcher = Watcher(api, scope, reach, after, snapshot, emit)
    try:
        watcher.run()
    except KeyboardInterrupt:
        note(f"Stopped. {watcher.how_to_resume()}")
        raise


class Watcher:
    """Follows `changes` across connections, and hands each change to `emit` once."""

    def __init__(
        self,
        api: ApiClient,
        scope: list[str],
        reach: str,
        after: str | None,
        snapshot: bool,
        emit: Callable[[Json], None],
    ) -> None:
        self._cursor = after
        self._api = api
        self._scope = scope
        self._reach = reach
        self._wants_snapshot = snapshot
        self._emit = emit
        self._snapshot = _Snapshot()
        self._has_received = False
        self._delays = backoff()
        self._is_reconnecting = False

    def run(self) -> None:
        while True:
            try:
                self._follow()
            except ApiError as error:
                if error.code in ("BAD_CURSOR", "CURSOR_EXPIRED"):
                    raise CommandError(
                        error.message.replace("snapshot: true", "--snapshot")
                    ) from None
                if not self._has_received:
                    raise
                # An error with no code is a gateway's, which may say anything during a restart.
                if error.code not in ("UNAVAILABLE", None):
                    raise CommandError(f"{error.message} {self.how_to_resume()}") from None
                if not self._is_reconnecting:
                    self._is_reconnecting = True
                    note(f"{error.message} Reconnecting.")
            exit_if_stdout_closed()
            time.sleep(next(self._delays))

    def how_to_resume(self) -> str:
        return f"Resume with --after {self._cursor}" if self._cursor else ""

    def _follow(self) -> None:
        from server.remote.subscription import subscribe

        served = self._api.execute(_RECORD_TYPES)["__type"]["possibleTypes"]
        document = _CHANGES % node_selection([each["name"] for each in served])
        variables = {
            "scope": self._scope,
            "reach": self._reach,
            "after": self._cursor,
            "snapshot": self._wants_snapshot and self._cursor is None,
        }
        self._snapshot.begin()
        is_following = False
        with closing(subscribe(self._api, document, variables, exit_if_stdout_closed)) as results:
            for result in results:
                self._handle(result["changes"])
                if not is_following and result["changes"]["kind"] == "CHECKPOINT":
                    is_following, self._is_reconnecting, self._delays = True, False, backoff()
                    note(f"Following changes in {scope_name(self._scope)} at {self._api.url}.")

    def _handle(self, change: Json) -> None:
        self._has_received = True
        if change["kind"] == "SNAPSHOT":
            if self._snapshot.is_new(change):
                self._emit(change)
            return
        for deletion in self._snapshot.finish():
            self._emit(deletion)
        if change["cursor"] != self._cursor:
            self._emit(change)
            self._cursor = change["cursor"]


class _Snapshot:
    """Deduplicates a snapshot, which has no cursors and so restarts after a lost connection."""

    def __init__(self) -> None:
        self._shown: dict[str, tuple[int | None, str, list[str]]] = {}
        self._unconfirmed: set[str] = set()

    def begin(self) -> None:
        self._unconfirmed = set(self._shown)

    def is_new(self, change: Json) -> bool:
        record_id = change["recordId"]
        state = ((change["node"] or {}).get("revision"), change["type"], change["scope"])
        is_new = self._shown.get(record_id) != state
        self._shown[record_id] = state
        self._unconfirmed.discard(record_id)
        return is_new

    def finish(self) -> list[Json]:
        """DELETED changes for the records that an earlier attempt showed and this one did not."""
        deletions = [
            {"kind": "DELETED", "cursor": None, "at": None, "scope": scope}
            | {"type": record_type, "recordId": record_id, "node": None}
            for record_id, (_, record_type, scope) in self._shown.items()
            if record_id in self._unconfirmed
        ]
        self._shown.clear()
        return deletions

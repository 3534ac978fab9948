"""The three things that `reverie forget` can erase, each counted before it is run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from server.cli.records import RECORD_TYPES, describe_record, node_selection
from server.core.errors import CommandError
from server.core.text import counted, scope_name
from server.remote.client import ApiClient, Json

EXAMPLES = 10
IDS_PER_CALL = 100

_RECORD = f"__typename scope {node_selection(RECORD_TYPES)}"
_NODES = f"query($ids: [ID!]!) {{ nodes(ids: $ids) {{ ... on ScopedRecord {{ {_RECORD} }} }} }}"
_MATCHES = f"""query($scope: [String!]!, $reach: Reach!, $filter: MemoryFilter!) {{
  memories(scope: $scope, reach: $reach, filter: $filter, first: {EXAMPLES}) {{
    totalCount nodes {{ __typename scope {node_selection(["Memory"])} }}
  }}
}}"""
_STATS = """query($scope: [String!]!) {
  stats(scope: $scope, reach: WITH_DESCENDANTS) { memories entities relations episodes }
}"""
_KEYS = """query($after: String) {
  keys(first: 100, after: $after) { nodes { scope revokedAt } pageInfo { hasNextPage endCursor } }
}"""
_TIME_ZONE = "query($scope: [String!]!) { scopeSettings(scope: $scope) { timeZone } }"
_FORGET = "mutation($ids: [ID!]!) { forget(ids: $ids) { count ids truncated } }"
_FORGET_MEMORIES = """mutation($scope: [String!]!, $reach: Reach!, $filter: MemoryFilter!) {
  forgetMemories(scope: $scope, reach: $reach, filter: $filter) { count ids truncated }
}"""
_FORGET_SCOPE = """mutation($scope: [String!]!, $revokeKeys: Boolean!) {
  forgetScope(scope: $scope, revokeKeys: $revokeKeys) { count ids truncated }
}"""


def _memories(count: int) -> str:
    return counted(count, "memory", "memories")


@dataclass(frozen=True, kw_only=True)
class Erasure:
    """An erasure that has been counted, and not yet run."""

    what: str
    besides: str = ""
    """A sentence on what it does apart from erasing."""
    run: Callable[[], Json]
    """Erases, and returns the API's ForgetPayload."""
    counted: Callable[[int], str] = _memories
    is_empty: bool = False
    examples: Sequence[str] = ()
    unknown_ids: Sequence[str] = ()
    check_again: Callable[[], None] = lambda: None
    """Fails if more would now be erased than was counted."""


def of_ids(api: ApiClient, ids: Sequence[str]) -> Erasure:
    named = {
        record_id: node
        for batch in _batches(ids)
        for record_id, node in zip(
            batch, api.execute_with_retries(_NODES, ids=batch)["nodes"], strict=True
        )
    }
    # Entities that were merged are one record with several ids.
    records = {node["id"]: node for node in named.values() if node}

    def run() -> Json:
        outcomes = [api.execute(_FORGET, ids=each)["forget"] for each in _batches(list(records))]
        erased = [record_id for outcome in outcomes for record_id in outcome["ids"]]
        return {
            # The server's counts would miss a record that went with one of an earlier call.
            "count": len(records),
            "ids": erased,
            "truncated": any(outcome["truncated"] for outcome in outcomes),
        }

    return Erasure(
        what=counted(len(records), "record"),
        run=run,
        counted=lambda count: counted(count, "record"),
        is_empty=not records,
        examples=_examples(list(records.values()), len(records), []),
        unknown_ids=[record_id for record_id, node in named.items() if not node],
    )


def of_filter(api: ApiClient, scope: list[str], reach: str, conditions: Json) -> Erasure:
    # A list leaves out what is no longer valid unless asked, and an erasure never does.
    memory_filter = {"anyValidity": True} | {
        name: _instant(api, scope, value) if isinstance(value, datetime) else value
        for name, value in conditions.items()
    }
    arguments = {"scope": scope, "reach": reach, "filter": memory_filter}
    matches = api.execute_with_retries(_MATCHES, **arguments)["memories"]
    count = matches["totalCount"]

    def check_again() -> None:
        now = api.execute_with_retries(_MATCHES, **arguments)["memories"]["totalCount"]
        if now > count:
            raise CommandError(f"Nothing was erased: {_memories(now)} match now. Run it again.")

    return Erasure(
        what=f"{_memories(count)} in {scope_name(scope)}{'' if reach == 'EXACT' else ' and below'}",
        run=lambda: api.execute(_FORGET_MEMORIES, **arguments)["forgetMemories"],
        is_empty=not count,
        examples=_examples(matches["nodes"], count, scope),
        check_again=check_again,
    )


def of_scope(api: ApiClient, scope: list[str], revoke_keys: bool) -> Erasure:
    """It is run even if the counts are 0, since settings, reminders and logs are not counted."""
    held = api.execute_with_retries(_STATS, scope=scope)["stats"]
    counts = [
        _memories(held["memories"]),
        counted(held["entities"], "entity", "entities"),
        counted(held["relations"], "relation"),
        counted(held["episodes"], "episode"),
    ]
    keys = f"It revokes {counted(_live_keys(api, scope), 'key')}." if revoke_keys else ""
    doubt = "" if any(held.values()) else "It seems empty; is its name right? "
    return Erasure(
        what=f"all of {scope_name(scope)} and below ({', '.join(counts)})",
        besides=doubt + keys,
        run=lambda: api.execute(_FORGET_SCOPE, scope=scope, revokeKeys=revoke_keys)["forgetScope"],
    )


def _batches(ids: Sequence[str]) -> list[Sequence[str]]:
    return [ids[start : start + IDS_PER_CALL] for start in range(0, len(ids), IDS_PER_CALL)]


def _examples(records: list[Json], count: int, scope: list[str]) -> list[str]:
    lines = [describe_record(record, scope) for record in records[:EXAMPLES]]
    return lines + ([f"and {count - len(lines):,} more"] if count > len(lines) else [])


def _instant(api: ApiClient, scope: list[str], time: datetime) -> str:
    """With no offset, a time is the scope's own, like the days that `reverie recall` shows."""
    if time.tzinfo is None:
        zone = api.execute_with_retries(_TIME_ZONE, scope=scope)["scopeSettings"]["timeZone"]
        time = time.replace(tzinfo=ZoneInfo(zone))
    return time.isoformat()


def _live_keys(api: ApiClient, scope: list[str]) -> int:
    count, after = 0, None
    while True:
        page = api.execute_with_retries(_KEYS, after=after)["keys"]
        count += sum(
            key["scope"][: len(scope)] == scope and not key["revokedAt"] for key in page["nodes"]
        )
        if not page["pageInfo"]["hasNextPage"]:
            return count
        after = page["pageInfo"]["endCursor"]

"""Finds the sessions of one page without grouping every memory of a large scope."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple, TypeAlias

from engine.records import Document, Memory
from engine.records.memory import unexpired
from engine.store.counting import BY_EXPIRY, expired
from engine.store.paging import PageRequest, end_key
from engine.store.store import Store

IN_SESSION = {"session": {"$gte": ""}}
WALKED_PER_SESSION = 200
"""How many memories to read back from the cursor, for each session that the page needs."""

_MOST_EXPIRING = 500
_Name: TypeAlias = tuple[str, str]
"""A scope and a session."""


class Latest(NamedTuple):
    """A session, and the sort key of its latest unexpired memory."""

    sort_key: str
    scope: str
    name: str


async def latest_sessions(
    store: Store, scopes: Document, request: PageRequest, now: datetime
) -> list[Latest] | None:
    """A page's sessions and any next one, in order, or None if there is no quick way."""
    listed = await store.scopes_in(Memory.collection, scopes["scope"])
    within = scopes if listed is None else {"scope": {"$in": listed}}
    if request.descending:
        found = await _walk_back(store, within, request, now)
        if len(found) > request.first:
            return found
    return None if listed is None else await _from_each_session(store, listed, request, now)


async def _walk_back(
    store: Store, scopes: Document, request: PageRequest, now: datetime
) -> list[Latest]:
    """Those that end among the memories just before the cursor: quick if sessions are short."""
    wanted = request.first + 1
    walk = replace(request, first=wanted * WALKED_PER_SESSION)
    names = {"scope": "$scope", "name": "$session"}
    stages: list[Document] = [
        *walk.stages(scopes),
        {"$match": IN_SESSION | unexpired(now)},
        {"$group": {"_id": names, "sort_key": {"$max": "$sort_key"}}},
        {"$sort": {"sort_key": -1}},
        # Some go on after the cursor, and so were on an earlier page.
        {"$limit": wanted if request.after is None else 3 * wanted},
    ]
    found = [
        Latest(each["sort_key"], **each["_id"])
        for each in await store.aggregate(Memory.collection, stages)
    ]
    if request.after is None:
        return found
    ends = await ends_of(store, ((each.scope, each.name) for each in found), now)
    return _on_page(ends, request)


async def _from_each_session(
    store: Store, scopes: list[str], request: PageRequest, now: datetime
) -> list[Latest] | None:
    """Reads the last index key of every session, which is quick if they are long."""
    stages: list[Document] = [
        {"$match": {"scope": {"$in": scopes}} | IN_SESSION | expired(now)},
        {"$group": {"_id": ["$scope", "$session"]}},
        {"$limit": _MOST_EXPIRING + 1},
    ]
    # The last key of these may be an expired memory's, so it does not place them.
    expiring = {
        tuple(d["_id"]) for d in await store.aggregate(Memory.collection, stages, BY_EXPIRY)
    }
    if len(expiring) > _MOST_EXPIRING:
        return None
    page = replace(request, first=request.first + len(expiring))
    pipelines: list[list[Document]] = [
        [
            {"$match": {"scope": scope} | IN_SESSION},
            {"$sort": {"scope": -1, "session": -1, "sort_key": -1}},
            {"$group": {"_id": "$session", "sort_key": {"$first": "$sort_key"}}},
            *page.stages({}),
        ]
        for scope in scopes
    ]
    found = [
        Latest(each["sort_key"], scope, each["_id"])
        for scope, last in zip(scopes, await store.each(Memory.collection, pipelines), strict=True)
        for each in last
        if (scope, each["_id"]) not in expiring
    ]
    return _on_page([*found, *await ends_of(store, expiring, now)], request)


async def ends_of(store: Store, sessions: Iterable[_Name], now: datetime) -> list[Latest]:
    """Where each of the sessions ends, if it has any memory."""
    names = list(sessions)
    pipelines = [
        end_key({"scope": scope, "session": name} | unexpired(now), last=True)
        for scope, name in names
    ]
    return [
        Latest(last[0]["sort_key"], *name)
        for name, last in zip(names, await store.each(Memory.collection, pipelines), strict=True)
        if last
    ]


def _on_page(sessions: list[Latest], request: PageRequest) -> list[Latest]:
    covered = (each for each in sessions if request.covers(each.sort_key))
    return sorted(covered, reverse=request.descending)[: request.first + 1]

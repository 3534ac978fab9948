"""Decides whom a profile is about."""

from engine.core.scope import ScopeSet
from engine.graph.entity_resolution import likeliest_first, open_to_type
from engine.language.authors import ASSISTANT_ROLES, USER_ROLES, Author, author_of
from engine.language.names import name_key
from engine.records import Document, Entity, Memory
from engine.store.store import Store

SPEAKERS_READ = 20
"""One person may speak under several names, but not under this many."""


async def find_subject(store: Store, scope_set: ScopeSet, name: str | None) -> list[Entity]:
    """The subject's entity in each scope that has one, the nearest first. Empty if it is nobody.

    Scopes below are left out, since each may have a user of its own.
    """
    scopes = sorted(scope_set.scopes, key=len, reverse=True)
    within = {"scope": {"$in": scopes}}
    if name is not None:
        return _nearest_first(await _named(store, within, [name]), scopes)
    users = await store.find(Entity, within | {"is_user": True})
    for scope in scopes:
        speakers = await _speakers(store, scope)
        names = list({speaker for speaker, _ in speakers})
        people = await _named(store, within, names) if names else []
        here = [each for each in people if each.scope == scope]
        distinct = {
            entity.id if entity else name
            for name in map(name_key, names)
            for entity in [
                open_to_type([e for e in here if name in map(name_key, e.names)], "person")
            ]
        }
        has_user = any(user.scope == scope for user in users)
        if len(distinct) > 1:
            return []
        if distinct and (not has_user or any(role is Author.USER for _, role in speakers)):
            people = _nearest_first([each for each in people if each.stated_type], scopes)
            return list({each.id: each for each in (*people, *users)}.values()) if people else []
        if has_user:
            return _nearest_first(users, scopes)
    return []


async def _speakers(store: Store, scope: str) -> list[tuple[str, Author]]:
    """The named people who speak in a scope. Each step reads one index entry."""
    speakers: list[tuple[str, Author]] = []
    after: Document = {"speaker": {"$gte": ""}}
    for _ in range(SPEAKERS_READ):
        found = await store.documents(
            Memory.collection,
            {"scope": scope} | after,
            {"_id": 0, "speaker": 1, "role": 1},
            [("speaker", 1)],
            1,
        )
        if not found:
            break
        speaker, author = found[0]["speaker"], author_of(found[0]["role"], found[0]["speaker"])
        if author is not Author.ASSISTANT and name_key(speaker) not in USER_ROLES | ASSISTANT_ROLES:
            speakers.append((speaker, author))
        after = {"speaker": {"$gt": speaker}}
    return speakers


async def _named(store: Store, within: Document, names: list[str]) -> list[Entity]:
    query = within | {"name_keys": {"$in": [name_key(name) for name in names]}}
    return await store.find(Entity, query)


def _nearest_first(entities: list[Entity], scopes: list[str]) -> list[Entity]:
    """One for each scope, preferring a person."""
    ranked = sorted(likeliest_first(entities), key=lambda entity: entity.type != "person")
    found = (next((each for each in ranked if each.scope == scope), None) for scope in scopes)
    return [*filter(None, found)]

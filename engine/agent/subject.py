"""Decides whom a profile is about."""

from engine.core.scope import ScopeSet
from engine.graph.entity_resolution import likeliest_first, open_to_type
from engine.language.authors import ASSISTANT_ROLES, USER_ROLES, Author, author_of
from engine.language.extraction import USER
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
    users = _nearest_first(await store.find(Entity, within | {"is_user": True}), scopes)
    for number, scope in enumerate(scopes):
        speakers = await _speakers(store, scope)
        names = [name for name, _ in speakers]
        named = await _named(store, within, names) if names else []
        here = [each for each in named if each.scope == scope]
        if len({_identity(name, here) for name in names}) > 1:
            return []
        user = next((each for each in users if each.scope == scope), None)
        is_users_role = any(author is Author.USER for _, author in speakers)
        if speakers and (is_users_role or user is None):
            found = _nearest_first([each for each in named if each.stated_type], scopes[number:])
        else:
            found = [user] if user else []
        if found or speakers:
            above = [each for each in users if each.scope in scopes[number + 1 :]]
            return _with_same_users(found, above if is_users_role or user else [])
    return []


def _identity(speaker: str, entities: list[Entity]) -> str:
    """Equal for two names of one entity."""
    key = name_key(speaker)
    entity = open_to_type([each for each in entities if key in map(name_key, each.names)], "person")
    return entity.id if entity else key


def _with_same_users(found: list[Entity], above: list[Entity]) -> list[Entity]:
    """The user of a scope above is the same person, unless the two have different names."""
    for user in above if found else ():
        ours, theirs = _own_names(found), _own_names([user])
        if user not in found and (not ours or not theirs or ours & theirs):
            found = [*found, user]
    return found


def _own_names(entities: list[Entity]) -> set[str]:
    return {name_key(name) for each in entities for name in each.names} - {USER.name}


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

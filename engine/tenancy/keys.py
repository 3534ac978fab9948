"""Keys, and the short-lived tokens made with them. Only hashes of either are stored."""

import secrets
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from hashlib import sha256
from typing import Self

from pymongo import ReplaceOne

from engine.core import clock
from engine.core.errors import Forbidden, NotFound, Unauthenticated
from engine.core.limits import check_label, check_range
from engine.core.rights import Rights, Role
from engine.core.scope import ScopeSet
from engine.records import Document, new_id
from engine.records.document import Stored
from engine.store.layout import KEYS, TOKENS
from engine.store.paging import ListQuery, Page, PageRequest
from engine.store.store import Store

ADMIN_KEY_ID = "admin"
"""The id of the key in a server's environment, which is not stored."""
LONGEST_TOKEN_SECONDS = 24 * 3600

_KEY_PREFIX = "rvk_"
_TOKEN_PREFIX = "rvt_"


@dataclass(frozen=True, kw_only=True)
class Key(Stored):
    """An API key's rights and dates. Its secret is stored only as a digest."""

    id: str
    sort_key: str
    name: str | None
    role: Role
    scope: str
    reads_ancestors: bool
    created_at: datetime
    revoked_at: datetime | None = None

    def to_document(self) -> Document:
        return super().to_document() | {"role": self.role.value}

    @classmethod
    def from_document(cls, document: Document) -> Self:
        return super().from_document(document | {"role": Role(document["role"])})


def is_token(secret: str) -> bool:
    return secret.startswith(_TOKEN_PREFIX)


class Keys:
    """Creates, lists, revokes and verifies keys and tokens."""

    def __init__(self, store: Store) -> None:
        self._store = store

    async def create(
        self,
        rights: Rights,
        role: Role,
        scope: Sequence[str],
        *,
        reads_ancestors: bool,
        name: str | None,
    ) -> tuple[Key, str]:
        """The key and its secret, which is not stored."""
        rights.require(Role.ADMIN)
        granted = rights.narrowed(role, scope, reads_ancestors=reads_ancestors)
        check_label("name", name)
        key_id, secret = new_id("key"), _new_secret(_KEY_PREFIX)
        key = Key(
            id=key_id,
            sort_key=f"{time.time_ns():016x}{key_id}",
            name=name,
            role=role,
            scope=granted.scope,
            reads_ancestors=reads_ancestors,
            created_at=clock.now(),
        )
        await self._store[KEYS].insert_one(key.to_document() | {"digest": _digest(secret)})
        return key, secret

    async def page(self, rights: Rights, request: PageRequest) -> Page[Key]:
        keys = ListQuery(KEYS, _managed_by(rights))
        return await self._store.page_of(keys, request, Key.from_document)

    async def revoke(self, rights: Rights, key_id: str) -> Key:
        """The key stays on record, so that revoking the last one does not open the server."""
        stored = await self._store[KEYS].find_one({"_id": key_id} | _managed_by(rights))
        if stored is None:
            raise NotFound(f"id: there is no key {key_id!r:.60}")
        await self._revoke([stored])
        return Key.from_document(stored)

    async def revoke_within(self, rights: Rights, scope: str, *, own_too: bool) -> None:
        """Ends the keys and tokens of a scope and those below it."""
        _managed_by(rights)
        within = ScopeSet((scope,), descendants=True).query()
        keys = await self._store.documents(KEYS, within | {"revoked_at": None})
        await self._revoke([each for each in keys if own_too or each["_id"] != rights.key_id])
        await self._store[TOKENS].update_many(within, {"$set": {"revoked": True}})

    async def _revoke(self, keys: Sequence[Document]) -> None:
        live = [each for each in keys if each["revoked_at"] is None]
        for key in live:
            key["revoked_at"] = clock.now()
        if live:
            # Whole replacements, since those are what the feed carries to every server.
            await self._store[KEYS].bulk_write([ReplaceOne({"_id": k["_id"]}, k) for k in live])

    async def mint(
        self,
        rights: Rights,
        role: Role,
        scope: Sequence[str],
        *,
        reads_ancestors: bool,
        seconds: int,
    ) -> tuple[str, datetime]:
        """A token's secret, and when it expires."""
        granted = rights.narrowed(role, scope, reads_ancestors=reads_ancestors)
        check_range("ttlSeconds", seconds, 1, LONGEST_TOKEN_SECONDS)
        secret, expires_at = _new_secret(_TOKEN_PREFIX), clock.now() + timedelta(seconds=seconds)
        await self._store[TOKENS].insert_one(
            {
                "_id": _digest(secret),
                "key_id": rights.key_id,
                "role": role.value,
                "scope": granted.scope,
                "reads_ancestors": reads_ancestors,
                "expires_at": expires_at,
            }
        )
        return secret, expires_at

    async def verify(self, secret: str) -> Rights:
        """Asks the database each time, so that a revocation applies on every server at once."""
        if is_token(secret):
            live = {"_id": _digest(secret), "expires_at": {"$gt": clock.now()}, "revoked": None}
            found = await self._store[TOKENS].find_one(live)
            if found is None or await self.revoked_among([found["key_id"]]):
                raise Unauthenticated("the token is unknown, has expired or has been revoked")
        else:
            found = await self._store[KEYS].find_one(
                {"digest": _digest(secret), "revoked_at": None}
            )
            if found is None:
                raise Unauthenticated("the key is unknown or has been revoked")
        return Rights(
            Role(found["role"]),
            found["scope"],
            found["reads_ancestors"],
            found["key_id" if is_token(secret) else "_id"],
            found.get("expires_at"),
            found["_id"] if is_token(secret) else None,
        )

    async def revoked_among(self, key_ids: Collection[str]) -> set[str]:
        query = {"_id": {"$in": list(key_ids)}, "revoked_at": {"$ne": None}}
        return set(await self._store[KEYS].distinct("_id", query))

    async def revoked_tokens(self) -> set[str]:
        """Those that were ended with their scope, until they expire."""
        found = await self._store.documents(TOKENS, {"revoked": True}, ["_id"])
        return {each["_id"] for each in found}

    async def any_exist(self, *, usable: bool = False) -> bool:
        return await self._store[KEYS].find_one({"revoked_at": None} if usable else {}) is not None


def _managed_by(rights: Rights) -> Document:
    rights.require(Role.ADMIN)
    if rights.expires_at is not None:
        raise Forbidden("a token cannot manage keys; use a key")
    return ScopeSet((rights.scope,), descendants=True).query()


def _new_secret(prefix: str) -> str:
    return prefix + secrets.token_hex(32)


def _digest(secret: str) -> str:
    """A secret has 256 random bits, so a plain hash is as strong as a slow one."""
    return sha256(secret.encode(errors="replace")).hexdigest()

"""Whether a restore may keep a file's ids.

The feed and the recall index rely on an erased record's id never coming back. A file can hold an
id that this deployment has used only if the deployment has exported, or has restored with ids kept.
So ids are kept only in an empty deployment that has done neither, and only once for each scope.
"""

from contextlib import suppress

from pymongo.errors import DuplicateKeyError

from engine.core.rights import Rights
from engine.core.scope import ROOT
from engine.records import RECORD_CLASSES
from engine.store.layout import META
from engine.store.store import Store
from engine.store.transaction import Transaction

_FIRST = {"_id": "first-transfer"}


async def note_transfer(store: Store, restore: str | None = None) -> None:
    with suppress(DuplicateKeyError):
        await store[META].update_one(_FIRST, {"$setOnInsert": {"restore": restore}}, upsert=True)


async def may_keep_ids(store: Store, rights: Rights, restore: str) -> bool:
    """`restore` is a digest of the file and its target. Only a key for the root may keep ids."""
    if not rights.owns(ROOT):
        return False
    held = [await store[cls.collection].find_one({}, ["_id"]) for cls in RECORD_CLASSES]
    if not any(held):
        await note_transfer(store, restore)
    return await store[META].find_one(_FIRST | {"restore": restore}) is not None


async def are_used(store: Store, number: int) -> bool:
    """Whether the file's scope with this number has been restored with its own ids."""
    return await store[META].find_one({"_id": f"kept-ids:{number}"}) is not None


async def mark_used(transaction: Transaction, number: int) -> None:
    await transaction.insert_documents(META, [{"_id": f"kept-ids:{number}"}])

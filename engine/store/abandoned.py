"""Ends the open transactions of Reverie servers that died or froze."""

from contextlib import suppress

from pymongo.errors import OperationFailure

from engine.store.driver import Database, application_name

ABANDONED_SECONDS = 4


async def abort_abandoned(database: Database) -> None:
    """MongoDB would keep them for a minute. A server that was only slow retries its own."""
    admin = database.client.admin
    abandoned = {
        "appName": application_name(database.name),
        "active": False,
        "transaction.timeInactiveMicros": {"$gt": ABANDONED_SECONDS * 1_000_000},
        "lsid": {"$exists": True},
    }
    with suppress(OperationFailure):
        cursor = admin.aggregate([{"$currentOp": {"idleSessions": True}}, {"$match": abandoned}])
        if sessions := [{"id": found["lsid"]["id"]} for found in await cursor.to_list(None)]:
            await admin.command("killSessions", sessions)

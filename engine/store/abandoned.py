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
    # Behind a router, a user with only readWrite may list the router's own sessions alone.
    for options in ({}, {"localOps": True}):
        with suppress(OperationFailure):
            listing = {"$currentOp": {"idleSessions": True, **options}}
            found = await admin.aggregate([listing, {"$match": abandoned}]).to_list(None)
            if sessions := [{"id": each["lsid"]["id"]} for each in found]:
                await admin.command("killSessions", sessions)
            return

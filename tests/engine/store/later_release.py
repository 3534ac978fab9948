"""Runs `reverie` as a later release would be: with a migration to the next format."""

import os
import signal
from datetime import timedelta

from motor.motor_asyncio import AsyncIOMotorClientSession

from engine.store import abandoned, leases, migrations
from engine.store import format as stored_format

OLD_INDEX = "scope_1_obsolete_1"
BATCH = 10


def die_before_commit(number):
    """That leaves the transaction open in MongoDB, and the lease held."""
    commit, begun = AsyncIOMotorClientSession.commit_transaction, []

    def counted(session):
        begun.append(session)
        if len(begun) == number:
            os.kill(os.getpid(), signal.SIGKILL)
        return commit(session)

    AsyncIOMotorClientSession.commit_transaction = counted


if __name__ == "__main__":
    stored_format.MIGRATIONS = [
        *stored_format.MIGRATIONS,
        [
            migrations.UpdateDocuments("memories", lambda _: {"$inc": {"migrated": 1}}),
            migrations.DropIndex("memories", OLD_INDEX),
        ],
    ]
    stored_format.FORMAT_VERSION += 1
    migrations.BATCH = BATCH
    leases.DURATION, abandoned.ABANDONED_SECONDS = timedelta(seconds=1), 1
    die_before_commit(int(os.environ.get("FATAL_COMMIT", 0)))

    from server.cli.main import main

    main()

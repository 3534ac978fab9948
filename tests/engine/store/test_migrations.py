import asyncio
import logging
import signal
import subprocess
import sys
from dataclasses import dataclass, field

import pytest
from pymongo.errors import AutoReconnect

from engine.core.errors import UnusableDatabase
from engine.store import driver, migrations
from engine.store.format import FORMAT_VERSION
from engine.store.migrations import DropIndex, Migrator, UpdateDocuments
from tests.engine.store import later_release
from tests.support.checks import refused
from tests.support.server import Server, clean_environment

COUNT = {"$inc": {"passes": 1}}


@pytest.fixture
async def database(mongo_uri, database_name, monkeypatch):
    """Format 1, with three batches of notes."""
    monkeypatch.setattr(migrations, "BATCH", 10)
    opened = driver.connect(mongo_uri, database_name)
    await opened.meta.insert_one({"_id": "format", "version": 1})
    await opened.notes.insert_many([{"_id": f"{n:02}"} for n in range(25)])
    yield opened
    opened.client.close()


@dataclass
class Paused:
    """A step that stops once it has read its first batch, until `resume` is set."""

    step: UpdateDocuments
    collection: str = "notes"
    reached: asyncio.Event = field(default_factory=asyncio.Event)
    resume: asyncio.Event = field(default_factory=asyncio.Event)

    async def advance(self, database, after):
        batch = await self.step.advance(database, after)
        self.reached.set()
        await self.resume.wait()
        return batch


def append(value):
    return UpdateDocuments("notes", lambda _: {"$push": {"steps": value}})


async def values(database, name):
    return [note.get(name) for note in await database.notes.find().sort("_id").to_list(None)]


async def test_migrations_and_their_steps_run_in_order_and_once(database):
    await Migrator(database, [[append("a"), append("b")]]).run()
    for _ in range(2):
        await Migrator(database, [[append("a"), append("b")], [], [append("c")]]).run()
    assert await values(database, "steps") == [["a", "b", "c"]] * 25
    assert await database.meta.find_one() == {"_id": "format", "version": 4}


async def test_a_step_may_leave_documents_alone(database):
    step = UpdateDocuments("notes", lambda note: COUNT if note["_id"] == "24" else None)
    await Migrator(database, [[step]]).run()
    assert await values(database, "passes") == [None] * 24 + [1]


async def test_dropping_an_index_that_is_gone_is_no_error(database):
    name = await database.notes.create_index("title")
    steps = [DropIndex("notes", name), DropIndex("notes", name), DropIndex("absent", name)]
    await Migrator(database, [steps]).run()
    assert list(await database.notes.index_information()) == ["_id_"]


async def test_a_still_later_release_finishes_a_failed_migration(database):
    def fail_in_the_second_batch(note):
        if note["_id"] == "15":
            raise RuntimeError
        return {"$push": {"steps": "a"}}

    with pytest.raises(RuntimeError):
        await Migrator(database, [[UpdateDocuments("notes", fail_in_the_second_batch)]]).run()
    assert await values(database, "steps") == [["a"]] * 10 + [None] * 15
    with pytest.raises(UnusableDatabase, match="has format 2"):
        await Migrator(database, []).run()

    await Migrator(database, [[append("a")], [append("b")]]).run()
    assert await values(database, "steps") == [["a", "b"]] * 25


async def test_one_server_migrates_while_another_waits(database, caplog):
    caplog.set_level(logging.INFO)
    paused, seen_by_second = Paused(append("a")), []
    first = asyncio.create_task(Migrator(database, [[paused]]).run())
    await paused.reached.wait()
    second = asyncio.create_task(
        Migrator(database, [[UpdateDocuments("notes", seen_by_second.append)]]).run()
    )
    while "Waiting for another server" not in caplog.text:  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    assert not second.done()
    paused.resume.set()
    await asyncio.gather(first, second)
    assert (await values(database, "steps"), seen_by_second) == ([["a"]] * 25, [])


async def test_a_server_that_lost_its_lease_repeats_nothing(database):
    paused = Paused(append("a"))
    frozen = asyncio.create_task(Migrator(database, [[paused]]).run())
    await paused.reached.wait()
    await database.leases.delete_many({})
    await Migrator(database, [[append("a")]]).run()
    paused.resume.set()
    await frozen
    assert await values(database, "steps") == [["a"]] * 25


@pytest.mark.parametrize("scope", ["/old/", "/new/"])
async def test_it_waits_for_an_older_servers_open_write(database, scope):
    await database.scopes.insert_one({"scope": "/old/", "clock": 1})
    session = driver.new_session(database)
    session.start_transaction()
    await database.scopes.update_one(
        {"scope": scope}, {"$inc": {"clock": 1}}, upsert=True, session=session
    )
    await database.notes.insert_one({"_id": "00-late"}, session=session)
    migrating = asyncio.create_task(Migrator(database, [[append("a")]]).run())
    blocked = {"command.$db": database.name, "waitingForLock": True}
    while not (await database.client.admin.command("currentOp", **blocked))["inprog"]:
        assert not migrating.done()
    await session.commit_transaction()
    await session.end_session()
    await migrating
    assert await values(database, "steps") == [["a"]] * 26
    assert await database.scopes.find_one({"format": {"$ne": 2}}) is None
    assert list(await database.scopes.index_information()) == ["_id_"]


async def test_a_refused_update_is_named_without_its_text(database):
    await database.notes.create_index("title", unique=True, sparse=True)
    clashing = UpdateDocuments("notes", lambda _: {"$set": {"title": "private"}})
    with pytest.raises(UnusableDatabase, match=r"format 1 failed in step 2 .* 11000") as caught:
        await Migrator(database, [[append("a"), clashing]]).run()
    assert "private" not in str(caught.value)


async def test_an_outage_between_attempts_is_waited_out(database, monkeypatch):
    read, outages = migrations.read_format, [AutoReconnect(), None, AutoReconnect(), None][::-1]

    async def unsteady(*arguments):
        if outages and (outage := outages.pop()):
            raise outage
        return await read(*arguments)

    monkeypatch.setattr(migrations, "read_format", unsteady)
    await Migrator(database, [[append("a")]]).run()
    assert (await values(database, "steps"), outages) == ([["a"]] * 25, [])


def test_an_upgrade_stops_older_servers_and_resumes_after_a_kill(
    start_server, mongo, mongo_uri, database_name, tmp_path
):
    flags = ["--embedding-model", "/no/model"]
    older, database = start_server(*flags), mongo[database_name]
    older.api.remember(["a"], *(f"note {n}" for n in range(25)))
    database.memories.create_index(["scope", "obsolete"], name=later_release.OLD_INDEX)
    command = [sys.executable, later_release.__file__]
    location = ["--mongo-uri", mongo_uri, "--database", database_name]
    flags += location

    listing = subprocess.run(
        [*command, "keys", "list", *location], env=clean_environment(), capture_output=True
    )
    assert (listing.returncode, b"run `reverie serve`" in listing.stderr) == (1, True)
    assert database.meta.find_one("format")["version"] == FORMAT_VERSION

    killed = subprocess.run(
        [*command, "serve", "--port", "0", *flags],
        env=clean_environment(FATAL_COMMIT="2"),
        timeout=90,
    )
    assert killed.returncode == -signal.SIGKILL
    assert database.memories.count_documents({"migrated": 1}) == later_release.BATCH
    for scope in (["a"], ["new"]):
        with refused("UNAVAILABLE", f"migrated past format {FORMAT_VERSION}", "upgrade"):
            older.api.remember(scope, "too late")
    probe = older.api.http.get("/readyz")
    assert (probe.status_code, probe.json()["database"]) == (503, "newer format")
    assert older.output().count("upgrade this server") == 1

    later = Server(flags, tmp_path / "later.log", command=command)
    try:
        api = later.start().api
        assert [memory["migrated"] for memory in database.memories.find()] == [1] * 25
        assert later_release.OLD_INDEX not in database.memories.index_information()
        assert "step 1 of 2, 10 of about " in later.output()
        assert api("{ status { formatVersion } }")["formatVersion"] == FORMAT_VERSION + 1
        api.remember(["newer"], "in time")
        with refused("UNAVAILABLE", "upgrade"):
            older.api.remember(["newer"], "too late")
        assert api.texts(["newer"]) == ["in time"]
    finally:
        later.close()

"""`forgetScope` over many scopes: its cost, its order, and what follows when it is cut short."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta
from itertools import groupby
from unittest.mock import AsyncMock

import pytest
from pymongo.client_session import ClientSession

from engine.agent.reminders.service import ReminderDraft
from engine.assembly import EngineSettings, open_engine
from engine.core import clock
from engine.core.errors import Unauthenticated, Unavailable
from engine.core.limits import Limits
from engine.core.rights import ALL_RIGHTS, Role
from engine.erasure import Erased
from engine.erasure.scopes import SCOPES_AT_ONCE
from engine.memories import MemoryDraft
from engine.memories.blocks import BlockEdit
from engine.models.parser import ParserSettings
from engine.recall import RecallSettings
from engine.records import RECORD_CLASSES
from engine.store.batching import BATCH_BYTES
from engine.store.layout import JOBS, META, SCOPE_SETTINGS, SCOPED, SCOPES, WORKING_MEMORY
from tests.engine.memories.test_group_commit import Callers
from tests.support.checks import collections_holding, eventually
from tests.support.server import NO_PARSER

DELETES = [{"$match": {"operationType": "delete"}}]
MANY = SCOPES_AT_ONCE + 8


@pytest.fixture(scope="module")
def database(mongo):
    return mongo.forgotten_scopes


@pytest.fixture
async def engine(mongo_uri, database):
    """It has no models, so its jobs stay queued."""
    settings = replace(
        EngineSettings(),
        limits=Limits(max_operation_seconds=1),
        recall=RecallSettings(embedding_model="/no/model"),
        parser=ParserSettings(parser_dir=NO_PARSER),
    )
    async with open_engine(mongo_uri, database.name, settings) as opened:
        yield opened


async def remember(engine, scope, text="Rent is due"):
    await engine.memories.remember(ALL_RIGHTS, scope, [MemoryDraft(text=text)], wait=False)


def deletes_until_the_end(stream):
    found = []
    while (event := next(stream))["ns"]["coll"] != META:
        found.append(event)
    return found


@pytest.fixture
def commands(monkeypatch):
    """Grows by one for each command that is sent within a transaction."""
    sent, apply_to = [], ClientSession._apply_to

    def counting(session, command, *arguments):
        if session.in_transaction:
            sent.append(next(iter(command)))
        return apply_to(session, command, *arguments)

    monkeypatch.setattr(ClientSession, "_apply_to", counting)
    return sent


async def test_it_is_cheap_and_takes_jobs_first_and_settings_last(
    engine, database, marker, commands
):
    await engine.scope_settings.configure(ALL_RIGHTS, [marker], {"retention_seconds": 3600})
    await asyncio.gather(*(remember(engine, [marker, str(n)]) for n in range(MANY)))
    commands.clear()
    with database.watch(DELETES) as stream:
        assert (await engine.erasure.forget_scope(ALL_RIGHTS, [marker])).count == MANY
        names = [event["ns"]["coll"] for event in deletes_until_the_end(stream)]
    order = [
        name for name, _ in groupby(names) if name in (JOBS, "memories", SCOPE_SETTINGS, SCOPES)
    ]
    assert order == [JOBS, "memories", SCOPES, "memories", SCOPE_SETTINGS, SCOPES]
    assert MANY < len(commands) < 8 * MANY
    assert collections_holding(database, marker) == []


async def test_every_collection_is_emptied_in_transactions_of_bounded_size(
    engine, database, marker
):
    await remember(engine, [marker])
    ours, large = {"scope": f"/{marker}/"}, BATCH_BYTES // 4
    for name in {*SCOPED} - {cls.collection for cls in RECORD_CLASSES}:
        database[name].insert_one(ours | {"_id": ours["scope"], "values": {}})
    database[WORKING_MEMORY].delete_many(ours)
    database[WORKING_MEMORY].insert_many(
        ours | {"_id": f"{marker}{n}", "bytes": bytes(large)} for n in range(10)
    )
    with database.watch(DELETES) as stream:
        await engine.erasure.forget_scope(ALL_RIGHTS, [marker])
        events = [e for e in deletes_until_the_end(stream) if e["ns"]["coll"] == WORKING_MEMORY]
    assert [len([*each]) for _, each in groupby(events, lambda e: e["clusterTime"])] == [4, 4, 2]
    assert collections_holding(database, marker) == []


async def test_only_callers_writes_to_those_scopes_wait(engine, database, marker):
    draft = ReminderDraft(text="Pay", at=clock.now() + timedelta(days=1))
    reminder = {"_id": (await engine.reminders.remind(ALL_RIGHTS, [marker], draft)).id}
    erasure_id = await engine.erasure.unfinished.begin(f"/{marker}/")
    async with engine.erasure.unfinished.keep_lease(erasure_id):
        with pytest.raises(Unavailable, match="still erasing"):
            await remember(engine, [marker, "b"])
        with pytest.raises(Unavailable, match="still erasing"):
            await engine.reminders.remind(ALL_RIGHTS, [marker], draft)
        await remember(engine, [f"{marker}x"])
        # Background work that waited would keep the same work from other tenants.
        database.reminders.update_one(reminder, {"$set": {"at": clock.now()}})
        fired = reminder | {"state": "FIRED"}
        await asyncio.to_thread(eventually, lambda: database.reminders.find_one(fired))
    await engine.erasure.unfinished.end(erasure_id)
    await remember(engine, [marker, "b"])


async def test_a_write_that_waited_has_none_of_the_erased_settings(engine, database, marker):
    await engine.scope_settings.configure(ALL_RIGHTS, [marker], {"retention_seconds": 3600})
    erasure_id = await engine.erasure.unfinished.begin(f"/{marker}/")
    arguments = {"text": "Be brief", "edit": BlockEdit.APPEND, "if_revision": None}
    writes = asyncio.gather(
        engine.blocks.edit(ALL_RIGHTS, [marker], "style", **arguments), remember(engine, [marker])
    )
    await engine.erasure._scopes._finish(erasure_id, f"/{marker}/")
    await writes
    stored = database.memories.find({"scope": f"/{marker}/"})
    assert [memory.get("expires_at") for memory in stored] == [None, None]


async def test_a_later_write_does_not_join_an_earlier_ones_transaction(engine, database, marker):
    await remember(engine, [marker], "old")
    callers, scope = Callers(engine, [marker]), f"/{marker}/"
    # The usual wait is too short for the erasure on a busy machine.
    engine.erasure.unfinished._longest_wait_seconds = 30
    async with callers.behind_a_writer():
        await callers.queue("before")
        erasure_id = await engine.erasure.unfinished.begin(scope)
        await callers.queue("after")
        callers.tasks.append(asyncio.create_task(engine.erasure._scopes._finish(erasure_id, scope)))
    assert [memory["text"] for memory in await callers.stored()] == ["after"]


async def test_waiting_writes_share_their_reads(engine, marker, monkeypatch):
    unfinished, reads = engine.erasure.unfinished, []
    erasure_id, documents = await unfinished.begin(f"/{marker}/"), engine.store.documents
    monkeypatch.setattr(engine.store, "documents", lambda *a: reads.append(a[0]) or documents(*a))
    async with unfinished.keep_lease(erasure_id):
        writes = (remember(engine, [marker, str(n)]) for n in range(MANY))
        outcomes = await asyncio.gather(*writes, return_exceptions=True)
    await unfinished.end(erasure_id)
    assert {*map(type, outcomes)} == {Unavailable}
    assert 0 < reads.count(META) < MANY


async def test_a_server_that_was_overtaken_erases_nothing_new(engine, database, marker):
    """As when it was paused past its lease, and another server finished for it."""
    erasure_id = await engine.erasure.unfinished.begin(f"/{marker}/")
    await engine.erasure.unfinished.end(erasure_id)
    await remember(engine, [marker], "new")

    erased = await engine.erasure._scopes._finish(erasure_id, f"/{marker}/")
    assert erased == Erased(count=0, ids=[], truncated=True)
    assert {JOBS, "memories", SCOPES} <= {*collections_holding(database, marker)}


async def test_two_calls_at_once_count_each_memory_once(engine, database, marker):
    for n in range(5):
        await remember(engine, [marker, "a", str(n)])
    calls = (engine.erasure.forget_scope(ALL_RIGHTS, each) for each in ([marker], [marker, "a"]))
    assert sum(erased.count for erased in await asyncio.gather(*calls)) == 5
    assert collections_holding(database, marker) == []


async def test_the_callers_key_is_revoked_even_if_another_server_must_finish(
    engine, database, marker, monkeypatch
):
    await remember(engine, [marker])
    _, secret = await engine.keys.create(
        ALL_RIGHTS, Role.ADMIN, [marker], reads_ancestors=False, name=None
    )
    with monkeypatch.context() as patch:
        patch.setattr(
            engine.erasure._scopes, "_finish", AsyncMock(side_effect=Unavailable("stopped"))
        )
        with pytest.raises(Unavailable):
            await engine.scopes.forget(await engine.keys.verify(secret), [marker], revoke_keys=True)
    with pytest.raises(Unauthenticated):
        await engine.keys.verify(secret)
    database[META].update_many({"scope": f"/{marker}/"}, {"$set": {"until": clock.now()}})
    await asyncio.to_thread(eventually, lambda: collections_holding(database, marker) == ["keys"])
    database.keys.delete_many({})  # Or this module's servers would ask for one.


async def test_a_running_server_finishes_what_another_left(engine, database, marker):
    await remember(engine, [marker, "a"])
    database[META].insert_one({"_id": "erasure_1", "scope": f"/{marker}/", "until": clock.now()})
    await asyncio.to_thread(eventually, lambda: collections_holding(database, marker) == [])


def test_it_finishes_after_a_kill_and_keeps_what_is_written_since(
    start_server, database, scope, marker
):
    server = start_server(
        "--embedding-model", "/no/model", "--parser-dir", NO_PARSER, database=database.name
    )
    server.api.configure(scope, retentionSeconds=3600)
    children = ["A", *(f"{marker}{n}" for n in range(SCOPES_AT_ONCE))]
    old = [server.api.remember([*scope, each], marker, wait=False)[0]["id"] for each in children]
    cursor, top = server.api.page(scope)["changesCursor"], {"scope": f"/{scope[0]}/"}
    with (
        ThreadPoolExecutor(1) as pool,
        database.memories.watch(DELETES) as deletes,
        database.client.start_session() as session,
    ):
        # While the top scope's guard is held, the erasure cannot take its last step.
        session.start_transaction()
        database[SCOPES].update_one(top, {"$inc": {"clock": 1}}, session=session)
        pool.submit(server.client().forget_scope, scope)
        next(deletes)
        server.kill()
    assert {"memories", META, SCOPE_SETTINGS} <= {*collections_holding(database, scope[0])}

    api = server.start().api
    [new] = api.remember([*scope, "A"], "new", wait=False)
    assert new["expiresAt"] is None
    assert api.texts(scope, "WITH_DESCENDANTS") == ["new"]
    assert collections_holding(database, marker) == []
    assert META not in collections_holding(database, scope[0])
    *erased, last = api.replay(scope, cursor, "kind recordId", reach="WITH_DESCENDANTS")
    assert sorted((e["kind"], e["recordId"]) for e in erased) == sorted(("DELETED", i) for i in old)
    assert last == {"kind": "CREATED", "recordId": new["id"]}

"""These drive the engine's streams by hand, so as to stop them at an exact place."""

import asyncio
import io
from contextlib import aclosing
from dataclasses import replace
from unittest.mock import ANY, patch

import pytest
import pytest_asyncio

from engine.assembly import EngineSettings, open_engine
from engine.core.errors import Conflict, CursorExpired, LimitExceeded
from engine.core.limits import Limits
from engine.core.rights import ALL_RIGHTS, Rights, Role
from engine.memories import MemoryDraft
from engine.pipeline.relinking import Relinker
from engine.transfer.plan import highest_limits
from tests.engine.transfer.support import VERSION_1, as_version_1, line_with, parsed, sealed, stored
from tests.support.checks import eventually

GIVEN = parsed(VERSION_1.read_text())
SCOPE = GIVEN[0]["scope"]
pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest.fixture(scope="module")
def database(mongo):
    return mongo["interruptions"]


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def engine(mongo_uri, database):
    # A relink would soon add to what a file of version 1 holds.
    with patch.object(Relinker, "start"):
        async with open_engine(mongo_uri, database.name, EngineSettings()) as opened:
            yield opened


async def restore(engine, scope, until=lambda _: False, lines=None, rights=ALL_RIGHTS):
    file = io.BytesIO(sealed(lines).encode() if lines else VERSION_1.read_bytes())
    async with aclosing(engine.imports.restore(rights, scope, file)) as reports:
        async for report in reports:
            if until(report):
                break
    return report


async def export(engine, scope):
    return "".join([lines async for lines in engine.exports.export(ALL_RIGHTS, scope, None)])


async def test_a_restore_that_stops_after_every_batch_ends_the_same(engine):
    runs = 1
    while not (await restore(engine, None, lambda report: report.outcomes["new"])).finished:
        runs += 1
    assert runs > 10
    exported = as_version_1(parsed(await export(engine, SCOPE))[1:])
    assert exported == [line | {"check": ANY} for line in GIVEN[1:]]


async def test_a_restore_resumes_from_progress_that_a_newer_server_stored(engine, database, scope):
    await restore(engine, scope, lambda report: report.outcomes["new"])
    guard = {"scope": f"/{scope[0]}/"}
    [digest] = database.scopes.find_one(guard)["restores"]
    database.scopes.update_one(guard, {"$set": {f"restores.{digest}.added_later": 1}})
    report = await restore(engine, scope)
    assert report.outcomes == {"alreadyStored": 1, "new": report.total - 1}


async def test_what_is_forgotten_between_two_runs_takes_its_dependants_along(
    engine, database, scope
):
    def memory(key):
        return database.memories.find_one({"scope": f"/{scope[0]}/", "key": key})

    await restore(engine, scope, lambda _: memory("m2"))
    await engine.erasure.forget(ALL_RIGHTS, [memory("m2")["_id"]])
    report = await restore(engine, scope)
    assert (report.finished, report.outcomes["skipped"]) == (True, 2)
    assert "seats" not in repr(stored(database, scope))


async def test_a_source_that_is_forgotten_before_its_dependant_arrives(
    engine, database, scope, monkeypatch
):
    def first():
        return database.memories.find_one({"scope": f"/{scope[0]}/", "key": "m0"})

    monkeypatch.setattr("engine.transfer.restore.BATCH_LINES", 5)
    await restore(engine, scope, lambda _: first())
    await engine.erasure.forget(ALL_RIGHTS, [first()["_id"]])
    await restore(engine, scope)
    after = await export(engine, scope)
    assert "works for Acme" not in after
    assert line_with(parsed(after), "entity", name="Ben")


async def test_work_that_was_owed_waits_for_the_rest(engine, database, scope):
    def settled():
        return not database.jobs.find_one({"scope": f"/{scope[0]}/"})

    lines = parsed(VERSION_1.read_text())
    message = line_with(lines, "memory", key="m1")
    message["needsLinking"] = True
    del message["placedAt"], message["linkedAs"]
    await restore(engine, scope, lambda _: stored(database, scope)["memories"], lines)
    await asyncio.to_thread(eventually, settled)
    for _ in range(2):
        report = await restore(engine, scope, lines=lines)
    await asyncio.to_thread(eventually, settled)

    assert report.outcomes == {"alreadyStored": report.total}
    assert [each["message_count"] for each in stored(database, scope)["episodes"]] == [
        each["messageCount"] for each in GIVEN if each["type"] == "episode"
    ]


async def test_what_was_stored_under_higher_limits_is_the_operators_to_restore(engine, scope):
    limits, deep = Limits(), {}
    for _ in range(limits.max_metadata_depth):
        deep = {"a": deep}
    merged = line_with(GIVEN, "entity") | {"metadata": {"a": "a" * 20 * limits.max_metadata_bytes}}
    state = line_with(GIVEN, "scopeState") | {"state": {"a": "a" * limits.max_state_bytes}}
    large = [state, line_with(GIVEN, "memory") | {"metadata": deep}]
    tenant = Rights(Role.ADMIN, f"/{scope[0]}/")

    await restore(engine, [*scope, "merged"], lines=[GIVEN[0], merged], rights=tenant)
    for line in large:
        with pytest.raises(LimitExceeded, match="ADMIN key for the root"):
            await restore(engine, scope, lines=[GIVEN[0], line], rights=tenant)
    await restore(engine, scope, lines=[GIVEN[0], *large])
    again = parsed(await export(engine, scope))
    assert line_with(again, "entity", metadata=merged["metadata"])
    assert line_with(again, "scopeState", state=state["state"])
    assert line_with(again, "memory", metadata=deep)

    for name in ("max_text_bytes", "max_metadata_bytes", "max_event_bytes", "max_state_bytes"):
        with pytest.raises(ValueError, match="must fit"):
            replace(limits, **{name: getattr(highest_limits(limits), name) + 1})


async def test_a_scope_that_is_forgotten_during_a_restore_stays_empty(engine, database, scope):
    reports = engine.imports.restore(ALL_RIGHTS, scope, io.BytesIO(VERSION_1.read_bytes()))
    while not (await anext(reports)).outcomes["new"]:
        pass
    await engine.erasure.forget_scope(ALL_RIGHTS, scope)
    with pytest.raises(Conflict, match="forgotten meanwhile"):
        await anext(reports)
    assert not any(stored(database, scope).values())


async def test_an_export_shows_one_moment(engine, scope):
    def remember(where, *texts):
        drafts = [MemoryDraft(text=text, key=str(n)) for n, text in enumerate(texts)]
        return engine.memories.remember(ALL_RIGHTS, where, drafts, wait=False)

    _, doomed = await remember(scope, "first", "second")
    lines = engine.exports.export(ALL_RIGHTS, scope, None)
    header = await anext(lines)
    await remember(scope, "revised")
    await remember([*scope, "later"], "new")
    await engine.erasure.forget(ALL_RIGHTS, [doomed.id])
    exported = parsed(header + "".join([each async for each in lines]))[1:]
    assert [line["text"] for line in exported] == ["first", "second"]


async def test_an_export_that_outlasts_mongodbs_window_fails(engine, mongo, scope):
    async def write():
        await engine.store.write(f"/{scope[0]}/", lambda tx: tx.delete("traces", {}))

    await write()
    lines = engine.exports.export(ALL_RIGHTS, scope, None)
    await anext(lines)
    began = await engine.store.committed_time()
    was = mongo.admin.command("setParameter", minSnapshotHistoryWindowInSeconds=0)["was"]
    try:
        while (await engine.store.committed_time()).time < began.time + 2:
            await write()
    finally:
        mongo.admin.command("setParameter", minSnapshotHistoryWindowInSeconds=was)
    with pytest.raises(CursorExpired, match="export took longer"):
        await anext(lines)

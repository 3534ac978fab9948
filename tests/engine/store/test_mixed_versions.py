"""This server beside a newer one, which stores fields that this one does not know."""

import asyncio
from dataclasses import replace

import pytest

from engine.core.limits import Limits
from engine.jobs import JobKind, Jobs, JobSettings
from engine.jobs.queue import Queue
from engine.records import RECORD_CLASSES
from engine.store.format import FORMAT_VERSION
from engine.store.store import Store
from tests.release import database as released
from tests.release import files, sample
from tests.release.compare import differences
from tests.support.checks import eventually
from tests.support.server import NO_PARSER

NEWER = {"added_later": ["kept"]}
NESTED = {
    "scope_settings": ["values.added_later"],
    "traces": ["report.added_later", "hits.$[].added_later"],
}


@pytest.fixture(scope="module")
def database(mongo):
    """A release's sample, with a further field in every document."""
    database = mongo["test_mixed_versions"]
    released.load(database, files.RELEASES[-1] / "database")
    for name in database.list_collection_names():
        database[name].update_many({}, {"$set": NEWER | dict.fromkeys(NESTED.get(name, ()), 1)})
    return database


@pytest.fixture(scope="module")
def api(database, start_module_server):
    env = {"REVERIE_ADMIN_KEY": sample.ADMIN_KEY}
    # Without the parser, no background relink changes the answers.
    server = start_module_server("--parser-dir", NO_PARSER, database=database.name, env=env)
    eventually(lambda: not database.jobs.find_one({"kind": "EMBED"}), 120)
    return server.api


@pytest.fixture
async def store(mongo_uri, database):
    opened = await Store.open(mongo_uri, database.name)
    yield opened
    await opened.close()


def test_unknown_fields_change_no_answer(api):
    for name, request in files.read(files.RELEASES[-1] / "answers.json").items():
        assert differences(request["answer"], sample.ask(api, request), name) == []


def test_other_documents_keep_unknown_fields(api, database):
    before = database.scope_settings.find_one({"scope": f"/{'/'.join(sample.CONFIGURED)}/"})
    api(
        "mutation($s: [String!]!) { configureScope(scope: $s, settings: {retentionSeconds: 77})"
        " { retentionSeconds } }",
        s=sample.CONFIGURED,
    )
    values = before["values"] | {"retention_seconds": 77}
    assert database.scope_settings.find_one(before["_id"]) == before | {"values": values}

    key = database.keys.find_one({"revoked_at": None})
    api("mutation($id: ID!) { revokeKey(id: $id) { id } }", id=key["_id"])
    assert database.keys.find_one(NEWER | {"_id": key["_id"], "revoked_at": {"$ne": None}})

    [memory] = api.remember(["working"], "Used twice.", wait=False)
    use = 'mutation($id: ID!) { markUsed(scope: "working", ids: [$id], session: "s") { id } }'
    api(use, id=memory["id"])
    database.working_memory.update_one({"scope": "/working/"}, {"$set": NEWER})
    api(use, id=memory["id"])
    assert database.working_memory.find_one(NEWER | {"scope": "/working/"})["uses"][0]["level"] > 3


@pytest.mark.parametrize("cls", RECORD_CLASSES)
async def test_a_revision_and_its_history_keep_unknown_fields(store, database, cls):
    before = database[cls.collection].find_one(NEWER)

    async def revise(transaction):
        [record] = await transaction.find(cls, {"_id": before["_id"]})
        await transaction.supersede([(record, replace(record))])

    await store.write(before["scope"], revise)
    after = database[cls.collection].find_one(before["_id"])
    assert after["revision"] == before["revision"] + 1
    kept = before.keys() - {"revision", "updated_at"}
    assert {name: after[name] for name in kept} == {name: before[name] for name in kept}
    if cls.history_collection:
        past = {"record_id": before["_id"], "revision": before["revision"]}
        assert database[cls.history_collection].find_one(past | NEWER)


async def test_an_outdated_server_leaves_jobs_to_newer_ones(store, database):
    jobs, refused = Jobs(store, Limits(), JobSettings()), asyncio.Event()
    # Only a server with an LLM takes this kind.
    [job] = await store.write("/old/", lambda tx: jobs.enqueue(tx, {JobKind.OBSERVE: ["m"]}))
    database.jobs.delete_many({"kind": JobKind.OBSERVE, "_id": {"$ne": job.id}})
    database.scopes.update_one({"scope": "/old/"}, {"$set": {"format": FORMAT_VERSION + 1}})

    async def run(scope, memory_ids):
        try:
            await store.write(scope, lambda tx: tx.delete("traces", {}))
        finally:
            refused.set()

    jobs.handle(JobKind.OBSERVE, run)
    await refused.wait()
    while (left := await store["jobs"].find_one(job.id))["state"] == "RUNNING":  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    await jobs.stop()
    assert (left["state"], left["attempts"], left["error"]) == ("QUEUED", 0, None)
    assert await Queue(store, JobSettings()).claim(JobKind.OBSERVE) == []

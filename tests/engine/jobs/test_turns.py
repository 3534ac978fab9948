"""Whose jobs run next, on a real store, with handlers that only take note."""

import asyncio
from datetime import timedelta

import pytest

from engine.core import clock
from engine.core.limits import Limits
from engine.jobs import Job, JobKind, Jobs, JobSettings, round_robin, worker
from engine.jobs.queue import Queue
from engine.records import new_id
from engine.store.store import Store
from tests.engine.jobs.test_jobs import until

DATABASE = "turns"
LONG = "word " * 800


@pytest.fixture
async def store(mongo_uri):
    opened = await Store.open(mongo_uri, DATABASE)
    await opened["jobs"].delete_many({})
    yield opened
    await opened.close()


@pytest.fixture
async def jobs(store, monkeypatch):
    monkeypatch.setattr(worker, "TURN_SECONDS", 0)
    made = Jobs(store, Limits(), JobSettings(job_attempts=1))
    store.on_commit(made.on_commit)
    yield made
    await made.stop()


def job(scope, memory_ids=("m",), age=60):
    at, job_id = clock.now() - timedelta(seconds=age), new_id("job")
    fields = {"sort_key": job_id, "memory_ids": list(memory_ids), "created_at": at, "run_at": at}
    return Job(id=job_id, scope=scope, kind=JobKind.EMBED, **fields).to_document()


async def queue_long(store, scope, count):
    ids = [new_id("mem") for _ in range(count)]
    await store["memories"].insert_many({"_id": i, "scope": scope, "text": LONG} for i in ids)
    await store["jobs"].insert_one(job(scope, ids))
    return ids


async def claimed_scopes(queue, count):
    return [(await queue.claim(JobKind.EMBED))[0].scope for _ in range(count)]


async def no_job_is_due(store):
    return not await store["jobs"].find_one({"state": {"$ne": "FAILED"}})


async def test_a_sibling_gets_its_turn_within_one_long_job(store, jobs):
    ids, steps = await queue_long(store, "/acme/a/", 30), []

    async def run(scope, memory_ids):
        if not steps:
            await store["jobs"].insert_one(job("/acme/b/", age=40))
        steps.append(memory_ids)

    jobs.handle(JobKind.EMBED, run)
    await until(lambda: no_job_is_due(store))
    assert steps.pop(1) == ["m"]
    assert steps == [ids[at : at + 5] for at in range(0, 30, 5)]


async def test_siblings_take_turns_at_every_level(store):
    full = [str(n) for n in range(500)]
    busy = [f"/a/many/{n:03}/" for n in range(300)]
    others = ["/", "/a/", "/a/one/", "/b/"] * 4
    await store["jobs"].insert_many([*map(job, busy), *(job(each, full) for each in others)])
    assert await claimed_scopes(Queue(store, JobSettings()), 15) == [
        *("/", "/a/", "/b/"),
        *("/", busy[0], "/b/"),
        *("/", "/a/one/", "/b/"),
        *("/", "/a/", "/b/"),
        *(busy[1], "/a/one/", "/a/"),
    ]


async def test_a_stream_of_new_scopes_does_not_keep_an_earlier_one_waiting(store, monkeypatch):
    monkeypatch.setattr(round_robin, "OPEN_FOR", timedelta(seconds=-30))
    queue, full = Queue(store, JobSettings()), [str(n) for n in range(500)]
    await store["jobs"].insert_many([job("/a/0/", full), job("/a/0/", full), job("/a/1/")])
    await store["jobs"].insert_many(job(f"/a/{n}/", age=10) for n in range(2, 9))
    assert await claimed_scopes(queue, 3) == ["/a/0/", "/a/1/", "/a/0/"]


async def test_a_new_job_waits_for_later_ones_unless_it_fills_a_step(store, monkeypatch):
    monkeypatch.setattr("engine.jobs.queue.LINGER", timedelta(hours=1))
    queue, step = Queue(store, JobSettings()), [str(n) for n in range(100)]
    await store["jobs"].insert_one(job("/full/", step))
    assert await asyncio.wait_for(claimed_scopes(queue, 1), 30) == ["/full/"]
    await store["jobs"].delete_many({})
    await store["jobs"].insert_one(job("/small/", step[1:]))
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(queue.claim(JobKind.EMBED), 0.2)


async def test_a_claim_reads_little_of_a_large_backlog(store, mongo):
    scopes = ["/a/"] * 2000 + [f"/b/{n}/" for n in range(2000)]
    await store["jobs"].insert_many(map(job, scopes))
    database = mongo[DATABASE]
    database.command("profile", 2)
    claimed = await claimed_scopes(Queue(store, JobSettings()), 4)
    database.command("profile", 0)
    read = [each.get("keysExamined", 0) for each in database.system.profile.find()]
    assert claimed == ["/a/", "/b/0/", "/a/", "/b/1/"]
    assert 0 < max(read) < 250


async def test_steps_that_take_long_leave_room_for_other_scopes(store, jobs, monkeypatch):
    monkeypatch.setattr(worker, "OVERRUN_SECONDS", 0)
    stuck, reached = [f"/a/{n}/" for n in range(10)], asyncio.Queue()

    async def run(scope, memory_ids):
        reached.put_nowait(scope)
        if scope in stuck:
            await asyncio.Event().wait()

    await store["jobs"].insert_many(map(job, stuck))
    jobs.handle(JobKind.EMBED, run)
    async with asyncio.timeout(30):
        assert [await reached.get(), await reached.get()] == stuck[:2]
        await store["jobs"].insert_one(job("/b/"))
        assert await reached.get() == "/b/"


async def test_only_the_step_that_fails_is_kept(store, jobs):
    ids, done = await queue_long(store, "/a/", 15), []

    async def run(scope, memory_ids):
        if ids[7] in memory_ids:
            raise ValueError
        done.extend(memory_ids)

    jobs.handle(JobKind.EMBED, run)
    await until(lambda: no_job_is_due(store))
    [failed] = await store.documents("jobs", {})
    assert (failed["memory_ids"], done) == (ids[5:10], ids[:5] + ids[10:])


async def test_waiting_callers_jobs_run_together_behind_their_scopes_last(store, jobs, monkeypatch):
    monkeypatch.setattr(worker, "GATHER_SECONDS", 30)
    runs, may_end, queued = [], asyncio.Event(), []

    async def run(scope, memory_ids):
        runs.append(memory_ids)
        await may_end.wait()

    jobs.handle(JobKind.EMBED, run)
    for work in ({JobKind.EMBED: [memory_id]} for memory_id in "abcd"):
        queued += await store.write("/a/", lambda tx, w=work: jobs.enqueue(tx, w, at_once=True))
    may_end.set()
    await jobs.wait_for(queued, "/a/", [])
    assert runs == [["a"], ["b", "c", "d"]]
    assert await no_job_is_due(store)

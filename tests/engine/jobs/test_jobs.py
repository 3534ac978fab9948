"""Jobs on a real store, with handlers that fail on cue."""

import asyncio

import pytest

from engine.core.errors import Unavailable
from engine.core.limits import Limits
from engine.core.rights import ALL_RIGHTS
from engine.core.scope import Reach
from engine.jobs import JobKind, Jobs, JobSettings, JobState
from engine.store.paging import PageRequest
from engine.store.store import Store
from tests.support.checks import eventually

QUICK = JobSettings(job_lease_seconds=0.6, job_attempts=3, job_retry_seconds=0.01)


@pytest.fixture
async def store(mongo_uri, database_name):
    opened = await Store.open(mongo_uri, database_name)
    yield opened
    await opened.close()


@pytest.fixture
async def new_jobs(store):
    made = []

    def make():
        # A store each, as each server has.
        own = Store(store.database, sharded=False)
        made.append(Jobs(own, Limits(), QUICK))
        own.on_commit(made[-1].on_commit)
        return made[-1]

    yield make
    for jobs in made:
        await jobs.stop()


async def enqueue(jobs, *ids, at_once=False):
    return await jobs._store.write(
        "/a/", lambda tx: jobs.enqueue(tx, {JobKind.EMBED: ids}, at_once=at_once)
    )


async def listed(jobs, state=None):
    return (await jobs.page(ALL_RIGHTS, ["a"], Reach.EXACT, state, PageRequest(100))).items


async def until(condition):
    async with asyncio.timeout(30):
        while not (value := await condition()):  # noqa: ASYNC110
            await asyncio.sleep(0.02)
    return value


async def drained(jobs):
    return not await listed(jobs)


async def test_a_job_exists_only_if_its_write_commits(store, new_jobs):
    jobs = new_jobs()

    async def work(transaction):
        await jobs.enqueue(transaction, {JobKind.EMBED: ["m"]})
        raise Unavailable

    with pytest.raises(Unavailable):
        await store.write("/a/", work)
    assert await listed(jobs) == []


async def test_a_failing_job_is_retried_then_kept_and_can_be_retried(store, new_jobs):
    jobs, runs = new_jobs(), []

    async def run(scope, ids):
        runs.append(ids)
        if len(runs) <= 3:
            raise ValueError("choked on a secret")

    jobs.handle(JobKind.EMBED, run)
    await enqueue(jobs, "m")
    [failed] = await until(lambda: listed(jobs, JobState.FAILED))
    assert (failed.attempts, failed.error, len(runs)) == (3, "ValueError", 3)

    assert await jobs.retry(ALL_RIGHTS, ["a"], Reach.EXACT, ["job_other"]) == 0
    assert await jobs.retry(ALL_RIGHTS, ["a"], Reach.EXACT, None) == 1
    await until(lambda: drained(jobs))
    assert runs == [["m"]] * 4


async def test_a_job_that_always_fails_takes_no_other_with_it(store, new_jobs):
    jobs, done = new_jobs(), []

    async def run(scope, ids):
        if "bad" in ids:
            raise ValueError
        done.extend(ids)

    for memory_id in ("good", "bad", "fine"):
        await enqueue(jobs, memory_id)
    jobs.handle(JobKind.EMBED, run)
    [failed] = await until(lambda: listed(jobs, JobState.FAILED))
    assert (failed.memory_ids, sorted(done)) == (["bad"], ["fine", "good"])


async def test_a_lease_is_kept_while_it_works_and_taken_over_when_it_lapses(store, new_jobs):
    holder, rival, taken = new_jobs(), new_jobs(), []

    async def finish(scope, ids):
        taken.extend(ids)

    holder.handle(JobKind.EMBED, lambda scope, ids: asyncio.Event().wait())
    [job] = await enqueue(holder, "held", at_once=True)
    rival.handle(JobKind.EMBED, finish)

    async def outlived_first_lease():
        return ((await listed(holder))[0].run_at - job.run_at).total_seconds() > 1

    await until(outlived_first_lease)
    assert taken == []

    await holder.stop()
    job.id, job.memory_ids, job.lease = "job_orphan", ["orphaned"], "of a server that died"
    await store["jobs"].insert_one(job.to_document())
    await until(lambda: drained(rival))
    assert sorted(taken) == ["held", "orphaned"]


async def test_a_job_spends_no_try_until_its_handler_is_ready(store, new_jobs):
    jobs, is_ready, runs = new_jobs(), False, []

    async def ready():
        return is_ready

    async def run(scope, ids):
        runs.append((scope, ids))

    jobs.handle(JobKind.EMBED, run, ready)
    await jobs.wait_for(await enqueue(jobs, "m", at_once=True), "/a/", ["m"])
    [job] = await listed(jobs)
    assert (job.state, job.attempts, runs) == (JobState.QUEUED, 0, [])

    is_ready = True
    await until(lambda: drained(jobs))
    assert runs == [("/a/", ["m"])]


def test_failed_jobs_are_listed_counted_and_retried_through_the_api(api, scope, shared_database):
    [memory] = api.remember(scope, "x")
    stored = shared_database.memories.find_one({"_id": memory["id"]})
    shared_database.jobs.insert_one(
        {key: stored[key] for key in ("scope", "sort_key", "created_at")}
        | {"_id": "job_1", "kind": "EMBED", "memory_ids": [memory["id"]], "run_at": None}
        | {"state": "FAILED", "attempts": 8, "error": "MemoryError"}
    )
    listing = (
        "query($s: [String!]!) { jobs(scope: $s, state: FAILED) { nodes { id scope error } } }"
    )

    assert api(listing, s=scope)["nodes"] == [
        {"id": "job_1", "scope": scope, "error": "MemoryError"}
    ]
    assert api.stats(scope) == {"memories": 1, "pendingJobs": 0, "failedJobs": 1}
    assert api("mutation($s: [String!]!) { retryJobs(scope: $s) { count } }", s=scope) == {
        "count": 1
    }
    eventually(lambda: api.stats(scope) == {"memories": 1, "pendingJobs": 0, "failedJobs": 0})

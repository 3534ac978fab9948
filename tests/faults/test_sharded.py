"""Two servers on a real two-shard cluster, behind mongos."""

import json
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from bson import Int64, MaxKey, MinKey
from click.testing import CliRunner

from engine.store.format import FORMAT_VERSION
from engine.store.layout import INDEXES, KEYS, SCOPES
from server.cli.main import main
from tests.engine.feed.events import MEMORIES, created, summary
from tests.engine.transfer.support import VERSION_1, parsed, settle
from tests.faults.faults import kill_a_server, move_chunks
from tests.faults.trial import DATABASE, Trial
from tests.support.checks import collections_holding, eventually
from tests.support.cluster import ShardedCluster, database_folder, running

pytestmark = pytest.mark.timeout(900)

RECALL = """query($s: [String!]!, $q: String!) {
  recall(scope: $s, query: $q, first: 1) { hits { memory { text } } } }"""


def shard(uri, database):
    return CliRunner().invoke(main, ["shard", "--mongo-uri", uri, "--database", database])


@pytest.fixture(scope="module")
def cluster():
    with database_folder() as folder, running(ShardedCluster(folder)) as started:
        result = shard(started.uri, DATABASE)
        assert result.exit_code == 0, result.output
        started.client.admin.command("balancerStop")
        # With all guards on one shard, the writes of every second scope span both.
        for bounds in ((MinKey(), Int64(0)), (Int64(0), MaxKey())):
            started.client.admin.command(
                "moveChunk",
                f"{DATABASE}.{SCOPES}",
                bounds=[{"scope": bound} for bound in bounds],
                to="shard0",
            )
        yield started


@pytest.fixture(scope="module")
def trial(cluster, tmp_path_factory, seed):
    with Trial(cluster, tmp_path_factory.mktemp("sharded"), seed) as started:
        yield started


def scope_on(cluster, shard_number, *parents):
    """A scope whose memories that shard holds."""
    database = cluster.client[DATABASE]
    for leaf in map(str, range(100)):
        plan = database.memories.find({"scope": f"/{'/'.join([*parents, leaf])}/"}).explain()
        if plan["queryPlanner"]["winningPlan"]["shards"][0]["shardName"] == f"shard{shard_number}":
            return [*parents, leaf]
    raise AssertionError(f"no scope hashes to shard {shard_number}")


@contextmanager
def commits_held_back(cluster):
    """Transactions across shards are decided, and their shards are not yet told."""
    admins = [shard.client.admin for shard in cluster.shards]
    for admin in admins:
        admin.command("configureFailPoint", "hangBeforeSendingCommit", mode="alwaysOn")
    try:
        yield lambda: cluster.shards[0].client.config.transaction_coordinators.find_one(
            {"decision.decision": "commit"}
        )
    finally:
        for admin in admins:
            admin.command("configureFailPoint", "hangBeforeSendingCommit", mode="off")


def test_every_subscriber_is_exact_on_shards(cluster, trial):
    trial.begin([scope_on(cluster, number, "trial") for number in (1, 1, 0)])
    for fault in (kill_a_server, move_chunks):
        trial.inject(fault)
    trial.verify()
    statistics = cluster.shards[0].client.admin.command("serverStatus")
    assert statistics["twoPhaseCommitCoordinator"]["totalCommittedTwoPhaseCommit"] > 10


def test_the_main_job_and_a_resume_across_both_shards(cluster, trial, scope):
    first, second = (server.api for server in trial.servers)
    left, right = (scope_on(cluster, number, *scope) for number in (0, 1))
    below = {"reach": "WITH_DESCENDANTS", **MEMORIES}
    feed = first.follow(scope, **below)
    texts = ["I keep a zebrafinch", "The train leaves at noon", "Tea, no sugar", "Rent is due"]
    stored = [first.remember((left, right)[n % 2], text)[0] for n, text in enumerate(texts)]

    assert summary(feed.take(1)) == created(texts[0])
    assert summary(second.replay(scope, feed.cursor, **below)) == created(*texts[1:])
    assert second.texts(scope, "WITH_DESCENDANTS") == texts
    [hit] = second(RECALL, s=left, q="which pet bird?")["hits"]
    assert hit["memory"]["text"] == texts[0]
    assert second.forget(stored[0]["id"]) == 1
    assert collections_holding(cluster.client[DATABASE], "zebrafinch") == []


def test_forgetting_scopes_on_both_shards(cluster, trial, scope, marker):
    first, second = (server.api for server in trial.servers)
    top = [*scope, marker]
    stored = [first.remember(scope_on(cluster, n, *top), "Rent is due")[0] for n in (0, 1)]
    first.configure(top, timeZone="Asia/Tokyo")
    feed = second.follow(scope, reach="WITH_DESCENDANTS", **MEMORIES)

    assert first.forget_scope(top) == 2
    erased = {(change["kind"], change["recordId"]) for change in feed.take(2)}
    assert erased == {("DELETED", memory["id"]) for memory in stored}
    assert collections_holding(cluster.client[DATABASE], marker) == []


def test_the_disks_of_shards_are_measured(trial):
    api = trial.servers[0].api
    api("{ status { attention } }")
    assert re.search(r"^reverie_disk_free_bytes \d", api.http.get("/metrics").text, re.MULTILINE)


def test_a_restore_and_an_export_across_both_shards(cluster, trial, scope):
    first, second = (server.api for server in trial.servers)
    for number in (0, 1):
        target = {"scope": scope_on(cluster, number, *scope)}
        reports = first.http.post("/import", params=target, content=VERSION_1.read_bytes())
        assert json.loads(reports.text.splitlines()[-1])["finished"]
    settle(first, scope)
    exported = parsed(second.http.get("/export", params={"scope": scope}).text)[1:]
    given = parsed(VERSION_1.read_text())[1:]
    # The relink that follows such a restore may have added to the graph.
    counts = [Counter(line["type"] for line in lines) for lines in (exported, 2 * given)]
    assert counts[0] >= counts[1]
    assert {*(counts[0] - counts[1])} <= {"entity", "relation", "relationRevision"}


def test_a_snapshot_joins_exactly_inside_a_commit_across_shards(cluster, trial, scope):
    """Such a write is visible to a snapshot from before the time of its event."""
    writer, reader = (server.client() for server in trial.servers)
    spanning = scope_on(cluster, 1, *scope)
    reader.remember(spanning, "settled")
    with ThreadPoolExecutor() as pool:
        with commits_held_back(cluster) as is_decided:
            written = pool.submit(writer.remember, spanning, "straddling", wait=False)
            eventually(is_decided)
            cluster.client.admin.command("appendOplogNote", data={})
            feed = reader.changes(spanning, snapshot=True, **MEMORIES)
            waiting = {"prepareReadConflicts": {"$gt": 0}, "command.readConcern.level": "snapshot"}
            operations = [{"$currentOp": {}}, {"$match": waiting}]
            eventually(lambda: list(cluster.client.admin.aggregate(operations)))
        written.result()

    assert summary(feed.until_checkpoint()) == [("SNAPSHOT", "settled"), ("SNAPSHOT", "straddling")]
    joined = feed.cursor
    writer.remember(spanning, "live", wait=False)
    assert summary(feed.take(1)) == summary(writer.replay(spanning, joined, **MEMORIES))
    assert summary(writer.replay(spanning, joined, **MEMORIES)) == created("live")


def test_shard_takes_every_scoped_collection_of_a_database_in_use(cluster):
    database = cluster.client.in_use
    database.meta.insert_one({"_id": "format", "version": FORMAT_VERSION})
    database.memories.insert_one({"scope": "/a/"})
    for _ in range(2):
        result = shard(cluster.uri, "in_use")
        assert result.exit_code == 0, result.output

    scoped = {
        f"in_use.{name}"
        for name, indexes in INDEXES.items()
        if any(next(iter(index.document["key"])) == "scope" for index in indexes)
    } - {f"in_use.{KEYS}"}
    sharded = cluster.client.config.collections.find({"key": {"scope": "hashed"}})
    assert {c["_id"] for c in sharded if c["_id"].startswith("in_use.")} == scoped


def test_shard_explains_a_replica_set(mongo_uri, database_name):
    result = shard(mongo_uri, database_name)
    assert result.exit_code == 1
    assert "not a sharded cluster" in result.stderr

"""Holds what subscribers received against the writers, the oplog and the database."""

from engine.records import RECORD_CLASSES

COLLECTIONS = [cls.collection for cls in RECORD_CLASSES]


def committed_changes(database, start):
    """(kind, id, revision, key) of each change since a time, read without Reverie's code."""
    match = {"ns.coll": {"$in": COLLECTIONS}, "operationType": {"$in": ["insert", "replace"]}}
    # A marker that has come through proves that all before it has, on every shard.
    marker = database.markers.insert_one({}).inserted_id
    pipeline = [{"$match": {"$or": [match, {"documentKey._id": marker}]}}]
    changes = []
    with database.watch(pipeline, start_at_operation_time=start) as events:
        while (event := next(events))["documentKey"]["_id"] != marker:
            record = event["fullDocument"]
            kind = "CREATED" if event["operationType"] == "insert" else "UPDATED"
            kind = "DELETED" if "erased" in record else kind
            changes.append((kind, record["_id"], record["revision"], record.get("key")))
    return changes


def stored_records(database):
    return {record["_id"]: record for name in COLLECTIONS for record in database[name].find()}


def check_writer(writer, committed):
    """What it was told had happened is what happened, once and in that order."""
    # By key, since a write that was stored twice has an id that the writer was never told.
    own = {i for _, i, _, key in committed if key and key.startswith(f"{writer.name}-")}
    happened = [
        (kind, record_id, None if kind == "DELETED" else revision)
        for kind, record_id, revision, _ in committed
        if record_id in own
    ]
    assert happened == [change[:3] for change in writer.acknowledged], writer.name


def check_subscriber(subscriber, committed, texts, stored):
    """Its log is the end of the oplog, and its snapshot is what the rest had led to."""
    joined = len(committed) - len(subscriber.log)
    received = [(change["kind"], change["recordId"]) for change in subscriber.log]
    assert received == [change[:2] for change in committed[joined:]], subscriber.name

    at_join = {i: (kind, revision) for kind, i, revision, _ in committed[:joined]}
    existing = [record_id for record_id, (kind, _) in at_join.items() if kind != "DELETED"]
    snapshot = [change["recordId"] for change in subscriber.snapshot]
    assert sorted(snapshot) == sorted(existing), subscriber.name

    replica = {}
    revisions = [at_join[record_id][1] for record_id in snapshot]
    revisions += [revision for _, _, revision, _ in committed[joined:]]
    for change, revision in zip(subscriber.snapshot + subscriber.log, revisions, strict=True):
        record_id, node = change["recordId"], change["node"]
        if change["kind"] == "DELETED":
            del replica[record_id]
            continue
        replica[record_id] = node and (node["revision"], node.get("text"))
        if node is None:
            latest = stored.get(record_id)
            assert latest is None or revision < latest.get("redacted_below", 0), change
        else:
            assert node["revision"] == revision, change
            assert node.get("text") == texts.get((record_id, revision), node.get("text")), change
    assert replica == {i: (r["revision"], r.get("text")) for i, r in stored.items()}

"""What any release stored or exported opens whole, and its digests come out the same."""

import json
import secrets
from types import SimpleNamespace

import pytest

from tests.release import database as stored
from tests.release import digests, files, sample
from tests.release.compare import assert_none, differences
from tests.support.checks import eventually, refused
from tests.support.server import NO_PARSER

EMPTY_COLLECTIONS = {}
"""By name, why the sample has no document in a collection."""
_ADMIN = {"REVERIE_ADMIN_KEY": sample.ADMIN_KEY}
_SET_BY_THE_UPGRADE = {"type", "scope", "extractAssistantEntities"}


@pytest.fixture(scope="module", params=files.RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture(scope="module")
def unlinked(release, mongo, start_module_server):
    """Today's server on a copy of the release's database, before any background relink."""
    database = mongo[f"test_{secrets.token_hex(6)}"]
    stored.load(database, release / "database")
    server = start_module_server("--parser-dir", NO_PARSER, database=database.name, env=_ADMIN)
    # A job that was left here waits for the model, which recall needs.
    eventually(lambda: not database.jobs.find_one({"kind": "EMBED"}), 120)
    yield SimpleNamespace(api=server.api, database=database)
    server.stop()


@pytest.fixture(scope="module")
def opened(release, mongo, start_module_server):
    """Likewise, once the relink is done."""
    database = mongo[f"test_{secrets.token_hex(6)}"]
    stored.load(database, release / "database")
    server = start_module_server(database=database.name, env=_ADMIN)
    eventually(lambda: not database.scopes.find_one({"relink_after": {"$exists": True}}), 120)
    eventually(lambda: not database.jobs.find_one({"kind": {"$ne": "OBSERVE"}}), 120)
    keys = files.read(release / "secrets.json")
    yield SimpleNamespace(
        api=server.api,
        database=database,
        **{name: server.client(secret) for name, secret in keys.items()},
    )
    server.stop()


def wrong_answers(api, requests):
    return [
        difference
        for name, request in requests.items()
        for difference in differences(request["answer"], sample.ask(api, request), name)
    ]


def records(export):
    """Less the header, the trailer and the checksums, which change with the format's version."""
    by_type = {}
    for line in map(json.loads, export.splitlines()[1:-1]):
        del line["check"]
        if line.keys() != _SET_BY_THE_UPGRADE:
            by_type.setdefault(line["type"], []).append(line)
    return by_type


def export_differences(release, api):
    released = records((release / "export.jsonl").read_text(encoding="utf-8"))
    current = records(api.http.get("/export", params={"scope": sample.ROOT}).text)
    return differences(released, current, "export")


def restore(api, file, **parameters):
    response = api.http.post("/import", params=parameters, content=file.read_bytes())
    reports = [json.loads(line) for line in response.text.splitlines()]
    assert reports[-1].get("finished"), response.text
    return reports[-1]


def test_the_sample_fills_every_collection(release):
    collections = stored.collections(release / "database")
    assert {name for name in collections if not collections[name]} <= EMPTY_COLLECTIONS.keys()
    assert {memory["kind"] for memory in collections["memories"]} >= {*digests.KINDS}
    assert {job["state"] for job in collections["jobs"]} >= {"QUEUED", "FAILED"}


def test_the_database_gives_the_same_answers(release, unlinked):
    assert_none(wrong_answers(unlinked.api, files.read(release / "answers.json")))


def test_its_entities_are_found_by_word(release, unlinked):
    document = """query($search: String) {
      entities(scope: [], reach: WITH_DESCENDANTS, search: $search, first: 100)
      { nodes { id } } }"""
    for entity in stored.collections(release / "database")["entities"]:
        found = unlinked.api(document, search=entity["name"].split()[-1])
        assert {"id": entity["_id"]} in found["nodes"]


def test_the_database_gives_the_same_export(release, unlinked):
    assert_none(export_differences(release, unlinked.api))


def test_a_relink_only_adds(release, opened):
    def by_id(export):
        lines = records(export)
        return {
            each["id"]: each for kind in ("memory", "entity", "relation") for each in lines[kind]
        }

    released = by_id((release / "export.jsonl").read_text(encoding="utf-8"))
    current = by_id(opened.api.http.get("/export", params={"scope": sample.ROOT}).text)
    assert released.keys() <= current.keys()
    for record_id, before in released.items():
        after = current[record_id]
        for name in ("text", "name", "aliases", "subjectId", "objectId", "asserted", "citedBy"):
            assert after.get(name) == before.get(name), before
        for links in ("entityIds", "relationIds"):
            assert {*before.get(links, ())} <= {*after.get(links, ())}, before
        if before["type"] == "memory":
            assert (after["revision"], after["linkVersion"] > 0) == (before["revision"], True)
        elif before["asserted"]:
            assert after.get("validTo") == before.get("validTo"), before


def test_the_export_restores_with_the_same_answers(release, start_server):
    api = start_server("--parser-dir", NO_PARSER).api
    restore(api, release / "export.jsonl")
    sample.settle(api, sample.ROOT)
    answers = files.read(release / "answers.json")
    assert_none(wrong_answers(api, {name: a for name, a in answers.items() if a["exported"]}))
    assert_none(export_differences(release, api))


def test_keys_and_tokens_keep_their_rights(opened):
    for client in (opened.reader, opened.token):
        assert client.texts(sample.CHILD) == ["The child likes tea."]
        with refused("FORBIDDEN"):
            client.remember(sample.MAIN, "Not allowed.")
    with refused("FORBIDDEN"):
        opened.writer.texts(sample.MAIN)
    with refused("UNAUTHENTICATED"):
        opened.revoked.texts(sample.MAIN)


def test_queued_jobs_run(opened):
    [memory] = opened.api.page(sample.PENDING)["nodes"]
    entities = opened.api.node(memory["id"], "entities { name }")["entities"]
    assert {entity["name"] for entity in entities} == {"Eva", "Porto"}
    assert opened.database.vectors.find_one(memory["id"])


def test_retries_store_nothing(release, opened):
    retries, before = files.read(release / "retries.json"), opened.api.texts(sample.RETRIED)
    assert_none(wrong_answers(opened.writer, retries))
    assert opened.api.texts(sample.RETRIED) == before

    retries["remember"]["variables"]["memories"][0]["text"] = "Said differently."
    assert wrong_answers(opened.writer, retries) != []


def test_a_file_is_not_restored_twice(release, opened):
    assert opened.api.forget_memories(sample.COPY, kinds=["FACT"]) == 1
    assert restore(opened.api, release / "restored.jsonl", scope=sample.COPY)["new"] == 0


def test_records_can_be_revised_followed_and_erased(opened):
    api = opened.writer
    [source] = [m for m in api.page(sample.RETRIED)["nodes"] if m["text"] == "A source."]
    feed = api.follow(sample.RETRIED, types=["MEMORY"])
    assert api.revise(source["id"], 1, text="The source.")["revision"] == 2
    assert feed.take(1)[0]["node"]["text"] == "The source."
    assert {"text": "A source."} in api.node(source["id"], "history { text }")["history"]
    assert api.texts(sample.RETRIED, kinds=["FACT"]) == ["The source.", "Known once."]

    [added] = api.remember(sample.RETRIED, {"text": "Added.", "sourceIds": [source["id"]]})
    api.forget(added["id"])
    assert api.node(added["id"]) is None


def test_what_an_llm_observed_is_used_again(opened):
    def stored_message():
        return opened.database.memories.find_one(message["id"])

    [message] = opened.api.page(sample.OBSERVED, filter={"kinds": ["MESSAGE"]})["nodes"]
    opened.database.memories.update_one({"_id": message["id"]}, {"$set": {"linked_as": None}})
    opened.api.revise(message["id"], validTo="2999-01-01")
    eventually(lambda: stored_message()["linked_as"])
    relations = opened.api.node(message["id"], "relations { predicate }")["relations"]
    assert {"predicate": "works_at"} in relations


def test_refusals_keep_their_codes(opened):
    api = opened.api
    [memory] = api.page(sample.CHILD)["nodes"]
    for code, call in {
        "BAD_INPUT": lambda: api.remember(sample.CHILD, " "),
        "NOT_FOUND": lambda: api.revise("mem_" + "0" * 24, text="None such."),
        "CONFLICT": lambda: api.revise(memory["id"], 7, text="Too late."),
        "LIMIT_EXCEEDED": lambda: api.page(sample.CHILD, first=10**6),
        "BAD_CURSOR": lambda: api.page(sample.CHILD, after="nonsense"),
    }.items():
        with refused(code):
            call()


def test_the_same_inputs_give_the_same_digests(release, opened, tmp_path):
    current = digests.collect(opened.api, opened.database, tmp_path)
    released = files.read(release / "digests.json")
    if released.pop("link_version", 0) < current["link_version"]:
        # What a release with another extractor linked is relinked, whatever its digest.
        del released["linked_as"]
    assert_none(differences(released, current, "digests"))


def test_a_lost_field_or_document_is_noticed(release, unlinked):
    answers, reminders = files.read(release / "answers.json"), unlinked.database.reminders
    first, second = reminders.find({"scope": {"$regex": "^/sample/"}}, limit=2)
    try:
        reminders.update_one({"_id": first["_id"]}, {"$set": {"text": "Other."}})
        [difference] = wrong_answers(unlinked.api, {"reminders": answers["reminders"]})
        assert first["text"] in difference
        reminders.update_one({"_id": second["_id"]}, {"$set": {"scope": "/elsewhere/"}})
        [difference] = export_differences(release, unlinked.api)
        assert difference.startswith("export.reminder: ")
    finally:
        for document in (first, second):
            reminders.replace_one({"_id": document["_id"]}, document)


def test_a_relink_gives_messages_their_episodes_id(opened):
    placed = list(opened.database.memories.find({"placed_at": {"$ne": None}}))
    assert placed
    for memory in placed:
        assert {"id": memory["episode_id"]} == opened.api.node(memory["_id"], "episode { id }")[
            "episode"
        ]

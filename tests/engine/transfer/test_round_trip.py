import json
import re
import shlex

import pytest

from engine.records import RECORD_CLASSES
from engine.store.layout import SESSION_EVENTS
from engine.transfer.line_types import LINE_TYPES
from tests.engine.transfer.support import (
    VERSION_1,
    as_version_1,
    counts,
    line_with,
    parsed,
    sealed,
    settle,
    stored,
)
from tests.support.graph import Graph
from tests.support.server import NO_PARSER

IDS = re.compile(r"\b(?:mem|ent|rel|epi|rem|log|sta)_[0-9a-f]{24}")
VIEW = """query($scope: [String!]!) {
  memories(scope: $scope, reach: WITH_DESCENDANTS, filter: {anyValidity: true}, first: 50,
           order: OLDEST_FIRST) {
    nodes { text revision metadata validFrom validTo archived uses novelty reinforcements
            history { text } sources { text } conflicts { text } entities { name mentionCount }
            relations { predicate weight validTo } episode { summary messageCount } } }
  recall(scope: $scope, query: "Where does Ana live?") { hits { excerpt } }
  sessionWindow(scope: $scope, session: "call", maxTokens: 100) { text }
  reminders(scope: $scope) { nodes { text sources { text } } }
  sessionLogs(scope: $scope, reach: WITH_DESCENDANTS) {
    nodes { state scopeStates { state } events { nodes { position data } } } }
  stats(scope: $scope, reach: WITH_DESCENDANTS) { memories entities relations episodes }
}"""


def view(api, scope):
    settle(api, scope)
    result = api.post(VIEW, scope=scope)
    assert "errors" not in result
    child = Graph(api, [*scope, "a/b"])
    active = child.query('workingMemory(scope: $scope, session: "next") { memory { text } }')
    return result["data"] | {"active": active, "triples": Graph(api, scope).triples()}


def keyed(api, scope, key):
    return api.page(scope, filter={"keys": [key]})["nodes"][0]["id"]


def test_the_manual_names_every_type_and_field(page):
    for line_type in LINE_TYPES.values():
        for name in (line_type.name, *line_type.fields):
            assert f"`{name}`" in page


@pytest.fixture
def page(request):
    names = "docs/guides/export.md", "docs/reference/export-format.md"
    return "".join((request.config.rootpath / name).read_text() for name in names)


def test_the_manuals_examples(reverie, api, scope, page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    api.remember([*scope, "alice"], {"text": "I like tea.", "speaker": "Alice"})
    for command in re.findall(r"^\$ reverie (.*)", page, re.MULTILINE):
        words = shlex.split(command.replace("acme", scope[0]))
        assert reverie(*words, scope=[]).exit_code == 0, command
    assert api.texts([*scope, "alice-copy"]) == ["I like tea."]
    [example] = re.findall(r"```json\n(\{\"type\":\"reverie-export.*?)```", page, re.DOTALL)
    assert counts(reverie("import", "-", stdin=example)) == "1 new"


def test_an_empty_deployment_gets_the_same_documents_and_only_once_the_same_ids(
    original, reverie, api, shared_database, start_server, mongo, database_name
):
    limits = "--max-import-bytes", 500_000, "--max-import-lines", 1000
    empty = start_server(*limits, env={"REVERIE_ADMIN_KEY": "k" * 30})

    def restore(key="k" * 30, file=original.file):
        return reverie("import", "-", "--key", key, url=empty.url, scope=[], stdin=file)

    assert {line["type"] for line in parsed(original.file)[1:]} == {*LINE_TYPES}
    total = len(parsed(original.file)) - 1
    for flag, most in (limits[:2], limits[2:]):
        assert flag in restore(file=original.file + "\n" * most).stderr
    result = restore()
    assert (counts(result), result.stderr) == (f"{total} new", "")
    there, here = (
        stored(mongo[database_name], original.scope),
        stored(shared_database, original.scope),
    )
    for event in there[SESSION_EVENTS] + here[SESSION_EVENTS]:
        del event["_id"]
    assert there == here
    assert view(empty.api, original.scope) == view(api, original.scope)
    assert counts(restore()) == f"0 new, {total} already stored"

    seen, few = set(IDS.findall(original.file)), sealed(parsed(original.file)[:3])
    for file in (original.file, few):
        empty.api.forget_scope(original.scope)
        assert "new ids" in restore(file=file).stderr
        ids = set(IDS.findall(empty.api.http.get("/export").text))
        assert ids.isdisjoint(seen)
        seen |= ids

    def key(scope, role):
        return empty.api.create_key(scope, role)[1]

    empty.api.forget_scope(original.scope)
    for narrow in (key(original.scope, "READ"), key([*original.scope, "a/b"], "ADMIN")):
        assert "(FORBIDDEN). Nothing was written." in restore(narrow).stderr
    assert "(UNAUTHENTICATED)" in restore("wrong").stderr
    result = restore(key(original.scope, "WRITE"))
    assert counts(result) == f"{total - 1} new, 1 left out"
    assert "settings of 1 scope" in result.stderr
    reader = empty.client(key([*original.scope, "a/b"], "READ")).http
    assert reader.get("/export", params={"scope": original.scope}).status_code == 403
    own = parsed(reader.get("/export", params={"scope": [*original.scope, "a/b"]}).text)
    assert {tuple(line["scope"]) for line in own} == {(*original.scope, "a/b")}
    assert line_with(own, "workingMemory")["levels"] == {}
    assert empty.client().http.get("/export").status_code == 401


def test_a_copy_beside_the_original_reads_the_same_and_shares_nothing(
    original, reverie, api, scope, shared_database
):
    before = stored(shared_database, original.scope)
    watching = api.follow(scope, reach="WITH_DESCENDANTS")
    assert counts(reverie("import", "-", stdin=original.file)).endswith(" new")

    assert view(api, scope) == view(api, original.scope)
    copy = stored(shared_database, scope)
    assert set(IDS.findall(repr(copy))).isdisjoint(IDS.findall(original.file))
    sort_keys = [{memory["sort_key"] for memory in each["memories"]} for each in (copy, before)]
    assert sort_keys[0].isdisjoint(sort_keys[1])
    [summary] = (memory for memory in copy["memories"] if memory["kind"] == "SUMMARY")
    assert any(last_turn in summary["key"] for last_turn in sort_keys[0])
    assert stored(shared_database, original.scope) == before

    records = {d["_id"] for cls in RECORD_CLASSES for d in copy[cls.collection]}
    arrived = watching.take(len(records))
    assert {(each["kind"], each["node"]["id"]) for each in arrived} == {
        ("CREATED", each) for each in records
    }
    assert counts(reverie("import", "-", stdin=original.file)).startswith("0 new")
    assert api.replay(scope, watching.cursor, reach="WITH_DESCENDANTS") == []


def test_a_copy_goes_on_living(original, reverie, api, scope):
    reverie("import", "-", stdin=original.file)
    graph = Graph(api, scope)
    before = api.stats(scope, "entities relations episodes")
    graph.say("I live in Lisbon.", session="call", at="2024-05-02T10:10:00Z")
    assert api.stats(scope, "entities relations episodes") == before
    assert graph.episodes()[-1]["messageCount"] == 3
    assert api.remember(scope, "Ana has 3 cats")[0]["revision"] > 1
    assert api.revise(keyed(api, scope, "m2"), text="Any seat.")["revision"] == 3

    api.forget(keyed(api, scope, "m0"), keyed(api, scope, "m2"))
    left = json.dumps(view(api, scope))
    for erased in ("work at Acme", "works for Acme", "seat"):
        assert erased not in left
    assert counts(reverie("import", "-", stdin=original.file)).startswith("0 new")


def test_importing_over_the_original_adds_nothing(original, reverie, shared_database):
    before = stored(shared_database, original.scope)
    assert counts(reverie("import", "-", stdin=original.file, scope=[])).startswith("0 new")
    assert stored(shared_database, original.scope) == before


def test_export_forget_import_uses_no_id_again(reverie, api, scope, tmp_path):
    [memory] = api.remember(scope, "Bea likes sailing.")
    start = api.page(scope)["changesCursor"]
    assert reverie("export", tmp_path / "backup").exit_code == 0
    api.forget_scope(scope)
    reverie("import", tmp_path / "backup", scope=[])
    changes = api.replay(scope, start, types=["MEMORY"])
    assert [(each["kind"], each["recordId"] == memory["id"]) for each in changes] == [
        ("DELETED", True),
        ("CREATED", False),
    ]
    assert changes[1]["node"]["text"] == memory["text"]


def test_a_file_of_version_1_opens_whole(start_server, scope):
    api, given = start_server("--parser-dir", NO_PARSER).api, parsed(VERSION_1.read_text())[1:]
    reports = api.http.post("/import", params={"scope": scope}, content=VERSION_1.read_bytes())
    assert parsed(reports.text)[-1]["new"] == len(given)
    again = as_version_1(parsed(api.http.get("/export", params={"scope": scope}).text)[1:])

    def comparable(line):
        renewed = ("scope", "check", "arrival", "levels", "key")
        return IDS.sub("", json.dumps({k: v for k, v in line.items() if k not in renewed}))

    assert sorted(map(comparable, again)) == sorted(map(comparable, given))
    observed = line_with(again, "memory", tags=["observed"])
    assert observed["key"] == f"observed:{observed['sourceIds'][0]}:1:fact:1"


def test_what_expired_since_goes_with_all_that_rested_on_it(reverie, api, scope, shared_database):
    lines = parsed(VERSION_1.read_text())
    line_with(lines, "memory", key="m0")["expiresAt"] = "2025-01-01T00:00:00Z"
    line_with(lines, "memory", text="Home is Oslo.")["expiresAt"] = "2025-01-01T00:00:00Z"
    assert counts(reverie("import", "-", stdin=sealed(lines))).endswith(
        "2 skipped as expired or erased"
    )

    assert "Oslo" not in reverie("export", "-").stdout
    assert "Oslo" not in repr(stored(shared_database, scope))
    assert api.texts(scope, slot="home", validAt="2023-01-01") == ["Home is Rome."]
    assert counts(reverie("import", "-", stdin=sealed(lines))).startswith("0 new")

"""An export is untrusted input, and whatever is wrong with it is found before any write."""

import json

import pytest

from tests.engine.transfer.support import VERSION_1, counts, line_with, parsed, sealed
from tests.support.graph import Graph

FILE = VERSION_1.read_text()
LINES = FILE.splitlines(keepends=True)


@pytest.fixture
def refusal(reverie, error_of, shared_database, scope):
    def run(file):
        error = error_of(reverie("import", "-", stdin=file))
        assert error.endswith("Nothing was written.")
        assert not shared_database.scopes.find_one({"scope": {"$regex": f"^/{scope[0]}/"}})
        return error.removeprefix("Error: standard input: ")

    return run


DAMAGED = {
    f"line {len(LINES) - 1}: the file is cut short": "".join(LINES[:-1]),
    "line 9: the file is cut short in this line": "".join(LINES[:9])[:-40],
    "line 3: the checksum does not match": "".join(LINES[:2] + LINES[3:]),
    "line 2: the checksum does not match": FILE.replace(
        '"formEpisodes":true', '"formEpisodes":false'
    ),
    "line 1: the file's start is missing": "".join(LINES[1:]),
    "line 1: the export has version 99": FILE.replace('"version":1', '"version":99'),
    "line 1: expected one JSON object": json.dumps(parsed(FILE), indent=1),
    f"line {len(LINES) + 1}: there is more after": FILE + FILE,
}


@pytest.mark.parametrize("problem", DAMAGED)
def test_a_damaged_file(refusal, problem):
    assert refusal(DAMAGED[problem]).startswith(problem)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "utf-32-le"])
def test_a_file_that_was_only_saved_another_way(reverie, encoding):
    file = sealed(parsed(FILE)[:3]).replace("\n", "\r\n\r\n").rstrip()
    assert counts(reverie("import", "-", stdin=file.encode(encoding))) == "2 new"


def test_a_byte_that_is_not_text_far_into_the_file(refusal):
    file = "".join(LINES[:2]).encode() + b"\r\n" * 100_000 + b"\xe9\n"
    assert refusal(file).startswith("line 100003: not valid UTF-8; save the file as UTF-8.")


def of(line_type, **fields):
    return line_with(parsed(FILE), line_type, **fields)


FORGED = [
    (of("memory"), {"text": " "}, "text: cannot be blank"),
    (of("memory"), {"text": "\ud83d"}, "text: expected a string with no lone surrogate"),
    (of("memory"), {"erased": True}, "'erased': is no field"),
    (of("memory"), {"id": {"$gt": ""}}, "id: expected a string"),
    (of("memory"), {"id": of("entity")["id"]}, "id: expected a string that matches ^mem_"),
    (of("memory"), {"scope": ["elsewhere"]}, "scope: is outside"),
    (of("memory"), {"revision": 2**31}, "revision: expected at most 1073741823, got 2147483648"),
    (of("memory"), {"stability": 0}, "stability: expected at least 1.0, got 0"),
    (of("memory"), {"metadata": {"a": float("nan")}}, "metadata: holds a value that is not"),
    (of("memory"), {"slot": "s"}, "validFrom: missing"),
    (of("memory"), {"observation": {"wording": "a"}}, "observation.mentions: missing"),
    (of("memory", key="m1"), {"key": "m0"}, "has the same key ('m0') as line"),
    (of("memory", key="m1"), {"arrival": of("memory")["arrival"]}, "has the same arrival"),
    (of("memoryRevision"), {"revision": 99}, "revision: must be below"),
    (of("entity", name="Ben"), {"name": "ANA"}, "has the same name ('ANA') and type"),
    (of("entity", name="Ben"), {"mergedIds": [of("entity")["id"]]}, "has the same id"),
    (of("relation"), {"objectId": f"ent_{'0' * 24}"}, "the file has no entity"),
    (of("sessionEvent"), {"position": 2}, "position: must be below"),
    (of("sessionEvent"), {"data": None}, "data: missing or null"),
    (of("sessionLog"), {"state": []}, "state: expected an object"),
    (of("settings"), {"own": {}}, "'own': is no field"),
    (of("reminder"), {"type": "key"}, "type: 'key' is no type of line"),
]


@pytest.mark.parametrize(("line", "change", "problem"), FORGED, ids=[each[2] for each in FORGED])
def test_a_forged_line(refusal, line, change, problem):
    lines = parsed(FILE)
    place = lines.index(line)
    lines[place] |= change
    assert refusal(sealed(lines)).startswith(f"line {place + 1}: {problem}")


def test_ids_and_counts_in_a_file_reach_nothing_outside_it(reverie, api, scope):
    [secret] = api.remember([*scope, "other"], "A secret.")
    header, *lines = parsed(FILE)
    entity = line_with(lines, "entity", name="Ana") | {"mentionCount": 7}
    thief = line_with(lines, "memory", key="m0") | {"id": secret["id"]}
    citing = line_with(lines, "memory", key="job") | {"sourceIds": [f"mem_{'1' * 24}"]}
    assert counts(reverie("import", "-", stdin=sealed([header, entity, thief, citing]))) == "3 new"
    assert api.node(secret["id"]) == secret
    assert Graph(api, scope).entities()["Ana"]["mentionCount"] == 2


@pytest.mark.parametrize(
    ("held", "shared"),
    [
        ({"text": "x", "key": "persona"}, "key ('persona')"),
        ({"text": "x", "speaker": "ANA"}, "name ('Ana') and type"),
        ({"text": "x", "slot": "home"}, "slot ('home')"),
        ({"text": "x", "session": "call", "occurredAt": "2024-05-01T10:01Z"}, "session and time"),
    ],
)
def test_a_scope_whose_records_clash(reverie, error_of, api, scope, held, shared):
    api.remember(scope, held)
    start = api.page(scope)["changesCursor"]
    error = error_of(reverie("import", VERSION_1))
    assert f"which has the same {shared}" in error
    assert error.endswith("(CONFLICT). Nothing was written.")
    assert api.replay(scope, start, reach="WITH_DESCENDANTS") == []


def test_a_scope_with_other_records_keeps_them_and_takes_no_second_copy(
    reverie, error_of, api, scope
):
    header, *lines = parsed(FILE)
    api.remember(scope, "Here before")
    tea, cats = (
        line_with(lines, "memory", text=t) for t in ("The child likes tea.", "Ana has 3 cats")
    )
    tea["scope"] = header["scope"]
    assert counts(reverie("import", "-", stdin=sealed([header, tea]))) == "1 new"
    assert "same origin" in error_of(reverie("import", "-", stdin=sealed([header, tea, cats])))
    assert sorted(api.texts(scope)) == ["Here before", "The child likes tea."]


def test_a_misspelled_parameter_does_not_widen_an_export(api, scope):
    assert api.http.get("/export", params={"scopes": scope}).status_code == 400
    assert api.http.get("/export", params={"scope": scope, "speaker": ""}).status_code == 400
    assert api.http.get("/export", params={"speaker": ["Ana", "Ben"]}).status_code == 400
    assert api.http.get("/export", headers={"origin": "https://example.com"}).status_code == 403

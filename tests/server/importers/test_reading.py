import gzip
import json
import unicodedata

import pytest

from engine.core.errors import BadInput
from server.importers.row_keys import assign_keys
from server.importers.rows import read_rows

ROWS = [
    {"key": "a", "speaker": "Zoë", "occurredAt": "2024-05-08T13:56:00Z", "text": "Köln\u2028杭州"},
    {"text": "Likes tea", "kind": "FACT", "metadata": {"cups": 2, "snake_case": True}},
    {"role": "user", "content": "ok"},
    {"role": "user", "content": "ok"},
]


def lines(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def load(content):
    rows = read_rows(content if isinstance(content, bytes) else content.encode()).rows
    assign_keys(rows, lambda keys: {})
    return [row.memory for row in rows]


def without_keys(value):
    return [{k: v for k, v in row.items() if k != "key"} for row in load(json.dumps(value))]


def refusal(content):
    with pytest.raises(BadInput) as raised:
        load(content)
    return str(raised.value)


PLAIN = lines(ROWS)
SAVED = {
    "byte-order mark": PLAIN.encode("utf-8-sig"),
    **{name: PLAIN.encode(name) for name in ("utf-16", "utf-16-be", "utf-32", "utf-32-le")},
    "CRLF": PLAIN.replace("\n", "\r\n"),
    "CR": PLAIN.replace("\n", "\r"),
    "blank lines": "\n" + PLAIN.replace("\n", "\n \t\n"),
    "no last line end": PLAIN.rstrip(),
    "joined files": lines(ROWS[:2]).encode("utf-8-sig") + lines(ROWS[2:]).encode("utf-8-sig"),
    "array": json.dumps(ROWS),
    "sorted and indented": json.dumps(ROWS, indent=2, sort_keys=True),
    "as jq prints": "\n".join(json.dumps(row, indent=2) for row in ROWS),
    "wrapped": json.dumps({"messages": ROWS}),
    "snake case": PLAIN.replace("occurredAt", "occurred_at"),
    "title case": PLAIN.replace("occurredAt", "Occurred At").replace('"text"', '"Text"'),
    "timestamp": PLAIN.replace("occurredAt", "timestamp"),
    "another offset": PLAIN.replace("T13:56:00Z", " 15:56:00.000+02:00"),
    "case of values": PLAIN.replace("FACT", "fact").replace("user", "User"),
    "nulls": lines([{"slot": None, **row} for row in ROWS]),
    "2.0 for 2": PLAIN.replace('"cups": 2', '"cups": 2.0'),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_loads_the_same_however_it_was_saved(form):
    assert load(SAVED[form]) == load(PLAIN)


def test_derived_keys_never_change():
    assert [row["key"] for row in load(PLAIN)] == [
        "a",
        "import:4c65008d1caa7ed9:1",
        "import:0a3b45989e3b25d1:1",
        "import:0a3b45989e3b25d1:2",
    ]


def test_the_form_of_accents_changes_the_text_and_not_the_key():
    composed = lines([{"role": "user", "content": "café"}])
    [one], [other] = load(composed), load(unicodedata.normalize("NFD", composed))
    assert one["key"] == other["key"]
    assert other["text"] == "cafe\u0301"


def nested(depth):
    return '{"a":' * depth + "1" + "}" * depth


BAD_ROWS = [
    ('{"txet": "a"}', "txet: unknown field; did you mean text?"),
    ('{"text": "a", "id": 1}', "id: unknown field; did you mean key?"),
    ('{"role": "user", "content": "a", "mood": 1}', "mood: unknown field"),
    ('{"role": "user"}', "text: missing"),
    ('{"text": 7}', "text: expected a string, got 7"),
    ('{"text": " "}', "text: cannot be blank"),
    ('{"text": "a", "text": "b"}', "text: given twice"),
    ('{"text": "a", "validTo": "2024-01-01", "valid_to": "2024-01-01"}', "valid_to: given twice"),
    ('{"text": "a", "content": "b"}', "content: give text or content"),
    ('{"role": "user", "content": 7}', "content: expected a string"),
    ('{"role": "user", "content": [{"type": "text"}]}', "content[0].text: missing"),
    ('{"role": "user", "tool_calls": [{}]}', "tool_calls[0].name: expected a string"),
    ('{"role": "tool", "content": "a", "id": "b", "metadata": 0}', "metadata: expected an object"),
    ('{"text": "a", "tags": ["b", 1]}', "tags: expected a list of strings"),
    ('{"text": "a", "tags": [""]}', "tags[0]: cannot be blank"),
    (json.dumps({"text": "a", "tags": list(map(str, range(101)))}), "tags: at most 100"),
    ('{"text": "a", "kind": "NOTE"}', "kind: expected one of MESSAGE, FACT"),
    ('{"text": "a", "importance": true}', "importance: expected a number"),
    ('{"text": "a", "importance": NaN}', "importance: must be from 0 to 1"),
    ('{"text": "a", "confidence": 1.5}', "confidence: must be from 0 to 1"),
    ('{"text": "a", "occurredAt": "02/01/2024"}', "occurredAt: expected an RFC 3339 time"),
    ('{"text": "a", "validFrom": "2024-02-01", "validTo": "2024-01-01"}', "validTo: "),
    ('{"text": "a\\ud83d"}', "text: holds the lone surrogate \\ud83d"),
    ('{"text": "a", "metadata": {"\\udc00": 1}}', "metadata: holds the lone surrogate \\udc00"),
    ('{"text": "a", "metadata": {"b": Infinity}}', "metadata: holds a value that is not JSON"),
    (f'{{"text": "a", "metadata": {nested(17)}}}', "metadata: nested more than 16 deep"),
    (json.dumps({"text": "a", "metadata": {"b": "c" * 70_000}}), "metadata: at most"),
    (json.dumps({"text": "é" * 600_000}), "text: at most"),
    (json.dumps({"text": "a", "session": "s" * 513}), "session: at most 512"),
    ('{"text": "a", "key": "first"}', "key: 'first' is also the key of line "),
    ('"a"', "expected a row"),
]


@pytest.mark.parametrize(("row", "problem"), BAD_ROWS, ids=[problem for _, problem in BAD_ROWS])
def test_a_bad_row_is_named_by_line_and_field(row, problem):
    good = '{"text": "fine", "key": "first"}'
    assert refusal(f"{good}\r\n\r\n{row}\r\n").startswith(f"line 3: {problem}")
    assert refusal(f"[\n{good},\n{row}\n]").startswith(f"line 3 (item 2): {problem}")
    wrapped = f'{{"messages": [\n{good},\n{row}\n]}}'
    assert refusal(wrapped).startswith(f"line 3 (message 2): {problem}")


BAD_FILES = [
    ('{"text": "a"}\n{"text": "b"\n{"text": "c"}\n', "line 2: not valid JSON: the row is not"),
    ('{"text": "a"}\n{"text": "b"\n', "line 2: not valid JSON: the row is not closed"),
    ('{"text": "a"}\n{"text" "b"}\n', "line 2, column 9: not valid JSON"),
    ('[\n{"text": "a"},\n{"text": oops}\n]', "line 3, column 10: not valid JSON"),
    ('{"text": "a",}', "comma"),
    ("text,speaker\nhello,Ana\n", "line 1, column 1: not valid JSON: expected a row"),
    ('{"text": "a"}\n{"text": "Köln"}'.encode("cp1252"), "line 2: not valid UTF-8"),
    (gzip.compress(b"{}"), "gzip"),
    ('{"messages": 3}', "line 1: messages: expected a list"),
    (nested(200_000), "line 1: nested too deeply"),
    ('{"importance": ' + "1" * 5000 + "}", "line 1: a number has too many digits"),
    ("{}\n{}\n{}", "(and 2 more bad rows)"),
]


@pytest.mark.parametrize(("content", "problem"), BAD_FILES, ids=[each for _, each in BAD_FILES])
def test_a_bad_file_is_refused_with_its_cause(content, problem):
    assert problem in refusal(content)


def test_openai_messages():
    call = {"id": "c1", "type": "function", "function": {"name": "sky", "arguments": '{"at":1}'}}
    parts = [{"type": "text", "text": "Rain?"}, {"type": "image_url", "image_url": {"url": "x"}}]
    messages = [
        {"role": "user", "name": "Ana", "content": parts},
        {"role": "assistant", "content": None, "refusal": None, "tool_calls": [call]},
        {"role": "tool", "name": "sky", "tool_call_id": "c1", "content": "dry"},
    ]
    assert without_keys({"model": "any", "messages": messages}) == [
        {"role": "user", "speaker": "Ana", "text": "Rain?"},
        {"role": "assistant", "text": 'sky({"at":1})'},
        {"role": "tool", "text": "dry", "metadata": {"name": "sky", "tool_call_id": "c1"}},
    ]


def test_anthropic_messages():
    reply = [
        {"type": "thinking", "thinking": "Hm."},
        {"type": "text", "text": "Looking."},
        {"type": "tool_use", "id": "t1", "name": "sky", "input": {"city": "Köln"}},
    ]
    result = {"type": "tool_result", "content": [{"type": "text", "text": "dry"}]}
    messages = [{"role": "assistant", "content": reply}, {"role": "user", "content": [result]}]
    assert without_keys({"messages": messages, "system": "Be brief."}) == [
        {"role": "system", "text": "Be brief."},
        {"role": "assistant", "text": 'Looking.\nsky({"city": "Köln"})'},
        {"role": "user", "text": "dry"},
    ]


def test_equal_chats_in_one_file_both_stay():
    chat = {"messages": ROWS[2:]}
    assert len({row["key"] for row in load(lines([chat, chat]))}) == 4

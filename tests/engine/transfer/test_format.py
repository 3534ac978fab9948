"""The format follows from the record classes, so a change to one of them can change it."""

import subprocess
import sys
from dataclasses import dataclass, fields
from datetime import UTC, datetime

import pytest

from engine.core.errors import BadInput, LimitExceeded
from engine.core.limits import Limits
from engine.records import Record
from engine.records.fields import Label, MemoryId, NotExported, Unique
from engine.store.layout import SCOPED, SEGMENTS, TRACES, VECTORS
from engine.tenancy.settings import ScopeSettings
from engine.transfer.documents import to_document, to_values
from engine.transfer.ids import IdMap
from engine.transfer.line_fields import fields_of
from engine.transfer.line_types import LINE_TYPES, SETTINGS, LineType
from engine.transfer.lines import VERSION
from engine.transfer.validation import read_line
from tests.engine.transfer.support import VERSION_1, line_with, parsed
from tests.support.server import PROJECT

RECORD = "id revision createdAt updatedAt"
RELATION = (
    f"{RECORD} arrival subjectId predicate objectId",
    "exclusive weight validFrom statedValidTo validTo restatedAt asserted independent",
)
MEMORY = (
    f"{RECORD} arrival kind text occurredAt",
    """key slot session speaker role tags metadata importance confidence novelty validFrom
    statedValidTo validTo restatedAt expiresAt reinforcedAt usedAt placedAt archivedText successes
    failures reinforcements uses stability sourceIds conflictIds duplicateOf restates independent
    fragile needsLinking entityIds relationIds citedBy highlight salience linkedAs signature subject
    stance observation reflections receipts""",
)
FORMATS = {
    1: {
        "settings": ("", "retentionSeconds extractEntities formEpisodes consolidateEverySeconds"),
        "entity": (
            f"{RECORD} name",
            "entityType aliases metadata mentionCount asserted mergedIds redactedBelow",
        ),
        "relation": RELATION,
        "relationRevision": (f"{RELATION[0]} supersededAt", RELATION[1]),
        "memory": MEMORY,
        "memoryRevision": (f"{MEMORY[0]} supersededAt", MEMORY[1]),
        "episode": (f"{RECORD} startedAt endedAt messageCount", "session redactedBelow"),
        "reminder": (f"{RECORD} arrival text state", "key onEvent onTopic at firedAt sourceIds"),
        "sessionEvent": ("logId position occurredAt arrival data", ""),
        "sessionLog": (f"{RECORD} arrival session state eventCount", "lastEventAt receipts"),
        "scopeState": (f"{RECORD} arrival state", ""),
        "workingMemory": ("sessionHash at levels", ""),
    },
}
_RELATION_2 = RELATION[1].replace("weight", "weight endedBy")
_MEMORY_2 = MEMORY[1].replace("confidence", "confidence utcOffset linkVersion claims")
FORMATS[2] = FORMATS[1] | {
    "settings": (
        "",
        f"{FORMATS[1]['settings'][1]} extractAssistantEntities timeZone stemmingLanguage stopWords",
    ),
    "sessionEvent": (FORMATS[1]["sessionEvent"][0], "utcOffset"),
    "entity": (
        f"{RECORD} name",
        "entityType aliases metadata mentionCount asserted isUser typeIsGuessed statedNames"
        " mergedIds redactedBelow",
    ),
    "relation": (RELATION[0], _RELATION_2),
    "relationRevision": (f"{RELATION[0]} supersededAt", _RELATION_2),
    "memory": (MEMORY[0], _MEMORY_2),
    "memoryRevision": (f"{MEMORY[0]} supersededAt", _MEMORY_2),
}
"""By version, each type's required and optional fields, in order. Released ones never change."""


def names(line_type):
    return [
        [name for name, field in line_type.fields.items() if field.is_required is required]
        for required in (True, False)
    ]


def test_the_format_is_that_of_its_version():
    stated = [(name, [each.split() for each in two]) for name, two in FORMATS[VERSION].items()]
    assert [(name, names(each)) for name, each in LINE_TYPES.items()] == stated, (
        f"The export's types or fields are not those of version {VERSION}. Raise VERSION in "
        "engine/transfer/lines.py and add an entry to FORMATS, or mark the field NotExported."
    )


@pytest.mark.parametrize("version", FORMATS)
def test_every_version_can_still_be_read(version):
    # An interrupted restore resumes by counting lines in this order.
    assert [name for name in LINE_TYPES if name in FORMATS[version]] == list(FORMATS[version])
    for name, (required, optional) in FORMATS[version].items():
        assert {*required.split(), *optional.split()} <= LINE_TYPES[name].fields.keys()
        assert {*names(LINE_TYPES[name])[0]} <= {*required.split()}, "A new field needs a default."


def test_every_collection_and_setting_is_exported_or_left_out_on_purpose():
    left_out = {VECTORS, SEGMENTS, TRACES}
    assert {each.collection for each in LINE_TYPES.values()} == {*SCOPED} - left_out
    exported = {each.name for each in SETTINGS.fields.values()}
    assert exported == {each.name for each in fields(ScopeSettings)} - {"own"}


@pytest.mark.parametrize(
    ("module", "slow"),
    [("engine.records", "engine.language.extraction"), ("engine.assembly", "pydantic")],
)
def test_the_declarations_load_nothing_slow(module, slow):
    code = f"import sys, {module}; assert {slow!r} not in sys.modules"
    subprocess.run([sys.executable, "-c", code], cwd=PROJECT, check=True)


@dataclass(kw_only=True)
class Note(Record):
    id_prefix = "epi"
    collection = "notes"

    memory_id: MemoryId
    type: Label | None = "plain"
    pages: int = 0
    see_also: Unique[MemoryId]
    cached: NotExported[str] = ""


def test_a_record_class_is_all_that_its_lines_need():
    line_type = LineType("note", Note.collection, fields_of(Note), Note)
    now, memory_id = datetime(2025, 1, 1, tzinfo=UTC), f"mem_{'1' * 24}"
    times = {"created_at": now, "updated_at": now, "sort_key": "a" * 25}
    links = {"memory_id": memory_id, "see_also": [memory_id]}
    stored = Note(id=f"epi_{'2' * 24}", scope="/", type=None, **times, **links).to_document()

    line = line_type.write([], to_values(line_type, stored | {"cached": "left out"}))
    values = read_line(line_type, line, Limits())
    assert names(line_type)[1] == ["noteType", "pages"]
    assert to_document(line_type, "/", values) == stored
    ids = IdMap(b"secret")
    mapped = ids.applied_to(line_type, values)
    assert [mapped["memory_id"]] == mapped["see_also"] == [ids.of(memory_id)] != [memory_id]
    with pytest.raises(BadInput, match="pages: expected at most"):
        read_line(line_type, line | {"pages": 2**63}, Limits())


def read(line_type, change):
    line = line_with(parsed(VERSION_1.read_text()), line_type) | change
    del line["check"]
    return read_line(LINE_TYPES[line_type], line, Limits())


def test_values_that_are_read_leniently():
    values = read("memory", {"importance": 1, "key": None, "tags": ["b", "a", "b"]})
    assert (repr(values["importance"]), values["tags"]) == ("1.0", ["b", "a"])
    assert "key" not in values


OBSERVED = {"wording": "a", "mentions": [], "statements": []}
CLAIM = {"kind": "ENDS", "number": 0, "subject_id": f"ent_{'1' * 24}", "predicate": "likes"}
CLAIM |= {"object_id": None, "terms": [], "quote": ""}
REFUSED = [
    ({"claims": [CLAIM | {"subject_id": {"$ne": 1}}]}, BadInput, "claims[0].subject_id: expected"),
    ({"claims": [CLAIM | {"quote": "a" * 241}]}, BadInput, "claims[0].quote: expected at most"),
    ({"uses": True}, BadInput, "uses: expected a whole number, got true"),
    ({"uses": 1.0}, BadInput, "uses: expected a whole number, got 1.0"),
    ({"fragile": 1}, BadInput, "fragile: expected true or false, got 1"),
    ({"importance": float("nan")}, BadInput, "importance: expected a finite number, got NaN"),
    ({"arrival": "a" * 25 + "\n"}, BadInput, "arrival: expected a string that matches"),
    ({"kind": "fact"}, BadInput, "kind: expected 'MESSAGE', 'FACT'"),
    ({"kind": "\x1b" * 10**6}, BadInput, "kind: expected 'MESSAGE', 'FACT'"),
    ({"text": None}, BadInput, "text: missing or null"),
    ({"usedAt": 5}, BadInput, "usedAt: expected an RFC 3339 time"),
    ({"tags": ["a", "\udc00"]}, BadInput, "tags[1]: expected a string with no lone surrogate"),
    ({"tags": ["a" * 513]}, LimitExceeded, "tags[0]: at most 512 characters, got 513"),
    ({"tags": [0] * 200_001}, LimitExceeded, "tags: at most 200000 items, got 200001"),
    ({"restatedAt": dict.fromkeys(range(51))}, BadInput, "restatedAt: expected a list"),
    ({"text": " ", "key": "a" * 513}, BadInput, "text: cannot be blank"),
    ({"highlight": "a" * 4001}, BadInput, "highlight: expected at most 4000 characters"),
    ({"source_ids": []}, BadInput, "'source_ids': is no field of the type memory"),
    ({"unknown": None}, BadInput, "'unknown': is no field of the type memory"),
    (
        {"observation": OBSERVED | {"statements": [["a", "b", "c", 1]]}},
        BadInput,
        "observation.statements[0][3]: expected true or false, got 1",
    ),
    ({"levels": {"\x1b" * 10**6: 1}}, BadInput, "levels: expected a string that matches ^mem_"),
]


@pytest.mark.parametrize(("change", "error", "start"), REFUSED, ids=[e[2] for e in REFUSED])
def test_a_bad_value_gets_its_code_and_a_short_printable_message(change, error, start):
    with pytest.raises(error) as raised:
        read("workingMemory" if "levels" in change else "memory", change)
    message = str(raised.value)
    assert message.startswith(start)
    assert message.isprintable()
    assert len(message) < 200

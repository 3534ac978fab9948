"""Converts between stored documents and the values of an export's lines."""

import json

from engine.records import Document, SessionEvent, new_id
from engine.records.fields import ARRIVAL_LENGTH
from engine.records.metadata import to_json
from engine.transfer import line_types
from engine.transfer.line_types import LineType


def to_values(line_type: LineType, document: Document) -> Document:
    """The result may hold more than the line's fields."""
    if line_type is line_types.SETTINGS:
        return dict(document["values"])
    if line_type is line_types.WORKING_MEMORY:
        return {
            "session_hash": document["_id"].removeprefix(document["scope"]),
            "at": document["at"],
            "levels": {use["memory_id"]: use["level"] for use in document["uses"]},
        }
    return (
        document
        | {name: json.loads(document[name]) for name in line_type.json_texts if name in document}
        | {"id": document.get("record_id", document["_id"])}
        | {"arrival": document["sort_key"][-ARRIVAL_LENGTH:]}
    )


def to_document(line_type: LineType, scope: str, values: Document) -> Document:
    if line_type is line_types.SETTINGS:
        return {"_id": scope, "scope": scope, "values": values}
    if line_type is line_types.WORKING_MEMORY:
        uses = [{"memory_id": each, "level": level} for each, level in values["levels"].items()]
        key = scope + values["session_hash"]
        return {"_id": key, "scope": scope, "at": values["at"], "uses": uses}
    document: Document = {each.name: None for each in line_type.fields.values() if each.is_nullable}
    document |= values | {"scope": scope}
    document |= {name: to_json(values[name]) for name in line_type.json_texts if name in values}
    if line_type is line_types.SESSION_EVENT:
        document |= {"_id": new_id("evt"), "sort_key": SessionEvent.sort_key_for(values)}
        return SessionEvent.from_document(document).to_document()
    if line_type is line_types.EPISODE:
        document.setdefault("quotes", [])
    if "restated_at" in values:
        document["restated_at"] = sorted(values["restated_at"])
    assert line_type.cls is not None
    document |= {"_id": values["id"], "sort_key": line_type.cls.sort_key_for(values)}
    stored = line_type.cls.from_document(document).to_document()
    if line_type.is_record:
        return stored
    return stored | {
        "_id": f"{values['id']}:{values['revision']}",
        "record_id": values["id"],
        "superseded_at": values["superseded_at"],
    }

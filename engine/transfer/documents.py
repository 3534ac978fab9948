"""Between stored documents and the values of an export's lines."""

import json

from engine.core.clock import sortable
from engine.language.names import name_key
from engine.records import Document, SessionEvent, new_id
from engine.records.metadata import to_json
from engine.transfer import shapes
from engine.transfer.shapes import Shape

ARRIVAL_LENGTH = 25


def to_values(shape: Shape, document: Document) -> Document:
    """The result may hold more than the shape's fields."""
    if shape is shapes.SETTINGS:
        return dict(document["values"])
    if shape is shapes.WORKING_MEMORY:
        return {
            "session_hash": document["_id"].removeprefix(document["scope"]),
            "at": document["at"],
            "levels": {use["memory_id"]: use["level"] for use in document["uses"]},
        }
    values = document | {"id": document.get("record_id", document["_id"])}
    values["arrival"] = document["sort_key"][-ARRIVAL_LENGTH:]
    for name, stored in (("metadata", "metadata"), ("state", "state_json"), ("data", "data_json")):
        if stored in document:
            values[name] = json.loads(document[stored])
    return values


def to_document(shape: Shape, scope: str, values: Document) -> Document:
    if shape is shapes.SETTINGS:
        return {"_id": scope, "scope": scope, "values": values}
    if shape is shapes.WORKING_MEMORY:
        uses = [{"memory_id": each, "level": level} for each, level in values["levels"].items()]
        key = scope + values["session_hash"]
        return {"_id": key, "scope": scope, "at": values["at"], "uses": uses}
    document = values | {"scope": scope, "sort_key": _sort_key(shape, values)}
    if shape is shapes.SESSION_EVENT:
        document |= {"_id": new_id("evt"), "data_json": to_json(values["data"])}
        return SessionEvent.from_document(document).to_document()
    if shape in (shapes.SESSION_LOG, shapes.SCOPE_STATE):
        document["state_json"] = to_json(values["state"])
    if shape is shapes.EPISODE:
        document = {"session": None, "quotes": []} | document
    if "metadata" in values:
        document["metadata"] = to_json(values["metadata"])
    if "restated_at" in values:
        document["restated_at"] = sorted(values["restated_at"])
    assert shape.cls is not None
    stored = shape.cls.from_document(document | {"_id": values["id"]}).to_document()
    if shape.is_record:
        return stored
    return stored | {
        "_id": f"{values['id']}:{values['revision']}",
        "record_id": values["id"],
        "superseded_at": values["superseded_at"],
    }


def _sort_key(shape: Shape, values: Document) -> str:
    if shape is shapes.ENTITY:
        return f"{name_key(values['name'])}\t{values['id']}"
    if shape is shapes.EPISODE:
        return f"{sortable(values['started_at'])}{values['id']}"
    start = sortable(values["occurred_at"]) if "occurred_at" in values else ""
    return f"{start}{values['arrival']}"

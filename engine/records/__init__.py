"""The things that Reverie stores, and their form as MongoDB documents."""

from engine.records.memory import Memory, MemoryKind
from engine.records.record import Document, Record, RecordType, new_id

RECORD_CLASSES: dict[RecordType, type[Record]] = {RecordType.MEMORY: Memory}


def class_of(record_id: str) -> type[Record] | None:
    """The kind of record that an id names, if it names one."""
    prefix = record_id.partition("_")[0]
    return next((cls for cls in RECORD_CLASSES.values() if cls.id_prefix == prefix), None)


__all__ = [
    "RECORD_CLASSES",
    "Document",
    "Memory",
    "MemoryKind",
    "Record",
    "RecordType",
    "class_of",
    "new_id",
]

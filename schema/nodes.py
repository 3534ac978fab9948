"""From a record of any type to its GraphQL object."""

from engine import records
from schema.memory import Memory
from schema.record import RecordType, ScopedRecord

NODE_TYPES: dict[RecordType, type[ScopedRecord]] = {RecordType.MEMORY: Memory}


def to_node(record: records.Record | None) -> ScopedRecord | None:
    return None if record is None else NODE_TYPES[record.record_type].of(record)

"""Types for tracing a record's sources."""

import strawberry

from engine.reports import provenance
from schema.fields import described, from_attributes
from schema.record import ScopedRecord, to_nodes

ProvenanceDirection = provenance.Direction
strawberry.enum(
    ProvenanceDirection,
    name="ProvenanceDirection",
    description="Back to a record's sources, or forward to what was derived from it.",
)


@strawberry.type(description="A record was derived from a memory.")
class ProvenanceLink:
    source_id: strawberry.ID = described("The memory.")
    derived_id: strawberry.ID = described("The record derived from it.")


@strawberry.type(description="What can be reached from a record by following sources.")
class Provenance:
    records: list[ScopedRecord] = described("Nearest first, without the record asked about.")
    links: list[ProvenanceLink] = described("The steps that lead to them.")
    truncated: bool = described("More than `first` lie within the depth.")

    @staticmethod
    def of(found: provenance.Lineage) -> "Provenance":
        links = [from_attributes(ProvenanceLink, link) for link in found.links]
        return Provenance(records=to_nodes(found.records), links=links, truncated=found.truncated)

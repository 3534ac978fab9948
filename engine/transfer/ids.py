"""New ids for a file's records. They are derived from a secret, so a file cannot choose them."""

import re
from dataclasses import dataclass
from hashlib import blake2b

from engine.agent.compaction import TAG as COMPACTION
from engine.graph.relation_resolution import ordered_ends
from engine.pipeline.llm.facts import OBSERVED
from engine.records import Document, Memory, Relation, Reminder
from engine.transfer.line_types import LineType

TAIL = 6
"""The last digits of an arrival, which tell it from those of other scopes."""
_OBSERVED_KEY = re.compile(f"(?<=^{OBSERVED}:)mem_[0-9a-f]{{24}}(?=:)")
_COMPACTION_KEY = re.compile(f"({COMPACTION}:[0-9a-f]{{24}}:[0-9a-f]{{38}})(.*)")


@dataclass(frozen=True)
class IdMap:
    """Maps the ids in a file to those that its records are stored under."""

    secret: bytes | None
    """None keeps the file's own."""

    def of(self, record_id: str) -> str:
        prefix, _, digits = record_id.partition("_")
        return f"{prefix}_{self._scramble(digits)}"

    def applied_to(self, line_type: LineType, values: Document) -> Document:
        mapped = dict(values)
        for field in line_type.id_fields:
            if ids := [self.of(each) for each in field.ids_in(values)]:
                mapped[field.name] = ids if field.is_list else ids[0]
        if "claims" in values:
            mapped["claims"] = [
                claim
                | {end: claim[end] and self.of(claim[end]) for end in ("subject_id", "object_id")}
                for claim in values["claims"]
            ]
        if "arrival" in values:
            mapped["arrival"] = self._with_new_tail(values["arrival"])
        if line_type.cls is Relation and self.secret:
            ends = ordered_ends(mapped["subject_id"], values["predicate"], mapped["object_id"])
            mapped["subject_id"], mapped["object_id"] = ends
        if line_type.cls in (Memory, Reminder) and "key" in values:
            mapped |= self._servers_key(values)
        return mapped

    def _servers_key(self, values: Document) -> Document:
        """The key of a record that the server wrote holds the id or arrival of its source."""
        if not (summary := _COMPACTION_KEY.fullmatch(key := values["key"])):
            return {"key": _OBSERVED_KEY.sub(lambda found: self.of(found[0]), key)}
        changed: Document = {"key": self._with_new_tail(summary[1]) + summary[2]}
        previous = values.get("metadata", {}).get("previousId")
        if isinstance(previous, str) and re.fullmatch("mem_[0-9a-f]{24}", previous):
            changed["metadata"] = values["metadata"] | {"previousId": self.of(previous)}
        return changed

    def _with_new_tail(self, arrival: str) -> str:
        return arrival[:-TAIL] + self._scramble(arrival[-TAIL:])

    def _scramble(self, digits: str) -> str:
        if self.secret is None:
            return digits
        return blake2b(digits.encode(), key=self.secret, digest_size=len(digits) // 2).hexdigest()

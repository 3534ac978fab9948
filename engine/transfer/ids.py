"""New ids for a file's records. They follow from a secret, so a file cannot choose them."""

import re
from dataclasses import dataclass
from hashlib import blake2b

from engine.agent.compaction import TAG as COMPACTION
from engine.graph.relation_resolution import ordered_ends
from engine.pipeline.llm.facts import OBSERVED
from engine.records import Document

TAIL = 6
"""The last digits of an arrival, which tell it from those of other scopes."""
LINKS = ("source_ids", "conflict_ids", "entity_ids", "relation_ids", "cited_by")
_SINGLE = ("id", "log_id", "subject_id", "object_id", "duplicate_of", "restates")
_OBSERVED_KEY = re.compile(f"(?<=^{OBSERVED}:)mem_[0-9a-f]{{24}}(?=:)")
_COMPACTION_KEY = re.compile(f"({COMPACTION}:[0-9a-f]{{24}}:[0-9a-f]{{38}})(.*)")


@dataclass(frozen=True)
class Ids:
    secret: bytes | None
    """None keeps the file's own."""

    def of(self, record_id: str) -> str:
        prefix, _, digits = record_id.partition("_")
        return f"{prefix}_{self._scramble(digits)}"

    def applied_to(self, values: Document) -> Document:
        mapped = values | {name: self.of(values[name]) for name in _SINGLE if name in values}
        for name in values.keys() & {*LINKS, "merged_ids"}:
            mapped[name] = [self.of(each) for each in values[name]]
        if "arrival" in values:
            mapped["arrival"] = self._with_new_tail(values["arrival"])
        if "predicate" in values and self.secret:
            ends = ordered_ends(mapped["subject_id"], values["predicate"], mapped["object_id"])
            mapped["subject_id"], mapped["object_id"] = ends
        if "key" in values:
            mapped |= self._servers_key(values)
        return mapped

    def _servers_key(self, values: Document) -> Document:
        """The keys of what the server writes name the message that it came from."""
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

"""What follows for a recall's hits from the relations that hold now."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from engine.language.extraction.topics import PREDICATES
from engine.recall.updates.by_text import Replacement
from engine.records import Memory, Relation
from engine.records.claim import Claim, states

_SEVERAL = frozenset([*PREDICATES["family"], *PREDICATES["friends"]])
"""A second son or friend does not replace the first, unless the graph has ended that one."""


@dataclass(frozen=True)
class Holding:
    """`concerned` has the hits with statements that the question is about, and those statements."""

    memories: Sequence[Memory]
    concerned: Sequence[tuple[Memory, list[Claim]]]
    relations: Sequence[Relation]
    moment: datetime

    def restated(self) -> Iterator[Replacement]:
        """The hits that ended something, each with a later one by which it holds again."""
        claims = [claim for _, each in self.concerned for claim in each]
        for ending, ended in self._endings:
            if any(states(claim, ended) for claim in claims):
                again = {each.id for each in self._valid if each.triple == ended.triple}
                if later := next((m for m in self.memories if again & {*m.relation_ids}), None):
                    yield Replacement(ending, later)

    def unrelated(self) -> Iterator[tuple[str, str]]:
        """The ids of a hit that holds, and of one that only ends or adds another of its kind."""
        valid, endings = self._valid, self._endings
        for memory, claims in self.concerned:
            if not all(any(states(claim, each) for each in valid) for claim in claims):
                continue
            kinds = {(claim["subject_id"], claim["predicate"]) for claim in claims}
            yield from ((memory.id, m.id) for m, ended in endings if ended.triple[:2] in kinds)
            others = {
                each.id
                for each in valid
                if each.predicate in _SEVERAL and each.triple[:2] in kinds
                if not any(states(claim, each) for claim in claims)
            }
            yield from ((memory.id, m.id) for m in self.memories if others & {*m.relation_ids})

    @cached_property
    def _valid(self) -> list[Relation]:
        return [each for each in self.relations if each.is_valid_at(self.moment)]

    @cached_property
    def _endings(self) -> list[tuple[Memory, Relation]]:
        """The hits that have ended a relation and put none in its place."""
        by_id = {memory.id: memory for memory in self.memories if not memory.cited_by}
        return [
            (memory, relation)
            for relation in self.relations
            if (memory := by_id.get(relation.ended_by or ""))
            and not relation.is_valid_at(self.moment)
            and not memory.states_any(relation.predicate)
        ]

"""Finds the hits whose relations later words have ended, where a question concerns them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from engine.language.identifiers import search_words
from engine.language.terms import Analyzer
from engine.recall.hits import HitSet
from engine.recall.updates.by_text import Replacement
from engine.recall.updates.holding import Holding
from engine.recall.updates.question import Period, Question
from engine.recall.updates.walk import Walked, claim_terms, unexplained
from engine.records import Document, Memory, Relation
from engine.records.claim import Claim, states
from engine.store.store import Store

MAX_RELATIONS = 500
MAX_CHAIN = 50


@dataclass
class EndedClaims:
    """Reads the relations of one recall's hits, and follows their endings to the present."""

    store: Store
    hits: HitSet
    analyzer: Analyzer
    question: Question
    walked: Walked
    replacements: list[Replacement] = field(default_factory=list)
    unrelated: set[tuple[str, str]] = field(default_factory=set)
    """Pairs of ids where the later memory changes only what the question does not concern."""

    async def find(self, memories: Sequence[Memory]) -> None:
        if self.question.period is Period.EVENT:
            return
        pending = [(m, claims) for m in memories if (claims := self._concerned(m))]
        relations = await self._relations([memory for memory, _ in pending])
        holding = {r.triple for r in relations if r.is_valid_at(self.question.moment)}
        seen = {memory.id for memory, _ in pending}
        ended = [r for r in relations if r.ended_by]
        if self.question.period is Period.PRESENT:
            now = Holding(memories, pending, relations, self.question.moment)
            self.replacements += now.restated()
            self.unrelated.update(now.unrelated())
        for _ in range(MAX_CHAIN):
            endings = [
                (memory, relation)
                for memory, claims in pending
                for relation in self._endings(memory, claims, ended, holding)
            ]
            if not endings:
                return
            found = {m.id: m for m in await self.hits.read([r.ended_by or "" for _, r in endings])}
            pending = []
            for memory, relation in endings:
                if later := found.get(relation.ended_by or ""):
                    never = relation.asserted and relation.valid_from == relation.valid_to
                    self.replacements.append(Replacement(memory, later, ever_held=not never))
                    if later.id not in seen:
                        seen.add(later.id)
                        same = [c for c in later.statements if c["predicate"] == relation.predicate]
                        pending.append((later, same))

    def _concerned(self, memory: Memory) -> list[Claim]:
        """Its statements that the question is most about."""
        question, walked = self.question, self.walked
        terms = set(question.sought) - walked.named
        scored = [
            (len(left), claim)
            for claim in memory.statements
            if not walked.subjects or claim["subject_id"] in walked.subjects
            for left in [unexplained(terms, claim, self.analyzer)]
            if 2 * len(left) <= len(terms) and not (left and question.asks_typed)
            if claim["predicate"] in question.predicates
            or terms & claim_terms(claim, self.analyzer)
        ]
        least = min((count for count, _ in scored), default=0)
        best = [claim for count, claim in scored if count == least]
        # "Allergic to peanuts and shellfish" is the quote of both, but a question may name one.
        named = [claim for claim in best if terms & self._object_terms(claim)]
        shared = {(claim["predicate"], claim["quote"]) for claim in named}
        return [c for c in best if c in named or (c["predicate"], c["quote"]) not in shared]

    def _object_terms(self, claim: Claim) -> set[str]:
        return set(self.analyzer.terms(search_words(" ".join(claim["terms"]))))

    async def _relations(self, memories: Sequence[Memory]) -> list[Relation]:
        claims = [claim for memory in memories for claim in memory.statements]
        if not claims:
            return []
        query: Document = {
            "scope": {"$in": list({memory.scope for memory in memories})},
            "subject_id": {"$in": list({claim["subject_id"] for claim in claims})},
            "predicate": {"$in": list({claim["predicate"] for claim in claims})},
        }
        return await self.store.find(Relation, query, [("valid_from", -1)], MAX_RELATIONS)

    def _endings(
        self,
        memory: Memory,
        claims: list[Claim],
        ended: list[Relation],
        holding: set[tuple[str, str, str]],
    ) -> list[Relation]:
        """What has become true again is not outdated."""
        own = [
            r
            for r in ended
            if r.id in memory.relation_ids
            and r.ended_by != memory.id
            and (r.triple not in holding or r.is_valid_at(self.question.moment))
        ]
        found = [r for r in own if any(states(claim, r) for claim in claims)]
        terms = set(self.question.sought) - self.walked.named
        # "What food do I like?" may be about either of two tastes, so both must have ended.
        if len(found) < len(claims) and unexplained(terms, claims[0], self.analyzer):
            found = []
        if not found:
            self.unrelated.update((memory.id, r.ended_by or "") for r in own)
        return found

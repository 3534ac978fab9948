"""Follows typed relations from whom a question is about to the memories that answer it."""

from collections.abc import Collection
from dataclasses import dataclass, field

from engine.core import clock
from engine.core.scope import ScopeSet
from engine.language.folding import words
from engine.language.identifiers import search_words
from engine.language.names import name_key
from engine.language.terms import Analyzer
from engine.recall.ranking.speakers import WORD
from engine.recall.updates import lexicon
from engine.recall.updates.question import Period, Question
from engine.records import Document, Entity, Memory, Relation
from engine.records.claim import Claim, states
from engine.records.memory import unexpired
from engine.store.store import Store

MAX_ANSWERS = 4
MAX_RELATIONS = 50
MAX_SOURCES = 100
MAX_WORDS, MAX_NAME_WORDS = 30, 3
# A question in the past tense still asks for these.
_LIFELONG = frozenset(["born_in", "comes_from", "graduated_from"])


@dataclass(slots=True)
class Walked:
    """Where a walk ended."""

    subjects: set[str] = field(default_factory=set)
    """The entities that its last step began at."""
    named: set[str] = field(default_factory=set)
    """The question's terms that led to them."""
    links: set[str] = field(default_factory=set)
    """The memories that say who they are, where the question has only "my sister"."""
    answers: list[str] = field(default_factory=list)
    """Memories that state all that was asked."""
    to_read: list[str] = field(default_factory=list)
    """These and their likely replacements, which are cheaper to read with the hits."""


def claim_terms(claim: Claim, analyzer: Analyzer) -> set[str]:
    return set(analyzer.terms(search_words(" ".join([*claim["terms"], claim["quote"]]))))


def unexplained(terms: set[str], claim: Claim, analyzer: Analyzer) -> set[str]:
    """The terms of a question that neither a claim's predicate nor its words account for."""
    left = {term for term in terms if not lexicon.implies(claim["predicate"], term)}
    return {lexicon.SYNONYMS.get(term, term) for term in left} - claim_terms(claim, analyzer)


def is_asked_for(question: Question, claim: Claim, analyzer: Analyzer) -> bool:
    """It has one value at a time, and accounts for the question, or for some with an amount."""
    left = unexplained(set(question.sought), claim, analyzer)
    has_amount = any(map(str.isdigit, claim["quote"]))
    is_single = claim["predicate"] not in lexicon.SEVERAL_AT_A_TIME
    return is_single and left != question.sought and (has_amount or not left)


@dataclass(frozen=True)
class Walk:
    """One question's walk, of one step or two."""

    store: Store
    scope_set: ScopeSet
    analyzer: Analyzer
    question: Question
    query: str

    async def run(self, user_names: Collection[str] = ()) -> Walked:
        """`user_names` are the speakers who have the role of the user."""
        question = self.question
        people = [word for word in question.words if word in lexicon.PEOPLE]
        is_event = question.period is Period.EVENT and not question.predicates & _LIFELONG
        if not question.predicates or (is_event and not people):
            return Walked()
        walked = await self._start(user_names)
        terms = set(question.sought) - walked.named
        # The last: in "What pet does my friend have?" the first is what is asked for.
        person = people[-1] if people else None
        if person and (term := self.analyzer.terms([person])[0]) in terms and len(terms) > 1:
            found = await self._step(walked.subjects, lexicon.PEOPLE[person], {term})
            if reached := {r.object_id for r, _ in found if r.is_valid_at(question.moment)}:
                walked = Walked(reached, walked.named | {term}, {source for _, source in found})
                terms.remove(term)
        if terms and not question.asks_typed:
            found = await self._step(walked.subjects, question.predicates, terms)
            walked.answers = self._answers(found)
            endings = [relation.ended_by for relation, _ in found if relation.ended_by]
            walked.to_read = [*walked.answers, *endings[:MAX_ANSWERS]]
        return walked

    async def _start(self, user_names: Collection[str]) -> Walked:
        """The entities that the question names, or else the user."""
        tokens = WORD.findall(self.query)[:MAX_WORDS]
        names = {
            name_key(" ".join(tokens[start : start + length]))
            for start, token in enumerate(tokens)
            for length in range(1, MAX_NAME_WORDS + 1)
            if start and (token[0].isupper() or self.query.islower())
        }
        wanted = self.question.about_user
        keys = {name_key(name) for name in user_names} if wanted else names
        conditions: list[Document] = [{"name_keys": {"$in": list(keys)}}] if keys else []
        conditions += [{"is_user": True}] if wanted else []
        if not (keys or wanted):
            return Walked()
        either = {"$or": [self.scope_set.query() | each for each in conditions]}
        found = await self.store.find(Entity, either, limit=MAX_RELATIONS)
        used = " ".join(name for e in found for name in e.names if name_key(name) in keys)
        return Walked({entity.id for entity in found}, set(self.analyzer.terms(words(used))))

    async def _step(
        self, subjects: set[str], predicates: frozenset[str], terms: set[str]
    ) -> list[tuple[Relation, str]]:
        """The relations that account for the terms, each with its latest source, latest first."""
        if not subjects or not predicates:
            return []
        query = {"subject_id": {"$in": list(subjects)}, "predicate": {"$in": list(predicates)}}
        within = self.scope_set.query()
        relations = await self.store.find(
            Relation, within | query, [("valid_from", -1)], MAX_RELATIONS
        )
        if not relations:
            return []
        sources = await self.store.documents(
            Memory.collection,
            within | unexpired(clock.now()) | {"relation_ids": {"$in": [r.id for r in relations]}},
            ["claims", "relation_ids"],
            [("sort_key", -1)],
            MAX_SOURCES,
        )
        found: dict[str, tuple[Relation, str]] = {}
        for source in sources:
            for relation in relations:
                if relation.id in source["relation_ids"] and relation.id not in found:
                    claims = (c for c in source.get("claims", ()) if states(c, relation))
                    if any(not unexplained(terms, claim, self.analyzer) for claim in claims):
                        found[relation.id] = relation, source["_id"]
        return list(found.values())

    def _answers(self, found: list[tuple[Relation, str]]) -> list[str]:
        question = self.question
        holding = [(r, source) for r, source in found if r.is_valid_at(question.moment)]
        ended = [
            (r, source)
            for r, source in found
            if r.ended_by and r.valid_to and r.valid_to <= question.moment
        ]
        match question.period:
            case Period.PRESENT:
                # If nothing holds, the answer is what ended, which its ending then outranks.
                chosen = holding or ended[:1]
            case Period.PREVIOUS:
                chosen = ended
            case Period.FIRST:
                chosen = ended[-1:]
            case Period.EVENT:
                chosen = [(r, source) for r, source in holding if r.predicate in _LIFELONG]
        return list(dict.fromkeys(source for _, source in chosen))[:MAX_ANSWERS]

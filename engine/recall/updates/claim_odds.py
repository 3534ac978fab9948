"""What the claims of two memories add to the test of their text, in log-odds."""

from engine.language.change_words import REPLACING
from engine.language.folding import words
from engine.recall.updates.clauses import MAX_TEXT_LENGTH
from engine.recall.updates.evidence import Evidence
from engine.recall.updates.lexicon import ONE_AT_A_TIME
from engine.recall.updates.question import Question
from engine.records import Memory
from engine.records.claim import Claim

FOR, AGAINST = 1.5, -3.0
# "I take metformin" and "I take ramipril" both hold.
_SEVERAL = frozenset(["has_habit", "takes_medication", "has_pet", "member_of", "has_condition"])


def claim_odds(question: Question, earlier: Memory, later: Memory, evidence: Evidence) -> float:
    """Only for a new value in words, which the text alone shows least well."""
    if "new_name" not in evidence:
        return 0
    old, new = earlier.statements, later.statements
    rivals = [
        (first, second)
        for first in old
        for second in new
        if (first["subject_id"], first["predicate"]) == (second["subject_id"], second["predicate"])
    ]
    subjects = [
        {c["subject_id"] for c in each if c["predicate"] in question.predicates}
        for each in (old, new)
    ]
    if all(subjects) and subjects[0].isdisjoint(subjects[1]):
        return AGAINST
    # The same object again is no rival, be it a place or only "my bike".
    repeated = {a["object_id"] for a, b in rivals if a["object_id"] == b["object_id"]}
    if repeated and all(claim["object_id"] in repeated for claim in new):
        return 0
    if any(claim["predicate"] in _SEVERAL for claim, _ in rivals):
        is_change = evidence["now"] or REPLACING.intersection(words(later.text[:MAX_TEXT_LENGTH]))
        return 0 if is_change else AGAINST
    # As "phone" in "I have a Pixel" and "I got an iPhone", asked "What phone do I have?".
    if any(question.terms.intersection(a["terms"], b["terms"]) for a, b in rivals if _owns(a)):
        return FOR
    asked = question.predicates & ONE_AT_A_TIME
    if any(claim["predicate"] in asked for claim in new):
        return FOR if evidence["one_at_a_time"] or evidence["names_changed"] or rivals else 0
    is_restated = evidence["one_at_a_time"] and evidence["names_changed"]
    is_restated = is_restated and not (evidence["other_role"] or evidence["other_subject"])
    return FOR if is_restated and any(claim["predicate"] in asked for claim in old) else 0


def _owns(claim: Claim) -> bool:
    return claim["predicate"] == "owns"

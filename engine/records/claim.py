"""What a memory says about an entity. It is stored inside the memory, and so goes with it."""

from enum import StrEnum
from typing import Annotated, TypedDict

from engine.core.limits import MAX_QUOTE_LENGTH, MAX_TERMS
from engine.records.document import Document
from engine.records.fields import Constraint, Count, EntityId, Label, MaxItems
from engine.records.relation import Relation

NAMED = "named"
"""The predicate of a NAMES claim."""


class ClaimKind(StrEnum):
    """What a claim does to the graph."""

    STATES = "STATES"
    ENDS = "ENDS"
    NAMES = "NAMES"


class Claim(TypedDict):
    """A `Statement`, `Ending` or `Naming` of an extraction, with ids in place of its mentions."""

    kind: ClaimKind
    number: Count
    """Its position among the extraction's claims."""
    subject_id: EntityId
    predicate: Label
    object_id: EntityId | None
    terms: Annotated[list[Label], MaxItems(MAX_TERMS)]
    quote: Annotated[str, Constraint(max_length=MAX_QUOTE_LENGTH)]
    """For NAMES, the name."""


def with_claim(kind: ClaimKind, conditions: Document) -> Document:
    """Matches the memories that have such a claim. Its index needs a subject and a predicate."""
    # The index is partial, and MongoDB does not see that an $elemMatch implies its condition.
    indexed = {"claims.subject_id": {"$gte": ""}}
    return {"claims": {"$elemMatch": {"kind": kind} | conditions}} | indexed


def states(claim: Claim, relation: Relation) -> bool:
    stated = claim["subject_id"], claim["predicate"], claim["object_id"]
    return claim["kind"] == ClaimKind.STATES and stated == relation.triple

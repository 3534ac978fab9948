"""What a memory says about an entity. It is stored inside the memory, and so goes with it."""

from enum import StrEnum
from typing import Annotated, TypedDict

from engine.language.extraction.interface import MAX_QUOTE_LENGTH, MAX_TERMS
from engine.records.fields import Constraint, Count, EntityId, Label, MaxItems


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

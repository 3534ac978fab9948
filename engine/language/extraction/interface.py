"""What an extractor is given, and what it returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

MAX_NAME_LENGTH = 200
MAX_MENTIONS = 50
MAX_STATEMENTS = 20


@dataclass(frozen=True)
class KnownName:
    """A name or alias of an entity in the scope. `asserted` means that a user made it."""

    name: str
    entity_id: str
    asserted: bool


@dataclass(frozen=True)
class Utterance:
    text: str
    speaker: str | None


@dataclass(frozen=True)
class Mention:
    """An entity that a text names. It has an `entity_id` where it matched a known name."""

    name: str
    type: str | None = None
    entity_id: str | None = None


@dataclass(frozen=True)
class Statement:
    """`exclusive` means that a subject has one such object at a time."""

    subject: Mention
    predicate: str
    object: Mention
    exclusive: bool


@dataclass(frozen=True)
class Extraction:
    """Distinct mentions, the speaker first, and statements whose ends are among them."""

    mentions: list[Mention]
    statements: list[Statement]


class Extractor(Protocol):
    async def extract(
        self, utterances: Sequence[Utterance], known: Sequence[KnownName]
    ) -> list[Extraction]:
        """One extraction for each utterance. Of known names that are equal, the first counts."""
        ...

"""The `Extractor` protocol, with its input and output types."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

MAX_NAME_LENGTH = 200


@dataclass(frozen=True)
class KnownName:
    """A name or alias of an entity in the scope. `asserted` means that a user made it."""

    name: str
    entity_id: str
    asserted: bool


@dataclass(frozen=True)
class Utterance:
    """A text to extract from, and who said it."""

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
    """An extracted relation. `exclusive` means that a subject has one such object at a time."""

    subject: Mention
    predicate: str
    object: Mention
    exclusive: bool


@dataclass(frozen=True)
class Extraction:
    """One text's distinct mentions, the speaker first, and the statements that join them."""

    mentions: list[Mention]
    statements: list[Statement]


class Extractor(Protocol):
    """Finds entities and relations in a batch of texts."""

    async def extract(
        self, utterances: Sequence[Utterance], known: Sequence[KnownName]
    ) -> list[Extraction]:
        """One extraction for each utterance. If known names are equal, the first wins."""
        ...

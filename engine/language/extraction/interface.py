"""The `Extractor` protocol, with its input and output types."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from engine.language.authors import Author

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
    author: Author = Author.OTHER
    is_fact: bool = False
    """It was stored as a fact, so it may leave its subject out: "Works at Norvik"."""


@dataclass(frozen=True)
class Mention:
    """An entity that a text refers to. It has an `entity_id` where it matched a known name."""

    name: str
    type: str | None = None
    """A type that is certain, so that the same name with another type is another entity."""
    entity_id: str | None = None
    guessed_type: str | None = field(default=None, compare=False)
    """Given to the entity only while it has no type."""
    variants: tuple[str, ...] = field(default=(), compare=False)
    """Other spellings under which it may be stored, such as the singular."""
    is_name: bool = field(default=True, compare=False)
    """False for a plain noun or phrase, which is an entity only as part of a statement."""
    is_user: bool = False


USER = Mention("user", "person", is_name=False, is_user=True)
"""Whoever says "I" in a scope where no speaker is given."""


@dataclass(frozen=True)
class Statement:
    """An extracted relation. `exclusive` means that a subject has one such object at a time."""

    subject: Mention
    predicate: str
    object: Mention
    exclusive: bool
    quote: str = field(default="", compare=False)
    """The clause that says it, exactly as written."""
    terms: tuple[str, ...] = field(default=(), compare=False)
    """The words by which an `Ending` can refer to it: "vw", "golf" and "car"."""


@dataclass(frozen=True)
class Ending:
    """Says that earlier statements with this subject and predicate no longer hold.

    It ends those that have its object or all of its terms, and with neither, all of them.
    It never ends what the same text states.
    """

    subject: Mention
    predicate: str
    object: Mention | None = None
    terms: tuple[str, ...] = ()
    quote: str = field(default="", compare=False)
    """Empty if it only follows from a statement, as a new employer ends the last."""


@dataclass(frozen=True)
class Naming:
    """The user or a speaker gives their own name."""

    subject: Mention
    name: str


@dataclass(frozen=True)
class Extraction:
    """What one text says. `mentions` are distinct, the speaker first, and hold all those below."""

    mentions: list[Mention]
    statements: list[Statement]
    endings: list[Ending] = field(default_factory=list)
    namings: list[Naming] = field(default_factory=list)


class Extractor(Protocol):
    """Finds entities and relations in a batch of texts."""

    async def extract(
        self, utterances: Sequence[Utterance], known: Sequence[KnownName]
    ) -> list[Extraction]:
        """One extraction for each utterance. If known names are equal, the first wins."""
        ...

"""What an agent gets for its prompt, and from consolidation."""

from dataclasses import dataclass

from reverie.models.records import Entity, Episode, Memory, Relation


@dataclass(frozen=True, kw_only=True)
class Hit:
    """A memory that `recall` found, with its best passage and how well that matches."""

    memory: Memory
    excerpt: str
    relevance: float
    score: float
    superseded_by: Memory | None = None
    """The later memory that replaced what this one says on the query's subject."""


@dataclass(frozen=True, kw_only=True)
class Context:
    """Text for a prompt, within a budget of tokens, and the memories that it quotes."""

    text: str
    tokens: int
    memories: list[Memory]


@dataclass(frozen=True, kw_only=True)
class Profile:
    """What matters most in a scope now."""

    subject: Entity | None
    """Whom it is about. None where several people speak, or nothing is known of anyone."""
    relations: list[Relation]
    blocks: list[Memory]
    facts: list[Memory]
    entities: list[Entity]
    episodes: list[Episode]


@dataclass(frozen=True, kw_only=True)
class SessionWindow:
    """A session as its latest summary and the turns since, within a budget of tokens."""

    text: str
    tokens: int
    summary: Memory | None
    turns: list[Memory]
    turns_omitted: int
    needs_compaction: bool


@dataclass(frozen=True, kw_only=True)
class Finding:
    """One thing that consolidation did, or would do: PROMOTED, FOLDED or CONFLICT."""

    kind: str
    text: str
    other_text: str | None


@dataclass(frozen=True, kw_only=True)
class ConsolidationReport:
    """What `consolidate` returns: its totals, and its first 200 findings."""

    reviewed: int
    promoted: int
    folded: int
    conflicts: int
    reflected: int
    remaining: int
    findings: list[Finding]

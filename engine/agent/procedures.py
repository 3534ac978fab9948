"""Procedures. Steps and triggers are lines of the text, so that recall and `revise` see them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from engine.core.errors import BadInput
from engine.core.limits import Limits, check_label, check_length
from engine.core.rights import Rights
from engine.core.scope import Reach
from engine.memories import Memories, MemoryDraft, MemoryFilter
from engine.recall import Recall, RecallRequest
from engine.records import Memory, MemoryKind
from engine.store.changeset import Changeset

CANDIDATES = 30
MIN_RELEVANCE = 0.08
"""Recall returns its best match however poor, and an agent would follow a wrong procedure."""
SUCCESS_WEIGHT = 0.6
"""How much relative relevance a success rate of 1 is worth, against a rate of 0."""

_STEP = re.compile(r"(?:\d{1,3}[.)]|[-*•])\s+(.+)")
_TRIGGER = re.compile(r"when:\s*(.+)", re.IGNORECASE)


@dataclass(kw_only=True)
class ProcedureDraft:
    """A caller's input for storing a procedure."""

    goal: str
    steps: list[str]
    triggers: list[str] | None = None
    key: str | None = None
    tags: list[str] | None = None


@dataclass(frozen=True)
class Procedure:
    """The steps, triggers and outcome counts read from a PROCEDURE memory."""

    successes: int
    failures: int
    steps: list[str] = field(default_factory=list)
    triggers: list[str] = field(default_factory=list)

    @staticmethod
    def of(memory: Memory) -> "Procedure | None":
        if memory.kind is not MemoryKind.PROCEDURE:
            return None
        lines = [line.strip() for line in memory.text.splitlines()]
        steps = [found[1] for found in map(_STEP.fullmatch, lines) if found]
        triggers = [found[1] for found in map(_TRIGGER.fullmatch, lines) if found]
        return Procedure(memory.successes, memory.failures, steps, triggers)


def success_rate(memory: Memory) -> float:
    """With Laplace smoothing: an untried procedure gets 0.5, and one outcome is not decisive."""
    return (memory.successes + 1) / (memory.successes + memory.failures + 2)


class Procedures:
    """Stores procedures, counts their outcomes, and finds the best ones for an intent."""

    def __init__(self, memories: Memories, recall: Recall, limits: Limits) -> None:
        self._memories = memories
        self._recall = recall
        self._limits = limits

    async def remember(self, rights: Rights, scope: Sequence[str], given: ProcedureDraft) -> Memory:
        triggers = given.triggers or []
        check_label("procedure.key", given.key)
        if not given.steps:
            raise BadInput("procedure.steps: expected at least one step, got none")
        for name, parts in (("goal", [given.goal]), ("steps", given.steps), ("triggers", triggers)):
            check_length(f"procedure.{name}", parts)
            for part in parts:
                self._limits.check_text(f"procedure.{name}", part)
        lines = [
            f"Goal: {given.goal}",
            *(f"When: {trigger}" for trigger in triggers),
            *(f"{number}. {step}" for number, step in enumerate(given.steps, 1)),
        ]
        text = "\n".join(" ".join(line.split()) for line in lines)
        draft = MemoryDraft(text=text, kind=MemoryKind.PROCEDURE, key=given.key, tags=given.tags)
        draft.check("procedure.", self._limits)
        return (await self._memories.remember(rights, scope, [draft], wait=True))[0]

    async def record_outcome(self, rights: Rights, memory_id: str, *, success: bool) -> Memory:
        async def count(changeset: Changeset[Memory], memory: Memory) -> None:
            if memory.kind is not MemoryKind.PROCEDURE:
                raise BadInput(f"id: expected a PROCEDURE memory, got a {memory.kind}")
            memory.successes += success
            memory.failures += not success
            memory.uses += 1
            memory.rehearse(changeset.transaction.now)

        return await self._memories.edit(rights, memory_id, count)

    async def for_intent(
        self, rights: Rights, scope: Sequence[str], reach: Reach, intent: str, first: int
    ) -> list[Memory]:
        """Among procedures of similar relevance, the more successful come first."""
        self._limits.check_page(first)
        self._limits.check_text("intent", intent)
        count = min(max(first, CANDIDATES), self._limits.max_page)
        request = RecallRequest(intent, MemoryFilter(kinds=[MemoryKind.PROCEDURE]), first=count)
        hits = (await self._recall.recall(rights, scope, reach, request)).hits
        best = max((hit.relevance for hit in hits), default=0)
        relevant = [hit for hit in hits if hit.relevance >= max(best / 2, MIN_RELEVANCE)]
        relevant.sort(
            key=lambda hit: -hit.relevance / best - SUCCESS_WEIGHT * success_rate(hit.memory)
        )
        return [hit.memory for hit in relevant[:first]]

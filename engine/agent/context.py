"""Builds the text of the `context` query from a scope's profile, session and recall."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from engine.agent.compaction import Compaction, summary_line
from engine.agent.context_hits import relevant_hits
from engine.agent.context_layout import ContextLayout, ContextLine, ContextSection, ShownLine
from engine.agent.context_profile import always_relevant, background_lines, marks_for, profile_lines
from engine.agent.profile import Profiles
from engine.core import clock
from engine.core.limits import Limits, check_label, check_range
from engine.core.local_time import in_zone
from engine.core.rights import Rights
from engine.core.scope import Reach
from engine.memories import MemoryFilter
from engine.memories.working import WorkingMemory
from engine.models.tokenizer import MAX_TOKENS, TokenizerLoader
from engine.recall import Recall, RecallRequest
from engine.records import Memory, Reminder, ReminderState
from engine.store.store import Store
from engine.tenancy.settings import SettingsStore, SettingsTree

PROFILE_SIZE = 30
LATEST_TURNS = 100
MAX_REMINDERS = 20
MAX_REMINDER_AGE = timedelta(days=7)


@dataclass(frozen=True)
class PromptContext:
    """Text for a prompt, with its token count and the memories that it quotes."""

    text: str
    tokens: int
    tokenizer: str
    memories: list[Memory]
    lines: list[ShownLine]


@dataclass(frozen=True)
class ContextBuilder:
    """Gathers blocks, reminders, facts, recall hits and turns into one text within a budget."""

    store: Store
    scope_settings: SettingsStore
    profiles: Profiles
    working: WorkingMemory
    compaction: Compaction
    recall: Recall
    tokens: TokenizerLoader
    limits: Limits

    async def build(
        self,
        rights: Rights,
        scope: Sequence[str],
        *,
        reach: Reach,
        query: str | None,
        session: str | None,
        budget: int,
        memory_filter: MemoryFilter | None = None,
    ) -> PromptContext:
        check_range("maxTokens", budget, 0, MAX_TOKENS)
        check_label("session", session)
        profile = await self.profiles.read(
            rights, scope, reach, min(PROFILE_SIZE, self.limits.max_page)
        )
        settings = await self.scope_settings.covering(rights.readable(scope, reach))
        turns, summary, active = (
            await self._session(rights, scope, session, settings) if session else ([], [], [])
        )
        asked = query if query and query.strip() else None
        hits, past = [], []
        if asked:
            request = RecallRequest(
                asked, memory_filter or MemoryFilter(), first=self.limits.max_page, session=session
            )
            hits = await relevant_hits(self.recall, rights, scope, reach, request)
            profile = always_relevant(profile)
        else:
            past = await background_lines(self.store, profile, settings)
        recalled = [ContextLine.with_code(hit.memory, settings, hit.excerpt) for hit in hits]
        holding = await profile_lines(self.store, rights, profile, settings, hits)
        stated = [*holding, *(ContextLine.from_memory(fact, settings) for fact in profile.facts)]
        superseded_ids = {hit.memory.id for hit in hits if hit.superseded_by}
        marks = await marks_for(self.store, [*stated, *recalled, *active], superseded_ids)
        stated, recalled, active = (
            [line.marked(marks) for line in lines] for lines in (stated, recalled, active)
        )

        pinned = ContextSection(
            "Pinned",
            0.3,
            [ContextLine.of(b.key or "", b.text, b) for b in profile.blocks],
            truncates_evenly=True,
        )
        due = ContextSection(
            "Reminders", 0.1, await self._reminders(rights, scope, reach, settings)
        )
        found = ContextSection("Recalled", 0.4, recalled, chronological=True)
        latest = ContextSection("Latest turns", 0.25, turns, chronological=True, contiguous=True)
        working = ContextSection("Working memory", 0.1, active)
        earlier = ContextSection("Earlier turns", 0.1, summary)
        facts = ContextSection("Profile", (0.2 if holding else 0.1) if asked else 0.3, stated)
        background = ContextSection("Background", 0.2, past)

        # With a query, spare tokens stay unspent sooner than go to what does not bear on it.
        overview = [] if asked else [facts, background]
        counter = await self.tokens.counter()
        layout = ContextLayout(
            [pinned, due, facts, background, found, working, earlier, latest], counter, budget
        )
        text, memories = await asyncio.to_thread(
            layout.fill,
            share_order=[pinned, due, latest, earlier, working, facts, found, background],
            leftover_order=[pinned, due, found, latest, earlier, working, *overview],
        )
        return PromptContext(text, counter.count(text), counter.name, memories, layout.shown())

    async def _session(
        self, rights: Rights, scope: Sequence[str], session: str, settings: SettingsTree
    ) -> tuple[list[ContextLine], list[ContextLine], list[ContextLine]]:
        """The latest turns, newest first; the summary of the others; and the working memory."""
        target = rights.readable(scope).scopes[0]
        summary = await self.compaction.latest_summary(target, session)
        turns = await self.compaction.turns_after(target, session, summary, LATEST_TURNS)
        active = await self.working.read(rights, scope, session)
        return (
            [ContextLine.with_code(turn, settings) for turn in reversed(turns)],
            [summary_line(summary)] if summary else [],
            [ContextLine.from_memory(each.memory, settings) for each in active],
        )

    async def _reminders(
        self, rights: Rights, scope: Sequence[str], reach: Reach, settings: SettingsTree
    ) -> list[ContextLine]:
        recent = {"state": ReminderState.FIRED, "fired_at": {"$gt": clock.now() - MAX_REMINDER_AGE}}
        query = rights.readable(scope, reach).query() | recent
        fired = await self.store.find(Reminder, query, [("fired_at", -1)], MAX_REMINDERS)
        return [
            ContextLine.of(
                f"{in_zone(at, settings.of(each.scope).zone):%Y-%m-%d %H:%M %Z}", each.text, each
            )
            for each in fired
            if (at := each.fired_at)
        ]

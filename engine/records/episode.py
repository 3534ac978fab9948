import textwrap
from dataclasses import dataclass, field
from datetime import datetime
from typing import TypedDict

from engine.core import clock
from engine.records.document import Document
from engine.records.fields import Count, Label, NotExported
from engine.records.index import PAGED, Index
from engine.records.memory import MemoryKind
from engine.records.record import Record

TITLE_LENGTH = 80


class Quote(TypedDict):
    """A sentence that an episode keeps from one of its messages, for its title and summary."""

    sort_key: str
    speaker: str | None
    text: str
    salience: float
    expires_at: datetime | None


@dataclass(kw_only=True)
class Episode(Record):
    """A stretch of conversation: the messages of one session between two times."""

    id_prefix = "epi"
    collection = "episodes"
    indexes = (
        *PAGED,
        Index("scope", "session", "sort_key"),
        Index("scope", "session", "ended_at"),
    )

    sort_key: NotExported[str]
    session: Label | None
    started_at: datetime
    ended_at: datetime
    message_count: Count
    quotes: NotExported[list[Quote]]
    """Its most salient sentences, best first."""
    redacted_below: Count = field(default=0, compare=False)
    """Earlier revisions may quote a message that has been erased."""

    @staticmethod
    def sort_key_for(values: Document) -> str:
        return f"{clock.sortable(values['started_at'])}{values['id']}"

    @property
    def title(self) -> str:
        if not self.quotes:
            return f"Conversation on {self.started_at.date()}"
        best = " ".join(next((quote["text"] for quote in self._live_quotes()), "").split())
        short = textwrap.shorten(best, TITLE_LENGTH, placeholder="…")
        # Text with no spaces has no word to cut at.
        return f"{best[: TITLE_LENGTH - 1]}…" if short == "…" != best else short

    @property
    def summary(self) -> str:
        if not self.quotes:
            return f"{self.message_count} message{'' if self.message_count == 1 else 's'}"
        return "\n".join(
            f"{quote['speaker']}: {quote['text']}" if quote["speaker"] else quote["text"]
            for quote in sorted(self._live_quotes(), key=lambda quote: quote["sort_key"])
        )

    def messages(self) -> Document:
        return {
            "scope": self.scope,
            "session": self.session,
            "kind": MemoryKind.MESSAGE,
            "placed_at": {"$gte": self.started_at, "$lte": self.ended_at},
            # "~" sorts after every arrival.
            "sort_key": {
                "$gte": clock.sortable(self.started_at),
                "$lt": f"{clock.sortable(self.ended_at)}~",
            },
        }

    def _live_quotes(self) -> list[Quote]:
        now = clock.now()
        return [q for q in self.quotes if q["expires_at"] is None or q["expires_at"] > now]

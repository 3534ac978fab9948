from asyncio import to_thread
from collections.abc import Mapping, Sequence
from datetime import datetime

from google.adk.events import Event
from google.adk.memory import BaseMemoryService
from google.adk.memory.base_memory_service import SearchMemoryResponse
from google.adk.memory.memory_entry import MemoryEntry
from google.adk.sessions import Session
from google.genai import types

from reverie._bulk import forget_keys, remember_all
from reverie.adk import _ledger
from reverie.adk._service import Service, to_time
from reverie.errors import BadInput
from reverie.inputs import MemoryInput, RecallMode, Scope
from reverie.models import Hit, Memory

MAX_QUERY_LENGTH = 20_000
MAX_TEXT_BYTES = 2**20


class ReverieMemoryService(Service, BaseMemoryService):
    """Keeps a user's memories in the scope `[*scope, app_name, user_id]`.

    `uri` and `agents_dir` are what `services.yaml` passes.
    """

    def __init__(
        self,
        url: str | None = None,
        *,
        key: str | None = None,
        scope: Scope = (),
        max_results: int = 10,
        min_relevance: float | None = None,
        mode: RecallMode = "BALANCED",
        uri: str | None = None,
        agents_dir: str | None = None,
    ) -> None:
        super().__init__(url, key, scope, uri)
        self._max_results = max_results
        self._min_relevance = min_relevance
        self._mode = mode

    async def add_session_to_memory(self, session: Session) -> None:
        await self.add_events_to_memory(
            app_name=session.app_name,
            user_id=session.user_id,
            events=session.events,
            session_id=session.id,
        )

    async def add_events_to_memory(
        self,
        *,
        app_name: str,
        user_id: str,
        events: Sequence[Event],
        session_id: str | None = None,
        custom_metadata: Mapping[str, object] | None = None,
    ) -> None:
        scope = self._scope(app_name, user_id)
        await to_thread(self._ingest, scope, session_id or None, list(events), custom_metadata)

    async def add_memory(
        self,
        *,
        app_name: str,
        user_id: str,
        memories: Sequence[MemoryEntry],
        custom_metadata: Mapping[str, object] | None = None,
    ) -> None:
        facts = [_fact(n, entry, custom_metadata or {}) for n, entry in enumerate(memories)]
        latest = {fact["key"] or n: fact for n, fact in enumerate(facts)}
        await to_thread(remember_all, self._client, self._scope(app_name, user_id), latest.values())

    async def search_memory(
        self, *, app_name: str, user_id: str, query: str
    ) -> SearchMemoryResponse:
        if not query.strip():
            return SearchMemoryResponse()
        hits = await to_thread(
            self._client.recall,
            query.strip()[:MAX_QUERY_LENGTH],
            scope=self._scope(app_name, user_id),
            reach="EXACT",
            mode=self._mode,
            first=self._max_results,
            min_relevance=self._min_relevance,
        )
        return SearchMemoryResponse(memories=[_entry(hit) for hit in hits])

    async def delete_memory(
        self, *, app_name: str, user_id: str, memory_id: str | None = None
    ) -> None:
        if memory_id:
            await to_thread(self._delete, self._scope(app_name, user_id), memory_id)

    def _ingest(
        self,
        scope: list[str],
        session_id: str | None,
        events: list[Event],
        metadata: Mapping[str, object] | None,
    ) -> None:
        """The ledger is written last. Cut short before that, a repeat meets the same keys."""
        client, ledgers = self._client, [*scope, _ledger.SEGMENT]
        log = client.session_log(session_id, scope=ledgers) if session_id else None
        ledger = _ledger.Ledger(session_id, log.state if log else {})
        ledger.take(events)
        forget_keys(client, scope, [_key(entry) for entry in ledger.rewound])
        messages: list[MemoryInput] = [
            {
                "text": text,
                "kind": "MESSAGE",
                "key": _key(entry),
                "session": session_id,
                "speaker": event.author or None,
                "role": event.content.role or None,
                "occurred_at": to_time(event.timestamp),
                "metadata": metadata,
            }
            for entry, event in ledger.live.items()
            if event.content and (text := _text(event.content))
        ]
        remember_all(client, scope, messages)
        if session_id and ledger.added:
            client.append_events(session_id, scope=ledgers, state={"set": ledger.added})

    def _delete(self, scope: list[str], memory_id: str) -> None:
        if not forget_keys(self._client, scope, [memory_id]):
            record = self._client.get(memory_id)
            if isinstance(record, Memory) and record.scope == scope:
                self._client.forget(record.id)


def _key(entry: str) -> str:
    return f"adk:{entry}"


def _text(content: types.Content) -> str:
    """Cut to what a memory holds, or one huge paste would keep its whole session out."""
    text = "\n".join(part.text for part in content.parts or () if part.text and not part.thought)
    return text.strip().encode(errors="replace")[:MAX_TEXT_BYTES].decode(errors="ignore")


def _fact(position: int, entry: MemoryEntry, metadata: Mapping[str, object]) -> MemoryInput:
    if not (text := _text(entry.content)):
        raise BadInput(f"memories[{position}].content: has no text")
    try:
        occurred_at = datetime.fromisoformat(entry.timestamp) if entry.timestamp else None
    except ValueError:
        raise BadInput(f"memories[{position}].timestamp: expected ISO 8601") from None
    return {
        "text": text,
        "kind": "FACT",
        "key": entry.id or None,
        "speaker": entry.author or None,
        "role": entry.content.role or None,
        "occurred_at": occurred_at,
        "metadata": {**metadata, **entry.custom_metadata},
    }


def _entry(hit: Hit) -> MemoryEntry:
    memory = hit.memory
    return MemoryEntry(
        id=memory.key or memory.id,
        content=types.Content(role=memory.role, parts=[types.Part(text=hit.excerpt)]),
        author=memory.speaker,
        timestamp=memory.occurred_at.isoformat(),
        custom_metadata=memory.metadata,
    )

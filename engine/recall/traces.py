"""Recalls that a caller asked to keep. A trace names memories and holds none of their text."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import datetime

from engine.core.rights import Rights
from engine.core.scope import Reach
from engine.recall.results import Recalled, RecallMode, RecallReport, RecallRequest
from engine.records import Document, Memory, new_id
from engine.records.document import known_fields
from engine.store.layout import TRACES
from engine.store.paging import ListQuery, Page, PageRequest
from engine.store.store import Store
from engine.store.transaction import Transaction

KEPT_PER_SCOPE = 1000


@dataclass(frozen=True, slots=True)
class TracedHit:
    """A hit as a trace keeps it, without the memory's text."""

    memory_id: str
    relevance: float
    signals: dict[str, float]


@dataclass(frozen=True, slots=True)
class Trace:
    """One stored recall: its query, report and hits."""

    id: str
    scope: str
    sort_key: str
    created_at: datetime
    query: str
    mode: RecallMode
    report: RecallReport
    hits: list[TracedHit]

    @staticmethod
    def from_document(document: Document) -> "Trace":
        values: Document = known_fields(Trace, document)
        values |= {
            "id": document["_id"],
            "mode": RecallMode(document["mode"]),
            "report": RecallReport(**known_fields(RecallReport, document["report"])),
            "hits": [TracedHit(**known_fields(TracedHit, hit)) for hit in document["hits"]],
        }
        return Trace(**values)


class Traces:
    """Stores and lists traces, keeping the latest of each scope."""

    def __init__(self, store: Store) -> None:
        self._store = store

    async def save(self, scope: str, request: RecallRequest, recalled: Recalled) -> str | None:
        """None if a hit of this scope was erased meanwhile, which would have erased the trace."""
        trace_id = new_id("trace")
        hits = [TracedHit(hit.memory.id, hit.relevance, hit.signals) for hit in recalled.hits]
        local = [hit.memory.id for hit in recalled.hits if hit.memory.scope == scope]

        async def insert(transaction: Transaction) -> str | None:
            left = await transaction.documents(
                Memory.collection, {"_id": {"$in": local}}, {"_id": 1}
            )
            if len(left) < len(local):
                return None
            document = {
                "_id": trace_id,
                "scope": scope,
                "sort_key": transaction.next_arrival(trace_id),
                "created_at": transaction.now,
                "query": request.query,
                "mode": request.mode,
                "report": asdict(recalled.report),
                "hits": [asdict(hit) for hit in hits],
            }
            await transaction.insert_documents(TRACES, [document])
            newest_first: list[Document] = [
                {"$sort": {"sort_key": -1}},
                {"$project": {"sort_key": 1}},
            ]
            for old in await transaction.aggregate(
                TRACES, {}, *newest_first, {"$skip": KEPT_PER_SCOPE}, {"$limit": 1}
            ):
                await transaction.delete(TRACES, {"sort_key": {"$lte": old["sort_key"]}})
            return trace_id

        return await self._store.write(scope, insert)

    async def page(
        self, rights: Rights, scope: Sequence[str], reach: Reach, request: PageRequest
    ) -> Page[Trace]:
        query = rights.readable(scope, reach).query()
        return await self._store.page_of(ListQuery(TRACES, query), request, Trace.from_document)


async def erase_traces(transaction: Transaction, erased: list[Memory]) -> None:
    """A query often repeats what it found, so a trace goes with any of its hits."""
    await transaction.delete(TRACES, {"hits.memory_id": {"$in": [memory.id for memory in erased]}})

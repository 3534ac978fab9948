from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import replace

from engine import clock
from engine import scope as scopes
from engine.erasure import Erasure
from engine.jobs import JobKind
from engine.limits import check_label
from engine.records import Document
from engine.rights import Rights
from engine.scope import Reach
from engine.store.layout import JOBS, SCOPES
from engine.store.store import Store
from engine.store.transaction import WITHOUT_FACETS
from engine.transfer import shapes
from engine.transfer.documents import to_values
from engine.transfer.kept_ids import note_transfer
from engine.transfer.lines import LineWriter
from engine.transfer.shapes import SHAPES
from engine.transfer.snapshot import Snapshot
from engine.transfer.speaker import SpeakersPart

_ORDERS = {
    shapes.SETTINGS: {"_id": 1},
    shapes.WORKING_MEMORY: {"_id": 1},
    shapes.MEMORY_REVISION: {"record_id": 1, "revision": 1},
    shapes.RELATION_REVISION: {"record_id": 1, "revision": 1},
    shapes.SESSION_EVENT: {"log_id": 1, "sort_key": 1},
}


class Exports:
    def __init__(self, store: Store, erasure: Erasure) -> None:
        self._store = store
        self._erasure = erasure

    async def export(
        self, rights: Rights, scope: Sequence[str], speaker: str | None
    ) -> AsyncGenerator[str]:
        """A scope and those below it as they were at one moment, a few lines at a time."""
        span = rights.readable(scope, Reach.WITH_DESCENDANTS)
        check_label("speaker", speaker)
        now = clock.now()
        # Leaving expired memories out would not leave out what was made from them.
        expired = {"expires_at": {"$gte": clock.EARLIEST, "$lte": now}}
        await self._erasure.erase_matching(span, expired)
        snapshot = Snapshot(self._store, await self._store.committed_time(), span.query())
        writer = LineWriter()
        yield writer.header(
            {"scope": list(scope), "speaker": speaker, "exportedAt": clock.format_time(now)}
        )
        async with aclosing(snapshot.pages(SCOPES, {}, {"$sort": {"scope": 1}})) as pages:
            async for guards in pages:
                await note_transfer(self._store)
                for guard in guards:
                    async with aclosing(_read_scope(snapshot, guard["scope"], speaker)) as found:
                        async for lines in found:
                            yield "".join(map(writer.line, lines))
        yield writer.trailer()


async def _read_scope(
    snapshot: Snapshot, scope: str, speaker: str | None
) -> AsyncGenerator[list[Document]]:
    snapshot, path = replace(snapshot, within={"scope": scope}), scopes.decode(scope)
    owed = {"kind": {"$in": [JobKind.LINK, JobKind.OBSERVE]}}
    unlinked = {each for job in await snapshot.all(JOBS, owed) for each in job["memory_ids"]}
    part = None if speaker is None else SpeakersPart(snapshot, speaker, unlinked)
    for shape in SHAPES.values():
        if (query := part.query(shape) if part else {}) is None:
            continue
        stages = {"$sort": _ORDERS.get(shape, {"sort_key": 1})}, {"$project": WITHOUT_FACETS}
        async with aclosing(snapshot.pages(shape.collection, query, *stages)) as pages:
            async for page in pages:
                documents = await part.cut(shape, page) if part else page
                for document in documents:
                    document["needs_linking"] = document["_id"] in unlinked or None
                yield [shape.write(path, to_values(shape, each)) for each in documents]

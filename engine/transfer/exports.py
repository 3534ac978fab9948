from collections.abc import AsyncGenerator, Sequence
from contextlib import AsyncExitStack, aclosing
from dataclasses import replace

from engine.core import clock
from engine.core import scope as scopes
from engine.core.limits import check_label
from engine.core.rights import Rights
from engine.core.scope import Reach
from engine.erasure import Erasure
from engine.jobs import JobKind
from engine.records import Document, Memory
from engine.store.layout import JOBS, SCOPES
from engine.store.store import Store
from engine.store.transaction import WITHOUT_FACETS
from engine.transfer import shapes
from engine.transfer.documents import to_values
from engine.transfer.kept_ids import note_transfer
from engine.transfer.lines import LineWriter
from engine.transfer.shapes import SHAPES
from engine.transfer.snapshot import ByScope, Snapshot
from engine.transfer.speaker import SpeakersPart, candidates

_ORDERS = {
    shapes.SETTINGS: [],
    shapes.WORKING_MEMORY: ["_id"],
    shapes.MEMORY_REVISION: ["record_id", "revision"],
    shapes.RELATION_REVISION: ["record_id", "revision"],
    shapes.SESSION_EVENT: ["log_id", "sort_key"],
}


class Exports:
    def __init__(self, store: Store, erasure: Erasure) -> None:
        self._store = store
        self._erasure = erasure

    async def export(
        self, rights: Rights, scope: Sequence[str], speaker: str | None
    ) -> AsyncGenerator[str]:
        """A scope and those below it as they were at one moment, a few lines at a time."""
        scope_set = rights.readable(scope, Reach.WITH_DESCENDANTS)
        check_label("speaker", speaker)
        now = clock.now()
        # Leaving expired memories out would not leave out what was made from them.
        expired = {"expires_at": {"$gte": clock.EARLIEST, "$lte": now}}
        await self._erasure.erase_matching(scope_set, expired)
        snapshot = Snapshot(self._store, await self._store.committed_time(), scope_set.query())
        writer = LineWriter()
        yield writer.header(
            {"scope": list(scope), "speaker": speaker, "exportedAt": clock.format_time(now)}
        )
        async with aclosing(_read(snapshot, speaker)) as found:
            async for lines in found:
                yield "".join(map(writer.line, lines))
        yield writer.trailer()


async def _read(snapshot: Snapshot, speaker: str | None) -> AsyncGenerator[list[Document]]:
    """One cursor for each collection, so the commands do not grow with the number of scopes."""
    async with AsyncExitStack() as cursors:

        def pages(collection: str, query: Document, *order: str) -> AsyncGenerator[list[Document]]:
            stages = {"$sort": dict.fromkeys(("scope", *order), 1)}, {"$project": WITHOUT_FACETS}
            opened = snapshot.pages(collection, query, *stages)
            cursors.push_async_callback(opened.aclose)
            return opened

        jobs = ByScope(pages(JOBS, {"kind": {"$in": [JobKind.LINK, JobKind.OBSERVE]}}))
        sources = {
            shape: ByScope(pages(shape.collection, query, *_ORDERS.get(shape, ["sort_key"])))
            for shape in SHAPES.values()
            if (query := {} if speaker is None else candidates(shape, speaker)) is not None
        }
        async for guards in pages(SCOPES, {}):
            await note_transfer(snapshot.store)
            for scope in (guard["scope"] for guard in guards):
                owed = [job async for page in jobs.of(scope) for job in page]
                unlinked = {each for job in owed for each in job["memory_ids"]}
                here, path = replace(snapshot, within={"scope": scope}), scopes.decode(scope)
                part = None if speaker is None else SpeakersPart(here, speaker, unlinked)
                for shape, source in sources.items():
                    async for page in source.of(scope):
                        documents = await part.cut(shape, page) if part else page
                        if shape is shapes.WORKING_MEMORY:
                            await _drop_outside_uses(snapshot, documents)
                        for document in documents:
                            document["needs_linking"] = document["_id"] in unlinked or None
                        yield [shape.write(path, to_values(shape, each)) for each in documents]


async def _drop_outside_uses(snapshot: Snapshot, sessions: list[Document]) -> None:
    """A session can use the memories of scopes above, which the caller may not be able to read."""
    used = {"_id": {"$in": [use["memory_id"] for each in sessions for use in each["uses"]]}}
    found = await snapshot.all(Memory.collection, used, {"$project": {"_id": 1}})
    inside = {memory["_id"] for memory in found}
    for session in sessions:
        session["uses"] = [use for use in session["uses"] if use["memory_id"] in inside]

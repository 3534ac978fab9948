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
from engine.transfer import line_types
from engine.transfer.documents import to_values
from engine.transfer.kept_ids import note_transfer
from engine.transfer.line_types import LINE_TYPES
from engine.transfer.lines import LineWriter
from engine.transfer.snapshot import ScopePages, SnapshotReader
from engine.transfer.speaker import SpeakerFilter, candidates


class Exports:
    """Streams a scope and those below it as an export file."""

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
        snapshot = SnapshotReader(
            self._store, await self._store.committed_time(), scope_set.query()
        )
        writer = LineWriter()
        yield writer.header(
            {"scope": list(scope), "speaker": speaker, "exportedAt": clock.format_time(now)}
        )
        async with aclosing(_read(snapshot, speaker)) as found:
            async for lines in found:
                yield "".join(map(writer.line, lines))
        yield writer.trailer()


async def _read(snapshot: SnapshotReader, speaker: str | None) -> AsyncGenerator[list[Document]]:
    """One cursor for each collection, so the commands do not grow with the number of scopes."""
    async with AsyncExitStack() as cursors:

        def pages(collection: str, query: Document, *order: str) -> AsyncGenerator[list[Document]]:
            stages = {"$sort": dict.fromkeys(("scope", *order), 1)}, {"$project": WITHOUT_FACETS}
            opened = snapshot.pages(collection, query, *stages)
            cursors.push_async_callback(opened.aclose)
            return opened

        jobs = ScopePages(pages(JOBS, {"kind": {"$in": [JobKind.LINK, JobKind.OBSERVE]}}))
        sources = {
            line_type: ScopePages(pages(line_type.collection, query, *line_type.sort_by))
            for line_type in LINE_TYPES.values()
            if (query := {} if speaker is None else candidates(line_type, speaker)) is not None
        }
        async for guards in pages(SCOPES, {}):
            await note_transfer(snapshot.store)
            for scope in (guard["scope"] for guard in guards):
                pending = [job async for page in jobs.of(scope) for job in page]
                unlinked = {each for job in pending for each in job["memory_ids"]}
                here, path = replace(snapshot, within={"scope": scope}), scopes.decode(scope)
                part = None if speaker is None else SpeakerFilter(here, speaker, unlinked)
                for line_type, source in sources.items():
                    async for page in source.of(scope):
                        documents = await part.filter(line_type, page) if part else page
                        if line_type is line_types.WORKING_MEMORY:
                            await _drop_outside_uses(snapshot, documents)
                        for document in documents:
                            document["needs_linking"] = document["_id"] in unlinked or None
                        yield [
                            line_type.write(path, to_values(line_type, each)) for each in documents
                        ]


async def _drop_outside_uses(snapshot: SnapshotReader, sessions: list[Document]) -> None:
    """A session can use the memories of scopes above, which the caller may not be able to read."""
    used = {"_id": {"$in": [use["memory_id"] for each in sessions for use in each["uses"]]}}
    found = await snapshot.all(Memory.collection, used, {"$project": {"_id": 1}})
    inside = {memory["_id"] for memory in found}
    for session in sessions:
        session["uses"] = [use for use in session["uses"] if use["memory_id"] in inside]

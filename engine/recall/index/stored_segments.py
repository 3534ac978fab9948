"""Segments in MongoDB, which spare a load from analyzing the same texts again.

They are only ever a copy. Erasing a memory deletes those that hold it, in the same transaction.
"""

import sys
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass

import numpy as np
import Stemmer

from engine.recall.index.columns import COMPUTED, Columns
from engine.recall.index.postings import Block
from engine.recall.index.segment import Segment
from engine.recall.stored_vectors import digest
from engine.records import Document, Memory, new_id
from engine.store.layout import SEGMENTS
from engine.store.store import Store
from engine.store.transaction import Transaction
from engine.tenancy.settings import ScopeSettings

ANALYSIS_VERSION = 1
"""Raise it whenever a memory would give other columns or postings than before."""

MAX_BYTES = 12 * 2**20
_STORED = [name for name in vars(Columns(0)) if name not in (*COMPUTED, "id")]


@dataclass(frozen=True)
class StoredSegments:
    """Those of one scope."""

    store: Store
    scope: str
    settings: ScopeSettings

    @property
    def _analysis(self) -> int:
        code = ANALYSIS_VERSION, Stemmer.version(), sys.byteorder
        return digest(repr((code, self.settings.analysis, self.settings.time_zone)))

    async def read(self) -> AsyncIterator[tuple[str, Segment | None]]:
        """Each with its id, the earliest first. None for one that was analyzed in another way."""
        cursor = self.store[SEGMENTS].find(
            {"scope": self.scope}, sort=[("sort_key", 1)], batch_size=4
        )
        async for document in cursor:
            usable = document["analysis"] == self._analysis
            yield document["_id"], from_document(document) if usable else None

    async def save(self, segment: Segment) -> None:
        """Does nothing if any of its memories has been erased or revised since it was read."""
        revisions = segment.revisions
        document = to_document(segment)
        if segment.postings.bytes + sum(map(len, document["columns"].values())) > MAX_BYTES:
            return
        document |= {"_id": new_id("seg"), "scope": self.scope, "analysis": self._analysis}

        async def insert(transaction: Transaction) -> None:
            these = {"_id": {"$in": list(revisions)}}
            current = await transaction.documents(Memory.collection, these, {"revision": 1})
            if {memory["_id"]: memory["revision"] for memory in current} == revisions:
                await transaction.insert_documents(SEGMENTS, [document])

        await self.store.write(self.scope, insert)

    async def delete(self, ids: Sequence[str]) -> None:
        these = {"_id": {"$in": list(ids)}}

        async def delete(transaction: Transaction) -> None:
            # Any write would bring back the guard of a scope that has been forgotten since.
            if await transaction.ids(SEGMENTS, these, limit=1):
                await transaction.delete(SEGMENTS, these)

        await self.store.write(self.scope, delete)


def to_document(segment: Segment) -> Document:
    columns, postings = segment.columns, segment.postings
    return {
        "sort_key": columns.sort_key[:1].tobytes().hex(),
        "memory_ids": list(segment.revisions),
        "size": segment.size,
        "columns": {name: getattr(columns, name).tobytes() for name in _STORED},
        "keys": postings.keys.tobytes(),
        # Nearly all are 1, so these compress far better than the starts that they add up to.
        "counts": np.diff(postings.starts).tobytes(),
        "rows": postings.rows.tobytes(),
    }


def from_document(document: Document) -> Segment:
    columns = Columns(document["size"])
    for name in _STORED:
        column = getattr(columns, name)
        column[:] = np.frombuffer(document["columns"][name], column.dtype).reshape(column.shape)
    ids = np.array([each.encode() for each in document["memory_ids"]])
    columns.id[:] = ids.take((columns.passage == 0).cumsum() - 1)
    counts = np.frombuffer(document["counts"], np.uint32)
    postings = Block(
        document["size"],
        np.frombuffer(document["keys"], np.uint32),
        np.cumulative_sum(counts, dtype=np.uint32, include_initial=True),
        np.frombuffer(document["rows"], Block.row_type(document["size"])),
    )
    return Segment(columns, postings)

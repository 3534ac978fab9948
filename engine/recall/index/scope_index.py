"""One scope's search index, and how memories are added to it and removed."""

from collections.abc import Collection, Sequence
from itertools import compress

import numkong
import numpy as np

from engine.language.terms import shared_analyzer
from engine.models.embedder import Floats
from engine.recall import stored_vectors
from engine.recall.index import posting_keys
from engine.recall.index.columns import NEVER, NONE, ROW_BYTES, Columns
from engine.recall.index.lock import IndexLock
from engine.recall.index.postings import Postings, Rows, ranges_of
from engine.recall.index.segment import Segment
from engine.recall.index.threads import Threads
from engine.records import Document
from engine.tenancy.settings import ScopeSettings

_EMPTY_BYTES = 6000


class ScopeIndex:
    """A scope's postings, vectors and columns. Removed rows are marked, and compacted later."""

    def __init__(self, dimensions: int, settings: ScopeSettings | None = None) -> None:
        self.settings = settings or ScopeSettings()
        self.analyzer = shared_analyzer(*self.settings.analysis)
        self.zone = self.settings.zone
        self.size = 0
        self.columns = Columns()
        self.postings = Postings()
        self.threads = Threads()
        self.vectors = np.zeros((1, dimensions), np.int8)
        self.lock = IndexLock()
        """Held to change it, and to read it on another thread than the event loop's."""
        self._dead = 0

    @property
    def dimensions(self) -> int:
        return int(self.vectors.shape[1])

    @property
    def bytes(self) -> int:
        rows = self.columns.capacity * (ROW_BYTES + self.dimensions)
        return rows + self.postings.bytes + self.threads.bytes + _EMPTY_BYTES

    def __bool__(self) -> bool:
        return self.size > self._dead

    def is_built_with(self, settings: ScopeSettings) -> bool:
        ours = self.settings
        return (ours.analysis, ours.time_zone) == (settings.analysis, settings.time_zone)

    def rows_of(self, ids: Collection[str]) -> Rows:
        rows = self.postings.find_any([posting_keys.label("_id", each) for each in ids])
        rows = rows[self.columns.alive.take(rows)]
        # Two ids can share a key.
        wanted = set(map(str.encode, ids))
        is_wanted = map(wanted.__contains__, self.columns.id.take(rows).tolist())
        return rows[np.fromiter(is_wanted, np.bool_, len(rows))]

    def revision_of(self, memory_id: str) -> int:
        rows = self.rows_of([memory_id])
        return int(self.columns.revision[rows[0]]) if len(rows) else 0

    def has_room(self, rows: int) -> bool:
        return self.size + rows < self.columns.capacity

    def make_room(self, rows: int) -> None:
        """Changes no result, so it may run on another thread than the readers."""
        if not self.has_room(rows):
            capacity = (self.size + rows) * 17 // 16 + 4
            columns, vectors = Columns(capacity), np.zeros((capacity, self.dimensions), np.int8)
            columns.write(0, self.columns)
            vectors[: self.size] = self.vectors[: self.size]
            self.columns, self.vectors = columns, vectors

    def append(self, segment: Segment) -> range:
        """Add memories that it does not hold. They are in no thread until they are linked."""
        self.make_room(segment.size)
        rows = range(self.size, self.size + segment.size)
        self.columns.write(self.size, segment.columns)
        self.columns.alive[rows.start : rows.stop] = True
        self.postings.append(segment.postings)
        self.size = rows.stop
        return rows

    def link_all(self) -> None:
        self.threads = Threads.link_all(self.columns)

    def put(self, memory: Segment) -> None:
        """Add one memory or replace it. It keeps its vectors if its text is the same."""
        old = self.rows_of(memory.revisions)
        rows, columns = self.append(memory), self.columns
        if len(old) == len(rows) and columns.digest[old[0]] == columns.digest[rows[0]]:
            self.vectors[rows], columns.scale[rows] = self.vectors[old], columns.scale[old]
        self._remove(old)
        for row in rows:
            self.threads.link(columns, row)

    def remove(self, memory_id: str) -> None:
        self._remove(self.rows_of([memory_id]))

    def set_vectors(self, documents: Sequence[Document]) -> None:
        """Those that were made from another text than the index has are left out."""
        by_id, columns = {document["_id"]: document for document in documents}, self.columns
        rows = self.rows_of(by_id)
        firsts = np.flatnonzero(columns.passage.take(rows) == 0)
        begins, counts = rows.take(firsts), np.diff(firsts, append=len(rows))
        found = [by_id[each.decode()] for each in columns.id.take(begins).tolist()]
        fits = columns.digest.take(begins) == [each["digest"] for each in found]
        fits &= counts * self.dimensions == [len(each["passages"]) for each in found]
        if fits.any():
            vectors = stored_vectors.passage_vectors(compress(found, fits), self.dimensions)
            rows, wide = ranges_of(begins[fits], counts[fits]), vectors.astype(np.float32)
            self.vectors[rows], columns.scale[rows] = vectors, np.vecdot(wide, wide) ** -0.5

    def cosines(self, queries: Sequence[Floats], first_row: int, out: Floats) -> None:
        """`out` has a row for each query, and a column for each passage from `first_row` on."""
        rows = slice(first_row, first_row + out.shape[1])
        for query, cosines in zip(queries, out, strict=True):
            factor = 127 / np.abs(query).max()
            rounded = np.rint(query * factor).astype(np.int8)
            numkong.cdist(rounded[None], self.vectors[rows], "dot", out=cosines[None])
            cosines *= self.columns.scale[rows] / factor

    def has_standalone(self) -> bool:
        """Whether it holds anything but messages."""
        return bool((self.columns.alive & (self.columns.thread == NONE)).any())

    def temporary_rows(self) -> Rows:
        return np.flatnonzero(self.columns.is_temporary & self.columns.alive)

    def next_boundary(self, now: int) -> int:
        """When a memory next becomes valid, stops being valid or expires."""
        columns, rows = self.columns, self.temporary_rows()
        times = (columns.valid_from, columns.valid_to, columns.expires)
        moments = np.concatenate([column.take(rows) for column in times])
        return int(moments.min(where=moments > now, initial=NEVER))

    @property
    def needs_compacting(self) -> bool:
        return self._dead > self.size // 3

    def compacted(self) -> "ScopeIndex":
        """A copy without the removed rows."""
        index, keep = ScopeIndex(self.dimensions, self.settings), self.columns.alive.copy()
        index.size = int(keep.sum())
        for block in self.postings.blocks:
            index.postings.append(block.select(keep[block.first_row :][: block.size]))
        index.postings.merge()
        keep[-1] = True
        index.columns = self.columns.map(lambda column: column[keep])
        index.vectors = self.vectors[keep]
        index.link_all()
        return index

    def _remove(self, rows: Rows) -> None:
        for row in rows.tolist():
            self.threads.unlink(self.columns, row)
        self.columns.alive[rows] = self.columns.scale[rows] = self.vectors[rows] = 0
        self._dead += len(rows)

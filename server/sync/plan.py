"""Works out which memories to write and which to erase, so that a passage keeps its memory."""

from collections import Counter, defaultdict, deque
from datetime import timedelta

from engine import clock
from engine.records.metadata import same_json
from server.remote.client import Json
from server.sync.document import Document
from server.sync.listing import Listing
from server.sync.location import FILE_FIELD
from server.sync.passages import Passage
from server.sync.stored import Files, Stored, checksum, digest, new_key


def origin(listing: Listing) -> str:
    """Tells two folders of one name apart, without storing where either is."""
    return digest(str(listing.root))


def is_current(listing: Listing, path: str, passages: list[Stored]) -> bool:
    if (file := listing.files.get(path)) is None or file.stamp is None:
        return False
    return any(
        each.state("stamp") == file.stamp
        and each.state("origin") == origin(listing)
        and each.state("checksum") == checksum(passages)
        for each in passages
    )


class Plan:
    def __init__(
        self,
        name: str,
        listing: Listing,
        stored: Files,
        documents: dict[str, Document],
        gone: list[str],
    ) -> None:
        self.writes: list[Json] = []
        self.files: Files = {}
        """What the scope will hold of each document."""
        self._name = name
        self._listing = listing
        self._before = {each.key: each for passages in stored.values() for each in passages}
        self._repeats: Counter[str] = Counter()
        self._spare: defaultdict[str, deque[str]] = defaultdict(deque)
        # A file has the first claim to its own memories; the rest may have moved to another.
        kept = {path: self._keep(stored.get(path, []), d.passages) for path, d in documents.items()}
        for path in gone:
            self._keep(stored[path], [])
        for path, document in documents.items():
            pairs = zip(kept[path], document.passages, strict=True)
            self._add(path, document, [key or self._key_for(each.text) for key, each in pairs])

    def left_over(self) -> list[Stored]:
        return [self._before[key] for keys in self._spare.values() for key in keys]

    def _keep(self, stored: list[Stored], passages: list[Passage]) -> list[str | None]:
        own: defaultdict[str, deque[str]] = defaultdict(deque)
        for each in sorted(stored, key=lambda each: (each.place["lines"], each.key)):
            own[each.text_digest].append(each.key)
        kept = [keys.popleft() if (keys := own[digest(each.text)]) else None for each in passages]
        for text_digest, keys in own.items():
            self._spare[text_digest] += keys
        return kept

    def _key_for(self, text: str) -> str:
        if spare := self._spare[digest(text)]:
            return spare.popleft()
        while True:
            self._repeats[text] += 1
            if (key := new_key(text, self._name, self._repeats[text])) not in self._before:
                return key

    def _add(self, path: str, document: Document, keys: list[str]) -> None:
        front, file = document.front, self._listing.files[path]
        self.files[path] = wanted = [
            Stored(key, front.tags, front.fields | {FILE_FIELD: self._place(path, passage)})
            for key, passage in zip(keys, document.passages, strict=True)
        ]
        if wanted:
            wanted[0].place["state"] = {
                "stamp": file.stamp,
                "checksum": checksum(wanted),
                "origin": origin(self._listing),
                "mount": file.mount,
            }
        seconds = min(max(file.modified, 0), clock.now().timestamp())
        modified = clock.EPOCH + timedelta(seconds=seconds)
        for each, passage in zip(wanted, document.passages, strict=True):
            before = self._before.get(each.key)
            if before is None or not same_json(vars(before), vars(each)):
                time = front.date or (None if before else modified)
                self.writes.append(
                    vars(each)
                    | {"kind": "DOCUMENT", "text": passage.text}
                    | {"occurredAt": time and clock.format_time(time)}
                )

    def _place(self, path: str, passage: Passage) -> Json:
        return {
            "folder": self._name,
            "path": path,
            "lines": [passage.first_line, passage.last_line],
            "headings": list(passage.headings),
        }

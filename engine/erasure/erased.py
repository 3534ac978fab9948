"""What one call erased."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from engine.store.transaction import Transaction

MAX_IDS = 10_000


@dataclass
class Erased:
    """The count of the records that a call named, and the ids of all that went."""

    count: int = 0
    ids: list[str] = field(default_factory=list)
    truncated: bool = False
    """Whether records went that `ids` lacks."""

    @staticmethod
    def by(transactions: Iterable[Transaction], count: int) -> "Erased":
        written = (document for each in transactions for _, document in each.written)
        tombstones = (document for document in written if "erased" in document)
        ids = [each for t in tombstones for each in (t["_id"], *t.get("merged_ids", ()))]
        return Erased(count, ids)

    def add(self, other: "Erased") -> None:
        """Add a transaction's part only once it has committed, since it may run again."""
        self.count += other.count
        self.ids += other.ids
        self.truncated |= other.truncated or len(self.ids) > MAX_IDS
        del self.ids[MAX_IDS:]

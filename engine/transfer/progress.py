"""How far the restore of a section has come. It is kept on the scope's guard, and goes with it."""

from dataclasses import asdict, dataclass
from datetime import datetime

from engine.store.layout import SCOPES
from engine.store.transaction import Transaction


@dataclass(frozen=True)
class Progress:
    secret: bytes | None
    """What the new ids follow from; None where the file's own are kept."""
    began_at: datetime
    done: int = 0

    @staticmethod
    async def read(digest: str, transaction: Transaction) -> "Progress | None":
        [guard] = await transaction.documents(SCOPES, {}, {f"restores.{digest}": 1})
        found = guard.get("restores", {}).get(digest)
        return None if found is None else Progress(**found)

    async def save(self, digest: str, transaction: Transaction) -> None:
        await transaction.update(SCOPES, {}, {"$set": {f"restores.{digest}": asdict(self)}})

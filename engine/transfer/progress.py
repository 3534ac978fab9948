from dataclasses import asdict, dataclass
from datetime import datetime

from engine.records.document import known_fields
from engine.store.layout import SCOPES
from engine.store.transaction import Transaction


@dataclass(frozen=True)
class RestoreProgress:
    """Lets a restore resume. It is stored in the scope's guard document, and erased with it."""

    secret: bytes | None
    """The key from which new ids are derived; None where the file's own are kept."""
    began_at: datetime
    done: int = 0

    @staticmethod
    async def read(digest: str, transaction: Transaction) -> "RestoreProgress | None":
        [guard] = await transaction.documents(SCOPES, {}, {f"restores.{digest}": 1})
        found = guard.get("restores", {}).get(digest)
        return None if found is None else RestoreProgress(**known_fields(RestoreProgress, found))

    async def save(self, digest: str, transaction: Transaction) -> None:
        await transaction.update(SCOPES, {}, {"$set": {f"restores.{digest}": asdict(self)}})

from typing import Protocol

from engine.records import Document


class DocumentCursor(Protocol):
    def __aiter__(self) -> "DocumentCursor": ...
    async def __anext__(self) -> Document: ...
    async def close(self) -> None: ...


class Source(Protocol):
    """Records as one caller sees them in one scope."""

    @property
    def name(self) -> str: ...

    @property
    def known_fields(self) -> list[str]:
        """Those that can be named without reading a record."""

    async def clause(self, name: str, field: str, value: object) -> Document:
        """A filter for one condition; `name` is the argument's."""

    def find(self, clauses: list[Document], limit: int, milliseconds: int) -> DocumentCursor:
        """The latest first."""

    def record(self, document: Document) -> Document:
        """A found document as JSON."""

    async def count(self, milliseconds: int) -> int: ...

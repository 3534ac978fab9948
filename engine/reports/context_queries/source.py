"""The interface that memories and external collections share."""

from typing import Protocol

from engine.records import Document


class DocumentCursor(Protocol):
    """The part of a cursor that Motor and PyMongo's async client have in common."""

    def __aiter__(self) -> "DocumentCursor": ...
    async def __anext__(self) -> Document: ...
    async def close(self) -> None: ...


class Source(Protocol):
    """Records that context queries can read, as one caller sees them in one scope."""

    @property
    def name(self) -> str: ...

    @property
    def known_fields(self) -> list[str]:
        """The field names that are known without reading a record."""

    async def clause(self, name: str, field: str, value: object) -> Document:
        """A MongoDB filter for one condition. `name` identifies the argument in errors."""

    def find(self, clauses: list[Document], limit: int, milliseconds: int) -> DocumentCursor:
        """The latest first."""

    def record(self, document: Document) -> Document:
        """A found document as JSON."""

    async def count(self, milliseconds: int) -> int: ...

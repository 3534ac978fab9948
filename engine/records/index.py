from typing import Any


class Index:
    """An ascending index on some stored fields, which may leave documents out."""

    def __init__(
        self,
        *fields: str,
        unique: bool = False,
        having: str | None = None,
        where: dict[str, Any] | None = None,
    ) -> None:
        """`having` keeps the documents with a string in that field; `where`, those that match.

        A unique index on records needs one of them, because tombstones lack its fields.
        """
        self.fields = fields
        self.unique = unique
        self.where = {having: {"$gte": ""}} if having else where


PAGED = (Index("scope", "sort_key"), Index("sort_key", "scope"))
"""For a page of one scope, and for a page across many."""

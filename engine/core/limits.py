"""Bounds on a caller's input, checked before the work starts."""

from collections.abc import Sized
from dataclasses import dataclass

from engine.core.errors import BadInput, LimitExceeded
from engine.core.settings import check_all_positive, setting

MAX_LABEL_LENGTH = 512
MAX_LIST_LENGTH = 100
# How many entities and relations are taken from one text.
MAX_MENTIONS = 50
MAX_QUOTE_LENGTH = 240
MAX_TERMS = 12
MAX_STATEMENTS = 20


@dataclass(frozen=True)
class Limits:
    """The configurable bounds on a call's input and duration."""

    max_body_bytes: int = setting(16 * 2**20, "Size of a request body or WebSocket message.")
    max_text_bytes: int = setting(2**20, "Size of one memory's text, in UTF-8.")
    max_metadata_bytes: int = setting(64 * 2**10, "Size of one record's metadata, as JSON.")
    max_metadata_depth: int = setting(16, "Nesting of metadata.")
    max_metadata_values: int = setting(100_000, "Values in all the metadata of one call.")
    max_event_bytes: int = setting(8 * 2**20, "Size of one event in a session's log, as JSON.")
    max_state_bytes: int = setting(2**20, "Size of a session's or a scope's state, as JSON.")
    max_batch: int = setting(500, "Memories or ids in one call.")
    max_page: int = setting(100, "Records in one page.")
    max_graph: int = setting(1000, "Records in one `graph` or `provenance`.")
    max_operation_seconds: int = setting(60, "How long a query or mutation is waited for.")

    def __post_init__(self) -> None:
        check_all_positive(self)
        if self.max_text_bytes > 8 * 2**20 or self.max_metadata_bytes > 256 * 2**10:
            raise ValueError(
                "a memory must fit a MongoDB document: 8 MB of text, 256 KB of metadata"
            )
        if max(self.max_event_bytes, self.max_state_bytes) > 15 * 2**20:
            raise ValueError("an event or a state must fit a MongoDB document: 15 MB")

    def check_page(self, first: int) -> None:
        check_range("first", first, 0, self.max_page)

    def check_batch(self, name: str, items: Sized) -> None:
        check_length(name, items, self.max_batch)

    def check_text(self, name: str, text: str) -> None:
        if not text or text.isspace():
            raise BadInput(f"{name}: cannot be blank")
        if (size := len(text.encode())) > self.max_text_bytes:
            raise LimitExceeded(f"{name}: at most {self.max_text_bytes} bytes, got {size}")


def check_range(name: str, value: int, least: int, most: int) -> None:
    if value < least:
        raise BadInput(f"{name}: must be at least {least}, got {value}")
    if value > most:
        raise LimitExceeded(f"{name}: at most {most}, got {value}")


def check_length(name: str, items: Sized, most: int = MAX_LIST_LENGTH) -> None:
    if len(items) > most:
        raise LimitExceeded(f"{name}: at most {most} items, got {len(items)}")


def check_label(name: str, label: str | None) -> None:
    """A key, tag, name or other short string that records are looked up by."""
    if label is None:
        return
    if not label or label.isspace():
        raise BadInput(f"{name}: cannot be blank")
    if len(label) > MAX_LABEL_LENGTH:
        raise LimitExceeded(f"{name}: at most {MAX_LABEL_LENGTH} characters, got {len(label)}")


def check_labels(name: str, labels: list[str]) -> None:
    check_length(name, labels)
    for position, label in enumerate(labels):
        check_label(f"{name}[{position}]", label)


def check_fraction(name: str, value: float | None) -> None:
    if value is not None and not 0 <= value <= 1:
        raise BadInput(f"{name}: must be from 0 to 1, got {value}")

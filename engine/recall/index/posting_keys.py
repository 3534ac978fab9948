"""The 32-bit keys of the inverted index. They are stored, so they are the same in every process.

The top two bits keep the kinds apart: among millions of phrases, one would look like a speaker.
"""

from zlib import crc32

_PHRASE, _LABEL, _UNIQUE_LABEL = 1 << 30, 2 << 30, 3 << 30
_UNIQUE_FIELDS = ("_id", "key")


def term(stem: str) -> int:
    return crc32(stem.encode()) >> 2


def phrase(first: str, second: str) -> int:
    return _PHRASE | crc32(f"{first} {second}".encode()) >> 2


def label(field: str, value: str) -> int:
    kind = _UNIQUE_LABEL if field in _UNIQUE_FIELDS else _LABEL
    return kind | crc32(f"{field}={value}".encode()) >> 2


def title(stem: str) -> int:
    """Of a word in what a document is called."""
    return label("title", stem)


def root(stem: str) -> int | None:
    """Shared by words that the stemmer keeps apart, such as "photo" and "photograph"."""
    return label("root", stem[:5]) if len(stem) >= 5 else None

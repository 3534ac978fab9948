"""An export's header, its trailer with counts, and the running checksum on every line."""

import json
import re
import zlib
from codecs import BOM_UTF8
from collections import Counter

from engine.core.errors import BadInput
from engine.records import Document

VERSION = 2
"""Any new type or field raises it, and files of every earlier version must still be read."""
HEADER, TRAILER = "reverie-export", "end"
MEDIA_TYPE = "application/x-ndjson"

_CHECK = re.compile(rb',"check":"([0-9a-f]{8})"\}')
_CHECK_LENGTH = len(',"check":"00000000"}')
# DOS tools end a file with Ctrl-Z.
_PADDING = b" \t\r\n\x1a"


class LineWriter:
    """Writes an export's lines in ASCII, which is safe in a terminal and survives re-encoding."""

    def __init__(self) -> None:
        self._check = 0
        self._counts: Counter[str] = Counter()

    def header(self, fields: Document) -> str:
        return self._with_checksum({"type": HEADER, "version": VERSION} | fields)

    def line(self, fields: Document) -> str:
        self._counts[fields["type"]] += 1
        return self._with_checksum(fields)

    def trailer(self) -> str:
        return self._with_checksum({"type": TRAILER, "counts": self._counts})

    def _with_checksum(self, fields: Document) -> str:
        body = json.dumps(fields, separators=(",", ":"))[:-1]
        self._check = zlib.crc32(body.encode(), self._check)
        return f'{body},"check":"{self._check:08x}"}}\n'


class LineReader:
    """Parses an export's lines in order, and checks its header, checksums and trailer."""

    def __init__(self) -> None:
        self.header: Document | None = None
        self.counts: Counter[str] = Counter()
        self._check = 0
        self._has_ended = False

    def read(self, raw: bytes) -> Document | None:
        """The fields of a line, unless it is blank, the header or the trailer.

        The caller adds the line's number to an error.
        """
        if not trimmed(raw):
            return None
        if self._has_ended:
            raise BadInput("there is more after the export's last line")
        try:
            fields = parse(raw)
        except BadInput:
            if not raw.endswith(b"\n"):
                raise BadInput("the file is cut short in this line") from None
            raise
        if self.header is None:
            _check_header(fields)
        self._verify(raw)
        if self.header is None:
            self.header = fields
        elif fields["type"] != TRAILER:
            self.counts[fields["type"]] += 1
            return fields
        elif fields.get("counts") != self.counts:
            raise BadInput(f"counts: the file holds {json.dumps(self.counts)}")
        else:
            self._has_ended = True
        return None

    def finish(self) -> None:
        if not self._has_ended:
            raise BadInput(f'the file is cut short: its last line is not of the type "{TRAILER}"')

    def _verify(self, raw: bytes) -> None:
        self._check = zlib.crc32(body_of(raw), self._check)
        stated = _CHECK.fullmatch(trimmed(raw)[-_CHECK_LENGTH:])
        if stated is None or int(stated[1], 16) != self._check:
            raise BadInput(
                "the checksum does not match: this line was edited or reformatted, "
                "or one before it was removed"
            )


def trimmed(raw: bytes) -> bytes:
    return raw.removeprefix(BOM_UTF8).strip(_PADDING)


def body_of(raw: bytes) -> bytes:
    """What the checksum covers."""
    return trimmed(raw)[:-_CHECK_LENGTH]


def parse(raw: bytes) -> Document:
    try:
        fields = json.loads(trimmed(raw).decode())
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict) or not isinstance(fields.get("type"), str):
        raise BadInput(
            "expected one JSON object with a type, in UTF-8; was the file edited or reformatted?"
        )
    fields.pop("check", None)
    return fields


def _check_header(fields: Document) -> None:
    if fields["type"] != HEADER:
        raise BadInput(f'the file\'s start is missing: an export begins with the type "{HEADER}"')
    version = fields.get("version")
    if type(version) is not int or version < 1:
        raise BadInput(f"version: expected a whole number, got {version!r:.40}")
    if version > VERSION:
        raise BadInput(
            f"the export has version {version}, and this Reverie reads up to {VERSION}; upgrade it"
        )

"""The one place where a user's file is turned from bytes into text."""

import codecs
import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Literal

from engine.core.errors import BadInput

# Windows tools write \r\r\n when they convert text that already had \r\n.
_LINE_END = re.compile("\r\r?\n|\r")


def decode(content: bytes, errors: Literal["strict", "replace"] = "strict") -> str:
    """`decode_chunks` for a whole file."""
    return "".join(decode_chunks([content], errors))


def decode_chunks(
    chunks: Iterable[bytes], errors: Literal["strict", "replace"] = "strict"
) -> Iterator[str]:
    """Decode UTF-8, UTF-16 or UTF-32, and end each line with a line feed.

    The first chunk must hold the first four bytes. Without a byte-order mark, UTF-16 and UTF-32
    are recognised only if the first character is in Latin-1. Raises BadInput naming the line.
    """
    rest = iter(chunks)
    first = next(rest, b"")
    line, pending = 1, ""
    try:
        for decoded in codecs.iterdecode(chain([first], rest), json.detect_encoding(first), errors):
            # A line end may continue in the next chunk.
            decoded = pending + decoded
            pending = "\r\r" if decoded.endswith("\r\r") else "\r" * decoded.endswith("\r")
            text = _LINE_END.sub("\n", decoded.removesuffix(pending))
            line += text.count("\n")
            yield text
    except UnicodeDecodeError as error:
        before = pending + error.object[: error.start].decode(error.encoding, "replace")
        line += _LINE_END.sub("\n", before).count("\n")
        raise BadInput(
            f"line {line}: not valid {error.encoding.upper()}; save the file as UTF-8"
        ) from None
    yield "\n" * len(pending)

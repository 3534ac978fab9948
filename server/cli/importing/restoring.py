"""Sends an export to the server, which checks all of it and then restores it."""

import codecs
import io
import json
import re
from collections.abc import Iterator
from itertools import chain

from engine.transfer.lines import HEADER
from server.cli.api import Api, ApiError, Json
from server.cli.progress import progress_bar
from server.cli.terminal import Failure, counted, note, plain, scope_name, show

# Also one that was reformatted or has lost its start, so that it is refused for that.
_EXPORT = re.compile(
    rf'[\s\[\ufeff]*\{{\s*(?:"type"\s*:\s*"(?:{HEADER}"|\w+","scope":\[)|"check"\s*:)'
)
_AGAIN = "Import the file again to add the rest."
_OUTCOMES = {
    "new": "new",
    "alreadyStored": "already stored",
    "skipped": "skipped as expired or erased",
    "settingsLeftOut": "left out",
}


def is_export(start: bytes) -> bool:
    return _EXPORT.match(start.decode(json.detect_encoding(start), "replace")) is not None


def restore(api: Api, start: bytes, rest: Iterator[bytes], name: str, scope: list[str]) -> None:
    reports = map(json.loads, api.lines("import", {"scope": scope}, _as_utf_8(start, rest)))
    report: Json = {}
    try:
        with progress_bar("Importing") as progress:
            for report in reports:
                progress(sum(report[outcome] for outcome in _OUTCOMES), report["total"])
    except ApiError as error:
        place = f"{name}: " if error.message.startswith("line ") else ""
        outcome = _AGAIN if report else "Nothing was written."
        raise Failure(f"{place}{error.message} {outcome}") from None
    except KeyboardInterrupt:
        note(f"Interrupted. {_AGAIN}")
        raise
    if not report.get("finished"):
        raise Failure(f"The server stopped the import, or the key has ended. {_AGAIN}")
    _summarise(report, name)


def _summarise(report: Json, name: str) -> None:
    counts = [f"{report[k]:,} {words}" for k, words in _OUTCOMES.items() if report[k] or k == "new"]
    records, scope = counted(report["total"], "record"), scope_name(report["scope"])
    show(plain(f"Read {records} from {name} for {scope}: {', '.join(counts)}."))
    if report["newIds"] and report["new"]:
        note("The records have new ids.")
    if report["settingsLeftOut"]:
        note(
            f"Left out the settings of {counted(report['settingsLeftOut'], 'scope')}: "
            "they need an ADMIN key, and never replace a scope's own."
        )


def _as_utf_8(start: bytes, rest: Iterator[bytes]) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder(json.detect_encoding(start))("replace")
    lines = io.IncrementalNewlineDecoder(decoder, translate=True)
    for chunk in chain([start], rest):
        yield lines.decode(chunk).encode()
    yield lines.decode(b"", final=True).encode()

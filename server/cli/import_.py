import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path

import click

from engine.core.errors import BadInput
from server.cli.options import api_options, scope_option
from server.cli.progress import progress_bar
from server.cli.terminal import note, show
from server.core.errors import CommandError
from server.core.text import counted, plain, scope_name
from server.importers.graph import GraphUploader
from server.importers.restore import OUTCOMES, RETRY_ADVICE, is_export, restore
from server.importers.rows import ParsedImport, read_rows
from server.importers.upload import RowOutcome, RowUploader
from server.remote.client import ApiClient, ApiError, Json

CHUNK_BYTES = 2**16


@click.command("import")
@click.argument("file")
@scope_option
@api_options
def import_command(api: ApiClient, file: str, scope: list[str]) -> None:
    """Store the memories or chat messages in FILE, or restore an export.

    FILE is JSON Lines or a JSON array; - is standard input. Each row is a memory, such as
    {"text": "Likes tea"}, or a message, such as {"role": "user", "content": "Hello"}. It may also
    be mem0's get_all result, or the file of the MCP reference memory server. With no --scope,
    a file from `reverie export` goes to the scope that it came from.

    Every row is checked before any is written, and a second run adds nothing.
    """
    name = "standard input" if file == "-" else file
    with closing(_chunks(file, name)) as chunks:
        start = next(chunks, b"")
        if is_export(start):
            _import_export(api, start, chunks, name, scope)
        else:
            _import_rows(api, b"".join([start, *chunks]), name, scope)


def _import_export(
    api: ApiClient, start: bytes, rest: Iterator[bytes], name: str, scope: list[str]
) -> None:
    try:
        with progress_bar("Importing") as progress:
            report = restore(api, start, rest, name, scope, progress)
    except KeyboardInterrupt:
        note(f"Interrupted. {RETRY_ADVICE}")
        raise
    _show_restored(report, name)


def _show_restored(report: Json, name: str) -> None:
    counts = [f"{report[k]:,} {words}" for k, words in OUTCOMES.items() if report[k] or k == "new"]
    records, scope = counted(report["total"], "record"), scope_name(report["scope"])
    show(plain(f"Read {records} from {name} for {scope}: {', '.join(counts)}."))
    if report["newIds"] and report["new"]:
        note("The records have new ids.")
    if report["settingsLeftOut"]:
        note(
            f"Left out the settings of {counted(report['settingsLeftOut'], 'scope')}: "
            "they need an ADMIN key, and never replace a scope's own."
        )


def _import_rows(api: ApiClient, content: bytes, name: str, scope: list[str]) -> None:
    upload, graph = RowUploader(api, scope), GraphUploader(api, scope)
    try:
        parsed = read_rows(content)
        with _progress(len(parsed.rows) + len(parsed.graph)) as advance:
            to_send = upload.prepare(parsed.rows)
            # First, so that the memories are linked to the entities that they name.
            graph.send(parsed.graph, advance)
            advance(len(parsed.rows) - len(to_send))
            upload.send(to_send, advance)
    except BadInput as error:
        stop = "" if str(error).endswith("?") else "."
        raise CommandError(f"{name}: {error}{stop} Nothing was written.") from None
    except ApiError as error:
        raise CommandError(f"{error.message} {_progress_so_far(upload, graph)}") from None
    except KeyboardInterrupt:
        note(f"Interrupted. {_progress_so_far(upload, graph)}")
        raise
    show(plain(_summary(parsed, upload, name, scope)))
    if parsed.graph:
        show(f"Its graph is stored: {graph.summary()}.")
    for omission in _omissions(parsed):
        note(omission)


def _chunks(file: str, name: str) -> Generator[bytes]:
    if file == "-" and not sys.stdin:
        raise CommandError("Cannot read standard input: it is closed.")
    try:
        with nullcontext(sys.stdin.buffer) if file == "-" else Path(file).open("rb") as stream:
            while chunk := stream.read(CHUNK_BYTES):
                yield chunk
    except OSError as error:
        raise CommandError(f"Cannot read {name}: {error.strerror}.") from None


@contextmanager
def _progress(total: int) -> Iterator[Callable[[int], None]]:
    done = 0

    def advance(rows: int) -> None:
        nonlocal done
        done += rows
        progress(done, total)

    with progress_bar("Importing") as progress:
        yield advance


def _summary(parsed: ParsedImport, upload: RowUploader, name: str, scope: list[str]) -> str:
    counts = [
        f"{upload.outcomes[outcome]:,} {outcome}"
        for outcome in RowOutcome
        if upload.outcomes[outcome] or outcome is RowOutcome.NEW
    ]
    if parsed.without_text:
        counts.append(f"{len(parsed.without_text):,} skipped as empty")
    rows = counted(len(parsed.rows) + len(parsed.without_text), "row")
    return f"Read {rows} from {name} for {scope_name(scope)}: {', '.join(counts)}."


def _omissions(parsed: ParsedImport) -> Iterator[str]:
    if places := parsed.without_text:
        yield f"Skipped {counted(len(places), 'row')} with no text, first at {places[0]}."
    if parts := parsed.unused_parts:
        kinds = ", ".join(f"{number:,} {kind}" for kind, number in parts.most_common())
        yield f"Left out these parts of messages: {kinds}."
    if parsed.unused_fields:
        yield f"Left out these fields beside the rows: {', '.join(sorted(parsed.unused_fields))}."
    if len(parsed.users) > 1:
        yield f"The memories of {len(parsed.users):,} mem0 users now share this scope."
    if parsed.has_more_pages:
        yield "This is one page of mem0's results: import its next page too."


def _progress_so_far(upload: RowUploader, graph: GraphUploader) -> str:
    written = upload.outcomes[RowOutcome.NEW] + upload.outcomes[RowOutcome.UPDATED]
    if not written and not upload.unconfirmed:
        part = "Wrote part of the graph; import the file again to add the rest."
        return part if graph.has_written else "Nothing was written."
    unconfirmed = f", and perhaps {upload.unconfirmed:,} more" if upload.unconfirmed else ""
    return f"Wrote {counted(written, 'row')}{unconfirmed}; import the file again to add the rest."

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from engine.errors import BadInput
from server.cli.api import Api, ApiError, api_options, scope_option
from server.cli.importing.rows import Reading, read_rows
from server.cli.importing.upload import Outcome, Upload
from server.cli.terminal import Failure, counted, note, plain, scope_name, show


@click.command("import")
@click.argument("file")
@scope_option
@api_options
def import_command(api: Api, file: str, scope: list[str]) -> None:
    """Store the memories or chat messages in FILE.

    FILE is JSON Lines or a JSON array; - is standard input. Each row is a memory, such as
    {"text": "Likes tea"}, or a message, such as {"role": "user", "content": "Hello"}.
    Every row is checked before any is written, and a second run adds nothing.
    """
    name = "standard input" if file == "-" else file
    upload = Upload(api, scope)
    try:
        reading = read_rows(_read(file, name))
        with _progress(len(reading.rows)) as advance:
            to_send = upload.prepare(reading.rows)
            advance(len(reading.rows) - len(to_send))
            upload.send(to_send, advance)
    except BadInput as error:
        stop = "" if str(error).endswith("?") else "."
        raise Failure(f"{name}: {error}{stop} Nothing was written.") from None
    except ApiError as error:
        raise Failure(f"{error.message} {_how_far(upload)}") from None
    except KeyboardInterrupt:
        note(f"Interrupted. {_how_far(upload)}")
        raise
    show(plain(_summary(reading, upload, name, scope)))
    for omission in _omissions(reading):
        note(omission)


def _read(file: str, name: str) -> bytes:
    if file == "-" and not sys.stdin:
        raise Failure("Cannot read standard input: it is closed.")
    try:
        return sys.stdin.buffer.read() if file == "-" else Path(file).read_bytes()
    except OSError as error:
        raise Failure(f"Cannot read {name}: {error.strerror}.") from None


@contextmanager
def _progress(total: int) -> Iterator[Callable[[int], None]]:
    if not (sys.stderr and sys.stderr.isatty()):
        yield lambda _rows: None
        return
    from rich import progress
    from rich.console import Console

    columns = progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn()
    with progress.Progress(
        "Importing", *columns, console=Console(stderr=True), transient=True
    ) as bar:
        task = bar.add_task("", total=total)
        yield lambda rows: bar.advance(task, rows)


def _summary(reading: Reading, upload: Upload, name: str, scope: list[str]) -> str:
    counts = [
        f"{upload.outcomes[outcome]:,} {outcome}"
        for outcome in Outcome
        if upload.outcomes[outcome] or outcome is Outcome.NEW
    ]
    if reading.without_text:
        counts.append(f"{len(reading.without_text):,} skipped as empty")
    rows = counted(len(reading.rows) + len(reading.without_text), "row")
    return f"Read {rows} from {name} for {scope_name(scope)}: {', '.join(counts)}."


def _omissions(reading: Reading) -> Iterator[str]:
    if places := reading.without_text:
        yield f"Skipped {counted(len(places), 'message')} with no text, first at {places[0]}."
    if parts := reading.unused_parts:
        kinds = ", ".join(f"{number:,} {kind}" for kind, number in parts.most_common())
        yield f"Left out these parts of messages: {kinds}."
    if reading.unused_fields:
        yield f"Left out these fields beside messages: {', '.join(sorted(reading.unused_fields))}."


def _how_far(upload: Upload) -> str:
    written = upload.outcomes[Outcome.NEW] + upload.outcomes[Outcome.UPDATED]
    if not written and not upload.in_doubt:
        return "Nothing was written."
    doubt = f", and perhaps {upload.in_doubt:,} more" if upload.in_doubt else ""
    return f"Wrote {counted(written, 'row')}{doubt}; import the file again to add the rest."

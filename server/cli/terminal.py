"""Output in which stored text stays text: it cannot move the cursor or reorder a line."""

import json
import os
import select
import sys
import unicodedata
from collections.abc import Mapping
from typing import Any, TextIO

import click

_UNSEEN_CATEGORIES = {"Cc", "Cf", "Cs"}
# Persian, the Indic scripts and emoji are spelled with these.
_JOINERS = "\u200c\u200d"


class Failure(click.ClickException):
    """Ends a command with one line on standard error."""

    def format_message(self) -> str:
        return plain(self.message)


def plain(text: str, limit: int | None = None) -> str:
    """The text on one line, with control and format characters spelled out as escapes."""
    line = " ".join(text.split())
    if limit is not None and len(line) > limit:
        line = line[: limit - 1] + "…"
    return line if line.isprintable() else "".join(map(_visible, line))


def _visible(character: str) -> str:
    if character in _JOINERS or unicodedata.category(character) not in _UNSEEN_CATEGORIES:
        return character
    return ascii(character)[1:-1]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def scope_name(scope: list[str]) -> str:
    return f"scope {json.dumps(scope, ensure_ascii=False)}" if scope else "the root scope"


def author(memory: Mapping[str, Any]) -> str:
    return str(memory["speaker"] or memory["role"] or "")


def show(line: str) -> None:
    """Print a line of results. The caller has passed stored text through `plain`."""
    try:
        _write(sys.stdout, line)
    except BrokenPipeError:
        _leave_closed_pipe()
    except OSError as error:
        _discard_output()
        raise Failure(f"Cannot write the output: {error.strerror}.") from None


def show_json(value: object) -> None:
    # ASCII-only JSON is inert in a terminal and survives any encoding.
    show(json.dumps(value, ensure_ascii=True))


def note(message: str) -> None:
    """Tell the user something that is no part of the results."""
    _write(sys.stderr, plain(message))


def leave_if_unread() -> None:
    """End the command if its reader has gone, without waiting for a write to fail."""
    if sys.platform != "win32" and sys.stdout:
        poller = select.poll()
        poller.register(sys.stdout, 0)
        if any(events & (select.POLLERR | select.POLLHUP) for _, events in poller.poll(0)):
            _leave_closed_pipe()


def _write(stream: TextIO | None, line: str) -> None:
    if stream is None:  # The command was started with it closed.
        return
    encoding = stream.encoding or "utf-8"
    stream.write(line.encode(encoding, "backslashreplace").decode(encoding) + "\n")
    stream.flush()


def _leave_closed_pipe() -> None:
    _discard_output()
    raise click.exceptions.Exit(0)


def _discard_output() -> None:
    # Python flushes standard output once more as it exits, and would report that failure too.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())

import os
from collections.abc import Callable
from pathlib import Path

from engine.errors import BadInput
from server.cli.api import Api
from server.cli.records import FILE_FIELD
from server.cli.syncing.document import Document, read_document
from server.cli.syncing.guards import check_not_a_copy, check_same_folder
from server.cli.syncing.listing import Listing, list_folder
from server.cli.syncing.plan import Files, Plan, is_current, origin
from server.cli.syncing.remote import Remote
from server.cli.syncing.report import Report
from server.cli.syncing.stored import checksum


def sync_folder(
    api: Api,
    folder: Path | str,
    scope: list[str],
    *,
    name: str | None = None,
    force: bool = False,
    progress: Callable[[int, int], None] = lambda _done, _total: None,
) -> Report:
    """Make what the scope holds of a folder equal to it, printing nothing.

    It raises Failure, or ApiError, wherever it cannot go on; the next run does the rest.
    """
    listing = list_folder(Path(folder))
    report = Report(name or _name_of(listing), scope, skipped=dict(listing.unreadable))
    report.warnings += [(path, "a symbolic link, which is not followed") for path in listing.links]
    remote = Remote(api, scope)
    passages = remote.passages(report.name)
    stored: Files = {}
    for each in passages:
        stored.setdefault(each.place["path"], []).append(each)

    documents = _read_changed(listing, stored, report)
    if passages and not force:
        check_same_folder(report.name, listing, passages, documents)
    elif documents and not (name or force):
        check_not_a_copy(report.name, remote.passages(None), documents)
    gone = _gone(listing, stored, report, force)

    plan = Plan(report.name, listing, stored, documents, gone)
    report.skipped |= remote.write(plan.writes, progress)
    # Some editors save by moving the file away and writing another.
    spared = {*report.skipped, *(path for path in gone if _has_returned(listing, path))}
    remote.erase([each.key for each in plan.left_over() if each.place["path"] not in spared])
    _tell_outcomes(report, stored, plan.files, [path for path in gone if path not in spared])
    return report


def _name_of(listing: Listing) -> str:
    return os.fsencode(listing.root.name or listing.root).decode(errors="replace")


def _read_changed(listing: Listing, stored: Files, report: Report) -> dict[str, Document]:
    documents = {}
    for path in sorted(listing.files):
        if is_current(listing, path, stored.get(path, [])):
            report.unchanged += 1
            continue
        try:
            documents[path] = document = read_document(listing.root, path)
        except BadInput as error:
            report.skipped[path] = str(error)
            continue
        if document.front.warning:
            report.warnings.append((path, document.front.warning))
        if FILE_FIELD in document.front.fields:
            report.warnings.append(
                (path, f"the field {FILE_FIELD} is Reverie's own, and is left out")
            )
    return documents


def _gone(listing: Listing, stored: Files, report: Report, force: bool) -> list[str]:
    """The files that are known to have been deleted."""
    gone = []
    for path in sorted(stored.keys() - listing.files.keys()):
        mounts = {e.state("mount") for e in stored[path] if e.state("origin") == origin(listing)}
        if not force and (absent := mounts - {None, *listing.mounts}):
            report.skipped[absent.pop()] = "no longer mounted; --force erases its files' passages"
        elif not listing.hides(path):
            gone.append(path)
    return gone


def _has_returned(listing: Listing, path: str) -> bool:
    file = listing.root / path
    if os.path.realpath(file) != str(file) or not os.path.isfile(file):  # noqa: PTH113
        return False
    # Where names ignore case, a renamed file still answers to its old one.
    return path.casefold() not in map(str.casefold, listing.files)


def _tell_outcomes(report: Report, before: Files, after: Files, gone: list[str]) -> None:
    old_paths = {frozenset(each.key for each in before[path]): path for path in gone}
    for path, passages in after.items():
        if path in report.skipped:
            continue
        if checksum(passages) == checksum(before.get(path, [])):
            report.unchanged += 1
        elif path in before:
            report.updated.append(path)
        elif old_path := old_paths.pop(frozenset(each.key for each in passages), None):
            report.renamed[path] = old_path
        else:
            report.added.append(path)
    report.removed = list(old_paths.values())

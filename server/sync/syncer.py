import os
from collections.abc import Callable

from engine.errors import BadInput
from server.remote.client import Api
from server.sync.checks import check_not_a_copy, check_same_folder, still_absent
from server.sync.document import Document, read_document
from server.sync.listing import Listing
from server.sync.location import FILE_FIELD
from server.sync.passage_store import Remote
from server.sync.plan import Plan, is_current, origin
from server.sync.report import Report
from server.sync.stored import Files, checksum

Progress = Callable[[int, int], None]


def _no_progress(_done: int, _total: int) -> None:
    pass


class Syncer:
    """Syncs one folder. After its first run, it asks the server only about files that changed."""

    def __init__(self, api: Api, scope: list[str], name: str | None) -> None:
        self._remote = Remote(api, scope)
        self._scope = scope
        self._name = name
        self.files: Files = {}
        """What the scope held of the folder after the last run."""

    def sync(
        self,
        listing: Listing,
        *,
        force: bool = False,
        progress: Progress = _no_progress,
        stored: Files | None = None,
    ) -> Report:
        """Pass `stored` if the folder's passages have just been fetched."""
        report = _begin_report(self._name or _name_of(listing), self._scope, listing)
        known, self.files = self.files, {}
        if stored is None:
            paths = known.keys() | {path for path, file in listing.files.items() if file.size}
            doubted = {path for path in paths if not is_current(listing, path, known.get(path, []))}
            stored = self._remote.files(report.name, known, doubted)

        documents = _read_changed(listing, stored, report)
        if stored and not force:
            check_same_folder(report.name, listing, stored, documents)
        elif documents and not (self._name or force):
            check_not_a_copy(report.name, self._remote.passages(None), documents)
        gone = _gone(listing, stored, report, force)

        plan = Plan(report.name, listing, stored, documents, gone)
        report.skipped |= self._remote.write(plan.writes, progress)
        left = [each for each in plan.left_over() if each.place["path"] not in report.skipped]
        erased = {each.key for each in still_absent(left, listing)}
        self._remote.erase(sorted(erased))

        unfinished = {*report.skipped, *(e.place["path"] for e in left if e.key not in erased)}
        gone = [path for path in gone if path not in unfinished]
        _tell_outcomes(report, stored, plan.files, gone)
        for path in {*gone, *plan.files} - unfinished:
            stored[path] = plan.files.get(path, [])
        self._name, self.files = report.name, {path: each for path, each in stored.items() if each}
        return report


def _begin_report(name: str, scope: list[str], listing: Listing) -> Report:
    report = Report(name, scope, skipped=dict(listing.unreadable))
    report.warnings += [(path, "a symbolic link, which is not followed") for path in listing.links]
    if listing.has_ignored and not listing.files:
        advice = "to sync what a .gitignore leaves out, put the line !* in a .reverieignore"
        report.warnings.append((name, advice))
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

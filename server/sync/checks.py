"""Stops a sync that looks like a mistake, and an erasure that has been overtaken."""

from collections import defaultdict

from engine.errors import BadInput
from server.core.errors import CommandError
from server.sync.document import Document, read_document
from server.sync.listing import Listing, list_folder
from server.sync.plan import origin
from server.sync.stored import Files, Stored, digest


class LooksLikeAMistake(CommandError):
    """Trying again is of no use until the folder has changed."""


def check_same_folder(
    name: str, listing: Listing, files: Files, documents: dict[str, Document]
) -> None:
    """What the scope holds under this name must be from this folder, or from a copy of it."""
    if not listing.files:
        raise LooksLikeAMistake(
            f"{listing.root} has no .md or .txt files to sync, as if it were not mounted. Nothing "
            "was erased. To erase what was synced from it, run `reverie sync` with --force."
        )
    stored = [each for passages in files.values() for each in passages]
    if origin(listing) in {each.state("origin") for each in stored}:
        return
    if not _is_mostly_in({each.text_digest for each in stored}, _texts(documents)):
        raise LooksLikeAMistake(
            f"The scope holds another folder named {name!r}. Nothing was written. Run `reverie "
            "sync` with another --name to keep both, or with --force to replace that one."
        )


def check_not_a_copy(name: str, others: list[Stored], documents: dict[str, Document]) -> None:
    """A folder that is new to the scope may be one that it holds, renamed."""
    folders: defaultdict[str, set[str]] = defaultdict(set)
    for each in others:
        folders[each.place["folder"]].add(each.text_digest)
    here = _texts(documents)
    for other, there in folders.items():
        if other != name and _is_mostly_in(there, here) and _is_mostly_in(here, there):
            raise LooksLikeAMistake(
                f"The scope holds most of this folder under the name {other!r}. Nothing was "
                f"written. Run `reverie sync` with --name {other!r} if it is that folder, or with "
                f"--name {name!r} to keep both."
            )


def still_absent(passages: list[Stored], listing: Listing) -> list[Stored]:
    """Those that have not come back since the listing.

    Editors save by emptying a file, or by moving it away, and a sync may have seen just that.
    """
    if not passages:
        return []
    latest = list_folder(listing.root)
    if not listing.mounts <= latest.mounts:
        return []
    changed = {}
    for path, file in latest.files.items():
        if file != listing.files.get(path):
            try:
                changed[path] = read_document(latest.root, path)
            except BadInput as error:
                latest.unreadable[path] = str(error)
    back = _texts(changed)
    return [
        each
        for each in passages
        if each.text_digest not in back and not latest.hides(each.place["path"])
    ]


def _texts(documents: dict[str, Document]) -> set[str]:
    return {digest(each.text) for document in documents.values() for each in document.passages}


def _is_mostly_in(these: set[str], those: set[str]) -> bool:
    return 2 * len(these & those) > len(these)

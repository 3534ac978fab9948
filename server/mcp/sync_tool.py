"""The one tool that reads files, and so is never served on /mcp."""

import os
from functools import partial
from pathlib import Path, PurePosixPath
from typing import cast

from pydantic import Field

from server.mcp.backend import Backend, Json, ToolError
from server.mcp.project import Project
from server.mcp.remote import Remote
from server.mcp.tools import DESTROYS, Tool, cut
from server.remote.client import Api
from server.sync.passage_store import Remote as Synced
from server.sync.report import Report
from server.sync.stored import Stored
from server.sync.syncer import sync_folder

MOST_PROBLEMS = 20


class Sync(Tool):
    """Make the .md and .txt files in one of this project's folders searchable by `recall`. Call it
    again after they change: it reads only what changed, and erases the passages of files that
    have gone. It changes no file and no other memory."""

    hints = DESTROYS

    folder: str = Field(min_length=1, description="From the project's top, such as `docs` or `.`.")

    async def run(self, backend: Backend) -> Json:
        remote = cast("Remote", backend)
        root = cast("Project", remote.project).root
        # The same in every worktree, and another for each of a project's many `docs`.
        name = _locate(self.folder, root).relative_to(root).as_posix()
        scope = (await remote.scopes()).own
        report = await remote.call(partial(_sync_once, root, name, scope))
        problems = report.problems()
        return {
            "summary": report.summary(),
            "problems": [cut(problem, 500) for problem in problems[:MOST_PROBLEMS]],
            "problemsOmitted": len(problems[MOST_PROBLEMS:]),
        }


def _sync_once(root: Path, name: str, scope: list[str], api: Api) -> Report:
    """Where two folders overlap, the wider one holds the files, so that none is stored twice."""
    synced = Synced(api, scope)
    before = synced.passages(None)
    for each in before:
        folder = each.place["folder"]
        if PurePosixPath(name).is_relative_to(folder) and _file_of(each).is_relative_to(name):
            name = folder
    report = sync_folder(api, root / name, scope, name=name)
    narrower = [
        each
        for each in before
        if each.place["folder"] != name and PurePosixPath(each.place["folder"]).is_relative_to(name)
    ]
    held = {*map(_file_of, synced.passages(name))} if narrower else set()
    taken_over = {each.place["folder"] for each in narrower if _file_of(each) in held}
    synced.erase(
        [
            each.key
            for each in narrower
            if each.place["folder"] in taken_over
            and (_file_of(each) in held or not os.path.lexists(root / _file_of(each)))
        ]
    )
    return report


def _file_of(passage: Stored) -> PurePosixPath:
    return PurePosixPath(passage.place["folder"], passage.place["path"])


def _locate(given: str, root: Path) -> Path:
    try:
        folder = (root / given).resolve()
    except (OSError, RuntimeError, ValueError):
        raise ToolError("BAD_INPUT", "folder: that is not a valid path") from None
    # A model can be talked into naming any folder, and would then recall what is in it.
    if not folder.is_relative_to(root):
        raise ToolError("FORBIDDEN", f"folder: must be inside the project, {root}")
    if not os.path.isdir(folder):  # noqa: PTH112 (Path.is_dir raises on a name that is too long.)
        raise ToolError("NOT_FOUND", f"folder: there is no such folder in {root}")
    return folder

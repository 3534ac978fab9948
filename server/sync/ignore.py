"""The rules of .gitignore and .reverieignore files."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from server.core.encoding import decode

IGNORE_FILES = (".gitignore", ".reverieignore")


@dataclass(frozen=True)
class Rule:
    folder: str
    pattern: re.Pattern[str]
    ignores: bool
    only_folders: bool


def is_ignored(rules: list[Rule], path: Path, *, is_folder: bool) -> bool:
    """By the last rule that names it. The folders above it are taken not to be ignored."""
    name = path.as_posix()
    for rule in reversed(rules):
        if is_folder or not rule.only_folders:
            match = rule.pattern.search(name[len(rule.folder) :])
            # A group is set where the pattern names one of those folders instead.
            if match and match.lastgroup is None:
                return rule.ignores
    return False


def rules_in(folder: Path) -> list[Rule]:
    rules = []
    prefix = folder.as_posix().rstrip("/") + "/"
    for name in IGNORE_FILES:
        if os.path.isfile(file := folder / name) and not file.is_symlink():  # noqa: PTH113
            try:
                rules += _parse(prefix, file.read_bytes())
            except OSError as error:
                raise OSError(error.errno, f"{file}: {error.strerror}") from None
    return rules


def rules_above(folder: Path) -> list[Rule]:
    """Those of the repository that it is in, unless they ignore it: it was asked for by name."""
    way_up = [folder, *folder.parents]
    top = next((n for n, each in enumerate(way_up) if os.path.lexists(each / ".git")), 0)
    rules: list[Rule] = []
    for parent, child in pairwise(way_up[top::-1]):
        rules += rules_in(parent)
        if is_ignored(rules, child, is_folder=True):
            rules = []
    return rules


@lru_cache(1024)
def _parse(folder: str, content: bytes) -> list[Rule]:
    rules = []
    # Git accepts a comment in any encoding, so a bad byte must not cost the other rules.
    for line in decode(content, "replace").splitlines():
        only_folders = line.rstrip().endswith("/")
        # Git passes over a line that is no pattern.
        with suppress(ValueError, re.error):
            parsed = GitIgnoreSpecPattern(line.rstrip()[:-1] if only_folders else line)
            if parsed.regex is not None:
                rules.append(Rule(folder, parsed.regex, bool(parsed.include), only_folders))
    return rules

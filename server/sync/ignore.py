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
class IgnoreRule:
    """One pattern of an ignore file, which applies below that file's folder."""

    folder: str
    pattern: re.Pattern[str]
    ignores: bool
    only_folders: bool


def is_ignored(rules: list[IgnoreRule], path: Path, *, is_folder: bool) -> bool:
    """The last matching rule decides. The path's parents are assumed not to be ignored."""
    name = path.as_posix()
    for rule in reversed(rules):
        if is_folder or not rule.only_folders:
            match = rule.pattern.search(name[len(rule.folder) :])
            # A group is set if the pattern matched a parent, not the path itself.
            if match and match.lastgroup is None:
                return rule.ignores
    return False


def rules_in(folder: Path) -> list[IgnoreRule]:
    rules = []
    prefix = folder.as_posix().rstrip("/") + "/"
    for name in IGNORE_FILES:
        if os.path.isfile(file := folder / name) and not file.is_symlink():  # noqa: PTH113
            try:
                rules += _parse(prefix, file.read_bytes())
            except OSError as error:
                raise OSError(error.errno, f"{file}: {error.strerror}") from None
    return rules


def rules_above(folder: Path) -> list[IgnoreRule]:
    """The enclosing repository's rules, unless they ignore the folder, which the user chose."""
    ancestors = [folder, *folder.parents]
    top = next((n for n, each in enumerate(ancestors) if os.path.lexists(each / ".git")), 0)
    rules: list[IgnoreRule] = []
    for parent, child in pairwise(ancestors[top::-1]):
        rules += rules_in(parent)
        if is_ignored(rules, child, is_folder=True):
            rules = []
    return rules


@lru_cache(1024)
def _parse(folder: str, content: bytes) -> list[IgnoreRule]:
    rules = []
    # Git accepts a comment in any encoding, so a bad byte must not cost the other rules.
    for line in decode(content, "replace").splitlines():
        only_folders = line.rstrip().endswith("/")
        # Git skips an invalid pattern.
        with suppress(ValueError, re.error):
            parsed = GitIgnoreSpecPattern(line.rstrip()[:-1] if only_folders else line)
            if parsed.regex is not None:
                rules.append(IgnoreRule(folder, parsed.regex, bool(parsed.include), only_folders))
    return rules

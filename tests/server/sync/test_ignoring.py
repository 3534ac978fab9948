from pathlib import Path

import pytest

from server.core.errors import CommandError
from server.sync.listing import list_folder

FILES = ["a.md", "b.txt", "out/a.md", "out/b.txt", "web/out/a.md"]


@pytest.fixture
def listed(folder, write):
    def with_rules(rules):
        for path, content in (dict.fromkeys(FILES, "Text") | rules).items():
            write(path, content)
        return sorted(list_folder(folder).files)

    return with_rules


@pytest.mark.parametrize(
    ("rules", "ignored"),
    [
        ({".gitignore": "# a.md\n\n!\n[\n\\\nb.txt/"}, []),
        ({".gitignore": "out/\n!out/a.md"}, ["out/a.md", "out/b.txt", "web/out/a.md"]),
        ({".gitignore": "/a.md\nout/**\n!out/a.md"}, ["a.md", "out/b.txt"]),
        ({".gitignore": "*\n!*/\n!*.md"}, ["b.txt", "out/b.txt"]),
        ({".gitignore": "*.txt\n!out"}, ["b.txt", "out/b.txt"]),
        ({".gitignore": "*.md", "web/.gitignore": "!/out/a.md"}, ["a.md", "out/a.md"]),
        ({".gitignore": "*", ".reverieignore": "!*\n/a.md"}, ["a.md"]),
        ({".gitignore": "# café\r\n/a.md \r\n".encode("cp1252")}, ["a.md"]),
        *(({".gitignore": "/a.md".encode(each)}, ["a.md"]) for each in ("utf-8-sig", "utf-16")),
        ({"../.git/HEAD": "", "../.gitignore": "/notes/out\n/a.md"}, ["out/a.md", "out/b.txt"]),
        ({"../.git/HEAD": "", "../.gitignore": "*"}, []),
        ({"../.git/HEAD": "", "../.gitignore": "a.md", ".git": "gitdir: elsewhere"}, []),
    ],
)
def test_rules(listed, rules, ignored):
    assert listed(rules) == [path for path in FILES if path not in ignored]


def test_nothing_is_listed_under_rules_that_cannot_be_read(listed, monkeypatch):
    def denied(_path):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(Path, "read_bytes", denied)
    assert listed({"out/.gitignore": "b.txt"}) == ["a.md", "b.txt", "web/out/a.md"]
    with pytest.raises(CommandError, match=r"notes/\.gitignore: Permission denied"):
        listed({".gitignore": "b.txt"})

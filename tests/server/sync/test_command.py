import shutil
import signal
import subprocess

import pytest

from tests.support.checks import eventually
from tests.test_docs import blocks


@pytest.fixture(scope="module")
def strict(start_module_server):
    return start_module_server("--max-batch", 2, "--max-page", 2, "--max-text-bytes", 100)


def test_the_manuals_example(reverie, folder, write, api, scope):
    [content] = blocks("docs/guides/sync.md", "markdown")
    write("travel.md", content)
    synced, heading, excerpt = (
        line for line in blocks("docs/guides/sync.md", "console")[0].splitlines() if line[0] != "$"
    )
    assert reverie("sync", folder).stdout == synced.replace('"ana"', f'"{scope[0]}"') + "\n"
    found = reverie("recall", "How do I get around Oslo?", "--first", 1).stdout.splitlines()
    assert found[0].partition("score")[0] == heading.partition("score")[0]
    assert found[1] == excerpt

    query, erasure = (
        each.replace("ana", scope[0]) for each in blocks("docs/guides/sync.md", "graphql")
    )
    [hit] = api(query)["hits"]
    assert hit["memory"]["metadata"]["_file"]["path"] == "travel.md"
    assert api(erasure)["count"] == 2


def test_errors_are_one_line(reverie, error_of, folder, write):
    write("a.md", "One")
    assert "Not a directory. Nothing was erased." in error_of(reverie("sync", folder / "a.md"))
    assert "cannot be empty" in error_of(reverie("sync", folder, scope=[""]))
    assert reverie("sync", "").exit_code == 2


def test_lowered_limits_and_a_refused_file(reverie, strict, scope, folder, write):
    write("a.md", "".join(f"# {number}\n" for number in range(5)))
    write("long\x1b.md", "x" * 101)
    result = reverie("sync", folder, url=strict.url)
    assert result.exit_code == 1
    assert result.stdout.endswith(": 1 file added, 1 skipped.\n")
    assert result.stderr.startswith("Skipped long\\x1b.md: text: at most 100 bytes, got 101")

    write("a.md", "One")
    reverie("sync", folder, url=strict.url)
    assert [node["text"] for node in strict.api.page(scope, first=2)["nodes"]] == ["One"]


def test_watching(spawn, strict, scope, folder, write):
    def holds(*texts):
        eventually(
            lambda: {node["text"] for node in strict.api.page(scope, first=2)["nodes"]} == {*texts}
        )

    write("a.md", "One")
    watcher = spawn("sync", strict.url, folder, "--watch").says("Watching")
    write("new/.b.md.tmp", "Two")
    (folder / "new/.b.md.tmp").rename(folder / "new/b.md")
    holds("One", "Two")

    write("new/b.md~", "Three")
    (folder / "new/b.md~").rename(folder / "new/b.md")
    holds("One", "Three")

    away = folder.rename(folder.with_name("away"))
    watcher.says("Nothing was erased")
    holds("One", "Three")

    folder.mkdir()
    watcher.says("as if it were not mounted")
    strict.kill()
    shutil.rmtree(away / "new")
    (away / "a.md").rename(folder / "a.md")
    watcher.says("No answer")
    strict.start()
    holds("One")

    watcher.process.send_signal(signal.SIGINT)
    assert watcher.process.wait(30) == 130
    assert watcher.lines()[0].endswith(": 1 file added.")
    assert "Traceback" not in watcher.stderr()


def test_watching_ends_when_its_reader_has_gone(spawn, server, folder, write):
    write("a.md", "One")
    watcher = spawn("sync", server.url, folder, "--watch", stdout=subprocess.PIPE).says("Watching")
    watcher.process.stdout.close()
    assert watcher.process.wait(30) == 0

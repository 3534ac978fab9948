"""The examples in the README and the manual run as written, against a real server."""

import re
import shlex
import subprocess
import sys

import pytest

from tests.support.checks import eventually
from tests.support.server import PROJECT, REVERIE, clean_environment

# docs/apollo.md is a symbolic link, by which tests/js/apollo.test.js reads its page.
PAGES = [
    PROJECT / "README.md",
    *sorted(page for page in (PROJECT / "docs").rglob("*.md") if not page.is_symlink()),
]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (PROJECT / page).read_text(), re.DOTALL)


@pytest.fixture(scope="module")
def fresh(start_module_server):
    return start_module_server()


def test_the_readme(fresh, tmp_path):
    def shell(script, **options):
        script = script.replace("uv run reverie", shlex.join(REVERIE))
        script = script.replace("http://127.0.0.1:8000", fresh.url)
        environment = clean_environment(REVERIE_URL=fresh.url, NO_PROXY="127.0.0.1")
        return subprocess.Popen(
            ["bash", "-ec", script], cwd=tmp_path, env=environment, text=True, **options
        )

    _, watch, *scripts = blocks("README.md", "sh")
    seen = tmp_path / "watched"
    with seen.open("w") as log, shell(f"exec {watch}", stdout=log, stderr=log) as watcher:
        try:
            eventually(lambda: "demo" in seen.read_text())
            imported, remembered = (
                shell(s, stdout=subprocess.PIPE).communicate()[0] for s in scripts
            )
            eventually(lambda: "allergic to peanuts" in seen.read_text())
        finally:
            watcher.terminate()

    assert "sailing" in imported.split("\n2. ")[0]
    assert '"id":"mem_' in remembered
    [query] = blocks("README.md", "graphql")
    data = fresh.api.post(query)["data"]
    assert data["recall"]["hits"][0]["excerpt"] == "Ana is allergic to peanuts."
    assert {"works_at", "lives_in", "has_sister"} <= {
        r["predicate"] for r in data["graph"]["relations"]
    }


def test_the_agent_loop(fresh):
    printed = subprocess.check_output(
        [sys.executable, PROJECT / "examples" / "agent_loop.py"],
        env=clean_environment(REVERIE_URL=fresh.url, NO_PROXY="127.0.0.1"),
        text=True,
    )
    sections = dict(part.split("\n", 1) for part in printed.split("## ")[1:])
    assert printed.startswith("Steps: Confirm the dates, Pick a seat, Pay")
    assert "Flies to Tokyo." in sections["Pinned"]
    assert "needs a visa" in sections["Reminders"]
    assert "Ana: I prefer aisle seats." in sections["Profile"]
    assert fresh.api.texts(["example", "ana"], tags=["compaction"])


@pytest.mark.parametrize(
    "page",
    [
        "reference/api",
        "concepts/memories",
        "concepts/graph",
        "guides/agents",
        "guides/keys",
        "concepts/sessions",
    ],
)
def test_a_pages_operations(fresh, page):
    operations = blocks(f"docs/{page}.md", "graphql")
    assert operations
    for operation in operations:
        assert "errors" not in fresh.api.post(operation), operation


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings
            ]

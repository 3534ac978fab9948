import asyncio
import re
import socket
import subprocess
from contextlib import closing

import psutil
import pytest
from playwright.async_api import expect

from server.demo.script import QUESTION, SCOPE
from tests.support.checks import eventually
from tests.support.client import Api
from tests.support.server import REVERIE, clean_environment

PROFILE = """query($scope: [String!]!) {
  profile(scope: $scope) { relations { predicate object { name } } }
}"""
RECALL = """query($scope: [String!]!, $query: String!) {
  recall(scope: $scope, query: $query) { hits { excerpt supersededBy { text } } }
}"""


@pytest.fixture
def temporary(tmp_path):
    (tmp_path / "temporary").mkdir()
    return tmp_path / "temporary"


async def test_the_demo_makes_its_points_and_leaves_nothing_behind(page, tmp_path, temporary):
    users_own = {"REVERIE_DATA_DIR": str(tmp_path / "own"), "REVERIE_MONGO_URI": "not a URI"}
    demo = await asyncio.create_subprocess_exec(
        *[*REVERIE, "demo", "--no-browser", "--interval", "0"],
        env=clean_environment(TMPDIR=str(temporary), REVERIE_ADMIN_KEY="own", **users_own),
        stdout=subprocess.PIPE,
    )
    try:
        address = re.search(r"http\S+", (await demo.stdout.readline()).decode())[0]
        await page.goto(address)
        started = psutil.Process(demo.pid).children(recursive=True)
        assert list(temporary.glob("reverie-demo-*/*"))
        hits = page.get_by_role("list", name="Hits").get_by_role("listitem")
        await expect(hits.first).to_contain_text("I just moved to Lisbon!")
        await expect(page.get_by_role("link", name="Timeline 5")).to_be_visible()
        await page.get_by_role("button", name="List").click()
        homes = page.get_by_role("list", name="Relations").get_by_text("Wren lives in")
        await expect(homes).to_have_text(["Wren lives in Lisbon"])
        await page.get_by_role("slider").fill("50")
        await expect(homes).to_have_text(["Wren lives in Edinburgh"])
        with closing(Api(address.partition("/?")[0])) as api:
            relations = api(PROFILE, scope=SCOPE)["relations"]
            old = api(RECALL, scope=SCOPE, query=QUESTION)["hits"][1]
        assert [r["object"]["name"] for r in relations if r["predicate"] == "lives_in"] == [
            "Lisbon",
            "Lyon",
        ]
        assert "Edinburgh" in old["excerpt"]
        assert "Lisbon" in old["supersededBy"]["text"]
    finally:
        demo.terminate()
        await demo.communicate()
    assert demo.returncode == 0
    assert not any(map(is_alive, started))
    assert not list(temporary.glob("reverie-demo-*"))
    assert not (tmp_path / "own").exists()


def test_the_demo_says_when_its_port_is_taken(temporary):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        result = subprocess.run(
            [*REVERIE, "demo", "--no-browser", "--port", port],
            env=clean_environment(TMPDIR=str(temporary)),
            capture_output=True,
            text=True,
        )
    assert result.returncode == 1
    assert port in result.stderr
    assert "Traceback" not in result.stderr
    assert not list(temporary.glob("reverie-demo-*"))


def test_a_demo_that_is_killed_while_it_starts_leaves_nothing_behind(temporary):
    with subprocess.Popen(
        [*REVERIE, "demo", "--no-browser"], env=clean_environment(TMPDIR=str(temporary))
    ) as demo:
        try:
            eventually(lambda: list(temporary.glob("reverie-demo-*/**/WiredTiger")), 60)
            started = psutil.Process(demo.pid).children(recursive=True)
        finally:
            demo.kill()
    eventually(lambda: not list(temporary.glob("reverie-demo-*")), 60)
    eventually(lambda: not any(map(is_alive, started)))


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False

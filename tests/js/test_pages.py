"""urql and Relay in a real browser, on another origin than the server and with a key."""

import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from playwright.async_api import expect

from tests.js.project import HERE, KEY, Project
from tests.server.api.static.conftest import chromium, page, window

__all__ = ["chromium", "page", "window"]

pytestmark = pytest.mark.asyncio(loop_scope="module")

ABOUT_BEA = [f"I called my sister Bea {n} times." for n in range(2, 7)]

MAIN = """
import { Suspense, createElement as h } from "react";
import { createRoot } from "react-dom/client";
import { RelayEnvironmentProvider } from "react-relay";
import { Memories, connect } from "./src/Memories.jsx";
import { List } from "./src/lists.js";
import * as urql from "./urql.js";

window.urql = urql;
window.show = ([url, key, name, props]) =>
  createRoot(document.querySelector("div")).render(
    h(RelayEnvironmentProvider, { environment: connect(url, key) },
      h(Suspense, null, h({ Memories, List }[name], props))));
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("site")


@pytest.fixture(scope="module")
def origin(folder):
    files = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), files) as site:
        Thread(target=site.serve_forever, args=[0.05]).start()
        yield f"http://127.0.0.1:{site.server_port}"
        site.shutdown()


@pytest.fixture(scope="module")
def keyed(packages, start_module_server, origin):
    return start_module_server(
        "--cors-origins", origin, "--embedding-model", "/no/model", env={"REVERIE_ADMIN_KEY": KEY}
    )


@pytest.fixture(scope="module")
def project(folder, keyed):
    project = Project(folder, keyed)
    project.write("main.js", MAIN)
    project.write("index.html", '<!doctype html><div></div><script src="bundle.js"></script>')
    shutil.copy(HERE / "lists.js", folder / "src")
    project.node("node_modules/relay-compiler/cli.js", "--noWatchman")
    project.node(HERE / "bundle.js")
    return project


@pytest.fixture
def show(page, project, origin):
    async def show(name, **props):
        await page.goto(origin)
        await page.evaluate("(given) => show(given)", [project.url, KEY, name, props])

    return show


def dated(texts):
    return [{"text": text, "occurredAt": f"{2000 + n}-01-01"} for n, text in enumerate(texts)]


@pytest.mark.parametrize("connector", ["connect", "connectWithSocket"])
async def test_urql_reads_writes_and_subscribes(page, project, origin, scope, connector):
    await page.goto(origin)
    seen = await page.evaluate(
        """async ([connector, url, key, scope]) => {
          const client = urql[connector](url, key);
          const write = `mutation($scope: [String!]!) {
            remember(scope: $scope, memories: {text: "杭州", kind: FACT}) { memories { id } } }`;
          const pushed = await new Promise((resolve, onEnd) => {
            const onChange = ({ node }) =>
              node ? resolve(node.text) : client.mutation(write, { scope }).toPromise();
            urql.follow(client, { scope }, { onChange, onEnd });
          });
          const read = "query($scope: [String!]!) { memories(scope: $scope) { nodes { text } } }";
          const { data } = await client.query(read, { scope });
          const { error } = await urql[connector](url, "wrong").query(read, { scope });
          return [pushed, data.memories.nodes[0].text, error.graphQLErrors[0].extensions.code];
        }""",
        [connector, project.url, KEY, scope],
    )
    assert seen == ["杭州", "杭州", "UNAUTHENTICATED"]


async def test_the_guides_relay_list_pages_and_drops_all_that_is_erased(page, show, keyed, scope):
    texts = [f"note {n}" for n in range(22)]
    oldest, *_ = keyed.api.remember(scope, *dated(texts), wait=False)
    keyed.api.remember(scope, {"text": "derived", "sourceIds": [oldest["id"]]}, wait=False)
    newest_first, rows = ["derived", *texts[::-1]], page.locator("span")

    await show("Memories", scope=scope)
    await expect(rows).to_have_text(newest_first[:20])
    await page.get_by_text("Older").click()
    await expect(rows).to_have_text(newest_first)
    await expect(page.get_by_text("Older")).to_have_count(0)
    await page.get_by_text("Forget").last.click()
    await expect(rows).to_have_text(newest_first[1:-1])


@pytest.fixture(scope="module")
def parents(keyed):
    """Five messages about an entity, all of them sources of one memory."""
    scope = ["lists"]
    drafts = [each | {"kind": "MESSAGE"} for each in dated(ABOUT_BEA)]
    ids = [each["id"] for each in keyed.api.remember(scope, *drafts)]
    [memory] = keyed.api.remember(scope, {"text": "old", "kind": "SUMMARY", "sourceIds": ids})
    entities = 'query($scope: [String!]!) { entities(scope: $scope, name: "Bea") { nodes { id } } }'
    [entity] = keyed.api(entities, scope=scope)["nodes"]
    ids = {"root": "none", "memory": memory["id"], "entity": entity["id"]}
    return {parent: {"scope": scope, "id": each} for parent, each in ids.items()}


@pytest.mark.parametrize(
    ("parent", "order"),
    [("root", ABOUT_BEA[::-1]), ("memory", ABOUT_BEA), ("entity", ABOUT_BEA[::-1])],
)
async def test_relay_pages_both_ways(page, show, parents, parent, order):
    for size, button, shown in (
        ("first", "Next", [order[:2], order[:4], order]),
        ("last", "Previous", [order[-2:], order[-4:], order]),
    ):
        await show("List", parent=parent, variables=parents[parent] | {size: 2})
        for texts in shown:
            await expect(page.locator("span")).to_have_text(texts)
            await expect(page.locator("output")).to_have_text("5")
            if texts != order:
                await page.get_by_text(button).click()
        await expect(page.locator("button")).to_have_text(["Refetch"])


async def test_relay_refetches_through_node(page, show, keyed, parents):
    await show("List", parent="memory", variables=parents["memory"] | {"first": 2})
    await expect(page.locator("h1")).to_have_text("old")
    keyed.api.revise(parents["memory"]["id"], text="new")
    async with page.expect_request(lambda sent: "listsMemoryQuery" in (sent.post_data or "")):
        await page.get_by_text("Refetch").click()
    await expect(page.locator("h1")).to_have_text("new")

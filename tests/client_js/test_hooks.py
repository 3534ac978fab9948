"""The React hooks in Chromium: under StrictMode and a strict policy, on a page over plain HTTP."""

import asyncio
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import pytest_asyncio

from tests.client_js.browser import LAN_HOST, becomes, launched, opened

pytestmark = pytest.mark.asyncio(loop_scope="module")

POLICY = "default-src 'none'; script-src 'self'; connect-src http://127.0.0.1:* ws://127.0.0.1:*"
STATE = "page.shown.map((s) => [s.loading, s.error?.code ?? null, s.connection, s.texts])"


@pytest.fixture(scope="module")
def origin(package):
    script = (package / "test/dist/hooks-page.js").read_bytes()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            is_script = self.path == "/page.js"
            self.send_response(200)
            self.send_header("Content-Type", "text/javascript" if is_script else "text/html")
            self.send_header("Content-Security-Policy", POLICY)
            self.end_headers()
            self.wfile.write(script if is_script else b'<body><script src="/page.js"></script>')

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as pages:
        threading.Thread(target=pages.serve_forever).start()
        yield f"http://{LAN_HOST}:{pages.server_port}"
        pages.shutdown()


@pytest.fixture(scope="module")
def api(start_module_server, origin):
    return start_module_server("--cors-origins", origin, "--max-page", "10").api


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def browser(chromium):
    async with launched(chromium) as browser:
        yield browser


@pytest_asyncio.fixture(loop_scope="module")
async def page(browser, origin, api):
    async with opened(browser, origin) as page:
        await page.evaluate("url => { page.client = new page.Client({ url }) }", api.url)
        yield page


async def mount(page, *hooks):
    await page.evaluate("hooks => page.mount(...hooks)", [list(each) for each in hooks])


async def shows(page, *lists):
    await becomes(page, STATE, [[False, None, "live", each] for each in lists])


def in_year(year, **fields):
    return {"key": str(year), "text": str(year), "occurredAt": f"{year}-01-01"} | fields


async def test_a_list_pages_and_keeps_the_servers_order(page, api, scope):
    stored = api.remember(scope, *map(in_year, range(2001, 2025, 2)), wait=False)
    options = {"scope": scope, "first": 4, "totalCount": True}
    await mount(page, ("memories", options), ("memories", options | {"order": "OLDEST_FIRST"}))
    await shows(page, ["2023", "2021", "2019", "2017"], ["2001", "2003", "2005", "2007"])

    api.remember(scope, in_year(2020), in_year(2023, occurredAt="2002-01-01"), wait=False)
    api.forget(stored[0]["id"])
    oldest = ["2023", "2003", "2005", "2007"]
    await shows(page, ["2021", "2020", "2019", "2017"], oldest)

    # Twelve are more than this server gives in one page.
    for count, has_more in (8, True), (12, False):
        await page.evaluate("page.shown[0].loadMore(), page.shown[0].loadMore()")
        await shows(page, api_texts(api, scope)[:count], oldest)
        paging = await page.evaluate(
            "page.shown.map((s) => [s.hasMore, s.loadingMore, s.totalCount])"
        )
        assert paging[0] == [has_more, False, 12]


def api_texts(api, scope):
    first = api.page(scope, order="NEWEST_FIRST", first=10)
    rest = api.page(scope, order="NEWEST_FIRST", first=10, after=first["pageInfo"]["endCursor"])
    return [each["text"] for each in first["nodes"] + rest["nodes"]]


async def test_what_stops_matching_leaves_a_list(page, api, scope):
    both = {"tags": ["open"], "metadata": {"open": True}}
    task, _ = api.remember(
        scope, {"text": "Task"} | both, {"text": "Rome", "slot": "home"}, wait=False
    )
    filters = [{"tags": ["open"]}, {"metadata": [{"path": ["open"], "eq": True}]}, {"slot": "home"}]
    filters.append({"tags": []})
    await mount(page, *(("memories", {"scope": scope, "first": 5, "filter": f}) for f in filters))
    await shows(page, ["Task"], ["Task"], ["Rome"], ["Rome", "Task"])

    api.revise(task["id"], tags=[], metadata={})
    await shows(page, [], [], ["Rome"], ["Rome", "Task"])
    api.revise(task["id"], text="Again", **both)
    api.remember(scope, {"text": "Oslo", "slot": "home"}, wait=False)
    await shows(page, ["Again"], ["Again"], ["Oslo"], ["Oslo", "Again"])

    # The feed says nothing when this time comes.
    soon = (datetime.now(UTC) + timedelta(seconds=1.5)).isoformat()
    api.remember(scope, {"text": "Bern", "slot": "home", "validFrom": soon}, wait=False)
    await becomes(page, "page.shown[2].texts", ["Bern"], seconds=20)
    api.forget_scope(scope)
    await shows(page, [], [], [], [])


async def test_a_list_by_entity_follows_the_links_that_come_later(page, api, scope):
    entity = await page.evaluate("scope => page.client.upsertEntity('Oslo', { scope })", scope)
    await mount(
        page, ("memories", {"scope": scope, "first": 5, "filter": {"entityId": entity["id"]}})
    )
    await shows(page, [])
    api.remember(scope, "Ana flew to Oslo.", "Ben stayed.", wait=False)
    await becomes(page, "page.shown[0].texts", ["Ana flew to Oslo."], seconds=20)


async def test_one_scopes_data_is_never_shown_under_another(page, api, scope):
    scopes = {name: [*scope, name] for name in ("ana", "ben")}
    for name, each in scopes.items():
        api.remember(each, f"{name} drinks tea", wait=False)

    async def show(name):
        options = {"scope": scopes[name], "first": 5}
        recall = options | {"query": "tea", "mode": "KEYWORD"}
        await mount(page, ("memories", options), ("recall", recall), ("profile", options))

    for names in ["ana"], ["ben"], ["ana", "ben", "ana"]:
        for name in names:
            await show(name)
        await shows(page, *[[f"{name} drinks tea"]] * 3)
    renders = await page.evaluate("page.renders")
    assert all(texts in ([], [f"{shown[-1]} drinks tea"]) for shown, texts in renders)


async def test_many_hooks_share_a_socket_and_let_go_of_it(page, api, scope):
    sockets = []
    page.on("websocket", lambda socket: sockets.append(socket))
    await mount(page, *[("memories", {"scope": scope, "first": 5})] * 20)
    await shows(page, *[[]] * 20)
    kept = await page.evaluate(
        """async (scope) => {
          const metadata = { big: 2n ** 64n + 1n, float: 1e20 };
          await page.client.remember("Hello", { scope, metadata, wait: false });
          for await (const { node } of page.client.watch({ scope, snapshot: true })) {
            return [isSecureContext, String(node.metadata.big), typeof node.metadata.float];
          }
        }""",
        scope,
    )
    assert kept == [False, str(2**64 + 1), "number"]
    await shows(page, *[["Hello"]] * 20)

    (socket,) = sockets
    await asyncio.gather(socket.wait_for_event("close"), mount(page))


async def test_states_before_an_answer_and_after_a_refusal(page, api, scope):
    def token(seconds):
        document = "mutation($s: [String!]!, $t: Int!) { createToken(scope: $s, ttlSeconds: $t) "
        return api(document + "{ secret } }", s=scope, t=seconds)["secret"]

    api.remember(scope, "Tea", wait=False)
    await page.evaluate(
        """url => {
          window.asked = 0;
          const key = () => new Promise((resolve) => { window.give = resolve; asked++; });
          page.client = new page.Client({ url, key });
        }""",
        api.url,
    )
    options = {"scope": scope, "first": 5}
    await mount(
        page,
        ("memories", options),
        ("recall", options | {"query": "tea"}),
        ("memories", None),
        ("recall", options | {"query": " "}),
        ("memories", options | {"first": float("nan")}),
    )
    others = [[False, None, "closed", []]] * 2 + [[False, "BAD_INPUT", "closed", []]]
    await becomes(page, STATE, [[True, None, "connecting", []]] * 2 + others)

    brief = token(2)
    await page.evaluate("secret => give(secret)", brief)
    await becomes(page, "asked", 2)
    await page.evaluate("secret => give(secret)", brief)
    await becomes(page, STATE, [[False, "UNAUTHENTICATED", "closed", []]] * 2 + others)

    await page.evaluate("page.shown[0].retry(), page.shown[1].retry()")
    await becomes(page, "asked", 3)
    await page.evaluate("secret => give(secret)", token(600))
    await becomes(page, STATE, [[False, None, "live", ["Tea"]]] * 2 + others)

    await mount(page, ("profile", options | {"scope": "another"}))
    await becomes(page, f"{STATE}[0]", [False, "FORBIDDEN", "closed", []])


async def test_hooks_keep_their_data_through_a_rate_limit_and_a_fault(page, api, scope):
    api.remember(scope, "Tea", wait=False)
    await page.evaluate(
        """url => {
          window.sizes = new Set();
          page.client = new page.Client({ url, fetch: async (url, init) => {
            sizes.add(JSON.parse(init.body).variables.first);
            const errors = [{ message: "no", extensions: window.refusal }];
            return window.refusal ? Response.json({ errors }) : fetch(url, init);
          } });
        }""",
        api.url,
    )
    await mount(
        page, ("memories", {"scope": scope, "first": 1}), ("profile", {"scope": scope, "first": 1})
    )
    await shows(page, ["Tea"], ["Tea"])

    async def refused(extensions, action):
        before = await page.evaluate("page.shown[0].texts")
        await page.evaluate("extensions => { window.refusal = extensions }", extensions)
        await action()
        await becomes(page, f"{STATE}[0]", [False, None, "reconnecting", before])
        await page.evaluate("window.refusal = null")

    async def add():
        api.remember(scope, "Jam", wait=False)

    await refused({"code": "INTERNAL"}, add)
    await becomes(page, "page.shown.map((s) => s.connection)", ["live", "live"])
    await page.evaluate("sizes.clear()")
    rate = {"code": "LIMIT_EXCEEDED", "retryAfterSeconds": 0.01}
    await refused(rate, lambda: page.evaluate("page.shown[0].loadMore()"))
    await becomes(page, f"{STATE}[0]", [False, None, "live", ["Jam", "Tea"]])
    # The rate limit was not taken for a limit on a page's size.
    assert await page.evaluate("[...sizes]") == [2]

import json

import pytest
from playwright.async_api import expect

KEY = "a-key-for-the-headers-pane"
STORED = "JSON.stringify(localStorage)"


@pytest.fixture(scope="module")
def keyed(start_module_server):
    return start_module_server("--embedding-model", "/no/model", env={"REVERIE_ADMIN_KEY": KEY})


async def run_tab(page, name):
    await page.get_by_role("tab", name=name).get_by_role("button", name=name).click()
    await expect(page.get_by_role("region", name="Query Editor")).to_contain_text(f" {name} {{")
    await page.get_by_role("button", name="Execute query").click()
    return page.get_by_role("region", name="Result Window")


async def write_query(page, query):
    await page.get_by_role("region", name="Query Editor").click()
    await page.keyboard.press("ControlOrMeta+a")
    await page.keyboard.insert_text(query)


async def give_key(page, key):
    await page.get_by_label("Key", exact=True).fill(key)
    await page.keyboard.press("Enter")


async def test_the_starter_tabs_run_as_they_are(page, start_server):
    server = start_server()
    await page.goto(f"{server.url}/graphql")
    await expect(await run_tab(page, "Remember")).to_contain_text('"kind": "FACT"')

    result = await run_tab(page, "Recall")
    await expect(result).to_contain_text('"excerpt": "Alice is allergic to peanuts."')

    result = await run_tab(page, "Subscribe")
    await expect(result).to_contain_text("CHECKPOINT")
    await expect(result).to_contain_text("SNAPSHOT")
    server.api.remember(["demo"], "<b>Told</b> from elsewhere")
    await expect(result).to_contain_text("<b>Told</b> from elsewhere")


async def test_long_numbers_are_never_rounded_and_a_phone_shows_the_result(page, server, scope):
    number = "1234567890123456789"
    call = f'remember(scope: {json.dumps(scope)}, memories: [{{text: "a", metadata: %s}}])'
    await page.set_viewport_size({"width": 390, "height": 800})
    await page.goto(f"{server.url}/graphql")
    run = page.get_by_role("button", name="Execute query")
    result = page.get_by_role("region", name="Result Window")
    await write_query(
        page, f"mutation {{ {call % f'{{n: {number}}}'} {{ memories {{ metadata }} }} }}"
    )
    await run.click()
    await expect(result).to_contain_text(f'"n": {number}')
    assert (await result.bounding_box())["width"] > 250

    await write_query(page, f"mutation($m: JSON) {{ {call % '$m'} {{ memories {{ id }} }} }}")
    await page.get_by_role("button", name="Variables", exact=True).click()
    await page.get_by_role("region", name="Variables").locator(".CodeMirror").first.click()
    await page.keyboard.insert_text(f'{{"m": {{"n": {number}}}}}')
    await run.click()
    await expect(result).to_contain_text("Nothing was sent")


async def test_a_key_under_headers_is_sent_and_never_stored(page, keyed):
    await page.goto(f"{keyed.url}/graphql")
    await page.get_by_role("button", name="Not now").click()
    await page.get_by_role("button", name="Headers", exact=True).click()
    await page.get_by_role("region", name="Headers").click()
    await page.keyboard.insert_text(json.dumps({"Authorization": f"Bearer {KEY}"}))
    await write_query(page, "query Asked { viewer { role } }")
    # GraphiQL notes edits after a pause, and its history takes only the headers that it has noted.
    await page.wait_for_function("() => localStorage['graphiql:tabState']?.includes('Asked')")
    await expect(await run_tab(page, "Asked")).to_contain_text('"role": "ADMIN"')
    await write_query(page, 'subscription Followed { changes(scope: "quiet") { kind } }')
    await expect(await run_tab(page, "Followed")).to_contain_text("CHECKPOINT")
    await page.get_by_role("button", name="Show History").click()
    await page.get_by_role("button", name="Add favorite").first.click()
    stored = await page.evaluate("({ ...localStorage })")
    assert "Asked" in stored["graphiql:queries"]
    assert "Followed" in stored["graphiql:favorites"]
    assert KEY not in str(stored)


async def test_what_an_earlier_release_stored_loses_its_key_and_keeps_its_queries(page, keyed):
    await page.goto(f"{keyed.url}/static/graphiql/page.css")
    headers = json.dumps({"Authorization": "Bearer left-behind"})
    own = {"query": "query Mine { viewer { role } }", "variables": None, "headers": headers}
    tab = own | {"id": "1", "title": "Mine", "operationName": "Mine", "response": None}
    earlier = {
        "graphiql:headers": headers,
        "graphiql:shouldPersistHeaders": "true",
        "graphiql:query": own["query"],
        "graphiql:queries": json.dumps({"queries": [own]}),
        "graphiql:favorites": json.dumps({"favorites": [own]})[:-1],
        "graphiql:tabState": json.dumps({"activeTabIndex": 0, "tabs": [tab]}),
    }
    await page.evaluate("(entries) => { Object.assign(localStorage, entries) }", earlier)
    await page.goto(f"{keyed.url}/graphql")
    await expect(page.get_by_role("dialog")).to_be_visible()
    assert "left-behind" not in await page.evaluate(STORED)
    assert "Mine" in await page.evaluate("localStorage['graphiql:queries']")
    await give_key(page, KEY)
    await expect(await run_tab(page, "Mine")).to_contain_text('"role": "ADMIN"')


async def test_one_key_serves_docs_completion_every_tab_and_the_dashboard(page, keyed):
    _, key = keyed.client(KEY).create_key(['a"$&'], "WRITE")
    await page.goto(f"{keyed.url}/graphql")
    await give_key(page, "wrong")
    await expect(page.get_by_role("alert")).to_contain_text("not valid")
    await give_key(page, key)
    await expect(await run_tab(page, "Remember")).to_contain_text('"kind": "FACT"')
    assert len(keyed.client(key).texts(['a"$&', "demo"])) == 3
    await expect(await run_tab(page, "Recall")).to_contain_text("allergic to peanuts")
    await expect(await run_tab(page, "Subscribe")).to_contain_text("SNAPSHOT")

    await page.reload()
    await page.get_by_role("button", name="Show Documentation Explorer").click()
    await expect(page.get_by_role("link", name="MemoryInput", exact=True)).to_be_visible()
    await page.get_by_role("button", name="New tab").click()
    await write_query(page, "{ memoryC")
    await page.keyboard.type("o")
    await expect(page.get_by_role("option", name="memoryCounts")).to_be_visible()
    assert key not in await page.evaluate(STORED)

    await page.goto(keyed.url)
    await expect(page.get_by_role("link", name="GraphiQL")).to_be_visible()


async def test_a_refused_key_is_asked_for_again(page, keyed):
    admin = keyed.client(KEY)
    admin.remember(["one"], "Alice must avoid shellfish.", wait=False)
    admin.remember(["two"], "Alice must avoid gluten.", wait=False)
    keys = [admin.create_key([name], "READ") for name in ("one", "one", "one", "two")]

    def revoke(number):
        admin("mutation($id: ID!) { revokeKey(id: $id) { __typename } }", id=keys[number][0])

    await page.goto(f"{keyed.url}/graphql")
    await give_key(page, keys[0][1])
    await expect(page.get_by_role("tab")).to_have_count(2)
    revoke(0)
    result = await run_tab(page, "Recall")
    await expect(page.get_by_role("alert")).to_contain_text("no longer")
    await give_key(page, keys[1][1])
    await expect(result).to_contain_text("shellfish")

    await expect(await run_tab(page, "Subscribe")).to_contain_text("CHECKPOINT")
    revoke(1)
    await give_key(page, keys[2][1])
    await expect(result).to_contain_text("Press play to subscribe again")

    # A key for another scope takes the stored starter tabs with it.
    revoke(2)
    await page.get_by_role("button", name="Execute query").click()
    await give_key(page, keys[3][1])
    await expect(page.get_by_role("region", name="Query Editor")).to_contain_text('["two"]')
    await expect(await run_tab(page, "Recall")).to_contain_text("gluten")


async def test_checkpoints_do_not_push_changes_away(page, server, api, scope):
    def repeat_checkpoints(socket):
        """As a quarter of an hour would, after each change."""
        upstream, checkpoints = socket.connect_to_server(), []

        def forward(message):
            if '"node":null' in message.replace(" ", ""):
                checkpoints.append(message)
            for each in [message, *checkpoints[:1] * 60]:
                socket.send(each)

        upstream.on_message(forward)

    await page.route_web_socket("**/graphql", repeat_checkpoints)
    await page.goto(f"{server.url}/graphql")
    await write_query(
        page,
        f"subscription {{ c: changes(scope: {json.dumps(scope)}, types: [MEMORY])"
        " { node { ... on Memory { text } } } }",
    )
    await page.get_by_role("button", name="Execute query").click()
    result = page.get_by_role("region", name="Result Window")
    await expect(result).to_contain_text('"node": null')
    api.remember(scope, "first", "second", wait=False)
    await expect(result).to_contain_text("second")
    shown = await result.locator(".CodeMirror").evaluate("(pane) => pane.CodeMirror.getValue()")
    events = [event["data"]["c"] for event in json.loads(shown)["newestFirst"]]
    assert events[-2:] == [{"node": {"text": "first"}}, {"node": None}]
    assert events.count({"node": None}) == 1

"""What the clients stored is theirs again after a restore, under another scope and with new ids."""

from google.adk.events import Event, EventActions
from google.genai import types

from reverie.adk import ReverieMemoryService, ReverieSessionService
from reverie.langgraph import ReverieStore
from tests.engine.transfer.support import counts
from tests.server.mcp.editor import in_folder

USER = {"app_name": "shop", "user_id": "ana"}


def copy_of(reverie, scope):
    copy = [f"{scope[0]}-copy"]
    file = reverie("export", "-").stdout
    assert counts(reverie("import", "-", stdin=file, scope=copy)).endswith(" new")
    return copy


def said(text, **state):
    content = types.Content(role="user", parts=[types.Part(text=text)])
    return Event(author="user", content=content, actions=EventActions(state_delta=state))


async def test_adk(reverie, server, api, scope):
    sessions = ReverieSessionService(server.url, scope=scope)
    memory = ReverieMemoryService(server.url, scope=scope)
    session = await sessions.create_session(**USER, state={"app:open": True, "user:name": "Ana"})
    await sessions.append_events(session, [said("I like tea.", n=1), said("Forget this.", n=2)])
    await memory.add_session_to_memory(session)
    api.forget(api.page([*scope, "shop", "ana"])["nodes"][1]["id"])
    before = await sessions.get_session(**USER, session_id=session.id)
    copy = copy_of(reverie, scope)
    await sessions.close()
    await memory.close()

    sessions = ReverieSessionService(server.url, scope=copy)
    memory = ReverieMemoryService(server.url, scope=copy)
    session = await sessions.get_session(**USER, session_id=session.id)
    assert session.model_dump() == before.model_dump()
    await sessions.append_event(session, said("And cake."))
    await memory.add_session_to_memory(await sessions.get_session(**USER, session_id=session.id))
    await sessions.close()
    await memory.close()
    assert api.texts([*copy, "shop", "ana"]) == ["I like tea.", "And cake."]


def test_langgraph(reverie, server, scope):
    with ReverieStore(server.url, scope=scope) as store:
        store.put(("users", "ana"), "diet", {"likes": "tea", "cups": 2.0, "$": [None]})
        before = store.get(("users", "ana"), "diet")
    with ReverieStore(server.url, scope=copy_of(reverie, scope)) as store:
        assert store.get(("users", "ana"), "diet") == before
        store.put(("users", "ana"), "diet", {"likes": "cake"})
        assert [each.value for each in store.search(("users",), query="cake")] == [
            {"likes": "cake"}
        ]


async def test_mcp_and_sync(reverie, server, api, scope, tmp_path):
    (tmp_path / "notes.md").write_text("We deploy on Tuesdays.\n")

    async def use(where):
        async with in_folder(tmp_path, server.url, scope=where) as editor:
            await editor.remember("The cat is called Miso.")
            await editor.remember("We chose Postgres.", summary_of_session="monday")
            return (await editor("sync", folder="."))["summary"], await editor("context")

    _, briefing = await use(scope)
    summary, again = await use(copy := copy_of(reverie, scope))
    assert "unchanged" in summary
    assert sorted(again.split()) == sorted(briefing.split())
    assert api.texts(copy) == api.texts(scope)

"""One list of behaviours, for ADK's own SQLite service and for ours."""

import asyncio
from datetime import UTC, datetime

import pytest
from google.adk.errors import StaleSessionError
from google.adk.errors.already_exists_error import AlreadyExistsError
from google.adk.errors.session_not_found_error import SessionNotFoundError
from google.adk.events import Event, EventActions
from google.adk.sessions import Session
from google.adk.sessions.base_session_service import GetSessionConfig
from google.adk.sessions.sqlite_session_service import SqliteSessionService
from google.genai import types
from pydantic import create_model

from reverie.adk import ReverieSessionService
from tests.support.checks import collections_holding

ANA = {"app_name": "app", "user_id": "ana"}
LATER = 4_000_000_000.0


@pytest.fixture
async def ours(relay, scope):
    service = ReverieSessionService(relay.url, scope=scope)
    yield service
    await service.close()


@pytest.fixture(params=["sqlite", "reverie"])
def service(request, ours, tmp_path):
    return ours if request.param == "reverie" else SqliteSessionService(str(tmp_path / "db"))


def event(text="Hello", delta=None, **fields):
    content = types.Content(role="user", parts=[types.Part(text=text)])
    actions = EventActions(state_delta=delta or {})
    return Event(author="user", content=content, actions=actions, **fields)


async def reload(service, session, **config):
    return await service.get_session(
        app_name=session.app_name,
        user_id=session.user_id,
        session_id=session.id,
        config=GetSessionConfig(**config) if config else None,
    )


def texts(session):
    return [each.content.parts[0].text for each in session.events]


async def test_create_get_and_delete(service):
    named = await service.create_session(**ANA, session_id=" a/b ", state={"n": 1, "temp:x": 2})
    unnamed = await service.create_session(**ANA)
    assert (named.id, named.state, unnamed.state, bool(unnamed.id)) == ("a/b", {"n": 1}, {}, True)
    assert (await reload(service, named)).model_dump() == named.model_dump()
    with pytest.raises(AlreadyExistsError):
        await service.create_session(**ANA, session_id="a/b", state={"app:x": 1})
    assert await service.get_session(app_name="app", user_id="ben", session_id="a/b") is None
    assert await service.get_session(**ANA, session_id="") is None

    await service.append_event(named, event())
    for _ in range(2):
        await service.delete_session(**ANA, session_id=" a/b")
    assert await reload(service, named) is None
    with pytest.raises(SessionNotFoundError):
        await service.append_event(named, event())
    again = await service.create_session(**ANA, session_id="a/b")
    assert (again.state, (await reload(service, again)).events) == ({}, [])


async def test_state_is_shared_by_its_prefix(service):
    first = await service.create_session(**ANA, state={"app:a": 1, "user:u": 1, "s": {"x": 1}})
    delta = {"app:b": None, "user:u": 2, "s": {"y": 2**70}, "$a.b": 0.1 + 0.2, "temp:t": 1}
    appended = await service.append_event(first, event(delta=delta))
    lasting = {key: value for key, value in delta.items() if key != "temp:t"}
    assert first.state == {"app:a": 1} | delta
    stored = await reload(service, first)
    assert stored.state == {"app:a": 1} | lasting
    assert appended.actions.state_delta == stored.events[0].actions.state_delta == lasting

    assert (await service.create_session(**ANA)).state == {"app:a": 1, "app:b": None, "user:u": 2}
    ben = await service.create_session(app_name="app", user_id="ben")
    assert ben.state == {"app:a": 1, "app:b": None}
    assert (await service.create_session(app_name="other", user_id="ana")).state == {}
    await service.delete_session(**ANA, session_id=first.id)
    assert await service.get_user_state(**ANA) == {"u": 2}
    assert await service.get_user_state(app_name="app", user_id="ben") == {}


async def test_state_that_is_not_json(service):
    state = {"when": datetime(2025, 1, 1, tzinfo=UTC), "pair": (1, 2), "text": b"abc"}
    state |= {"set": {b"abc"}, "model": create_model("File", raw=bytes)(raw=b"\xff\xfe\x00")}
    session = await service.create_session(**ANA, state=state)
    expected = {"when": "2025-01-01T00:00:00Z", "pair": [1, 2], "text": "abc"}
    expected |= {"set": ["abc"], "model": {"raw": "//4A"}}
    assert (await reload(service, session)).state == expected


async def test_events_come_back_whole_and_partial_ones_not_at_all(service):
    session = await service.create_session(**ANA)
    parts = [
        types.Part(inline_data=types.Blob(data=bytes(range(256)) * 4000, mime_type="image/png")),
        types.Part(function_call=types.FunctionCall(id="c", name="f", args={"a.b": [None, 1.5]})),
        types.Part(text="Hm", thought=True, thought_signature=b"\xff"),
    ]
    whole = Event(
        author="agent",
        invocation_id="i1",
        branch="a.b",
        content=types.Content(role="model", parts=parts),
        long_running_tool_ids={"c"},
        custom_metadata={"k": "v"},
        usage_metadata=types.GenerateContentResponseUsageMetadata(total_token_count=3),
        actions=EventActions(artifact_delta={"f": 1}, transfer_to_agent="other"),
    )
    partial = event(delta={"n": 1}, partial=True)
    assert await service.append_events(session, [partial, whole]) == [partial, whole]
    await service.append_event(session, partial)
    stored = await reload(service, session)
    assert (stored.events, session.events, stored.state) == ([whole], [whole], {})
    assert session.last_update_time == whole.timestamp
    assert stored.last_update_time == pytest.approx(whole.timestamp, abs=0.001)


async def test_get_session_config(service):
    session = await service.create_session(**ANA)
    moments = {"d": 1.0006, "a": 0, "b": 1.0002, "c": 1.0004, "e": 2}
    events = [event(name, {name: 1}, timestamp=LATER + at) for name, at in moments.items()]
    await service.append_events(session, events)
    for config, expected in [
        ({}, "abcde"),
        ({"num_recent_events": 0}, ""),
        ({"num_recent_events": 2}, "de"),
        ({"num_recent_events": 9}, "abcde"),
        ({"after_timestamp": LATER + 1.0004}, "cde"),
        ({"after_timestamp": LATER + 1, "num_recent_events": 3}, "cde"),
        ({"after_timestamp": LATER + 9}, ""),
    ]:
        found = await reload(service, session, **config)
        assert ("".join(texts(found)), len(found.state)) == (expected, 5), config


async def test_a_long_session(service):
    session = await service.create_session(**ANA)
    await service.append_events(session, [event(str(n), timestamp=LATER) for n in range(230)])
    assert texts(await reload(service, session)) == [str(n) for n in range(230)]
    assert texts(await reload(service, session, num_recent_events=120))[0] == "110"


async def test_of_concurrent_writers_one_wins(service):
    session = await service.create_session(**ANA)
    copies = [await reload(service, session) for _ in range(4)]
    appends = [
        service.append_event(copy, event(str(n), {f"user:{n}": 1, f"app:{n}": 1}, timestamp=LATER))
        for n, copy in enumerate(copies)
    ]
    outcomes = await asyncio.gather(*appends, return_exceptions=True)
    [won] = [n for n, each in enumerate(outcomes) if not isinstance(each, StaleSessionError)]
    stored = await reload(service, session)
    assert (texts(stored), stored.state) == ([str(won)], {f"user:{won}": 1, f"app:{won}": 1})
    assert [bool(copy.events or copy.state) for copy in copies] == [n == won for n in range(4)]
    await service.append_event(copies[won], event(timestamp=LATER + 1))


async def test_a_session_that_went_through_json(service):
    session = await service.create_session(**ANA)
    await service.append_event(session, event(timestamp=LATER + 0.0009999))
    fresh, stale = (Session.model_validate_json(session.model_dump_json()) for _ in range(2))
    await service.append_event(fresh, event(timestamp=LATER + 1))
    with pytest.raises(StaleSessionError):
        await service.append_event(stale, event(timestamp=LATER + 2))


async def test_a_session_that_was_made_again_is_another(service):
    old = await service.create_session(**ANA, session_id="s")
    await service.delete_session(**ANA, session_id="s")
    await service.create_session(**ANA, session_id="s")
    with pytest.raises(StaleSessionError):
        await service.append_event(old, event())


async def test_listing(service):
    for user, name, moment in [("ana", "late", 2), ("ben", "middle", 1), ("ana", "early", 0)]:
        session = await service.create_session(app_name="app", user_id=user, session_id=name)
        delta = {"user:name": user, "app:n": moment, "own": name}
        await service.append_event(session, event(delta=delta, timestamp=LATER + moment))
    await service.create_session(app_name="other", user_id="ana")
    everyone = (await service.list_sessions(app_name="app")).sessions
    assert [(s.id, s.user_id, s.events, s.state) for s in everyone] == [
        (name, user, [], {"own": name, "app:n": 0, "user:name": user})
        for name, user in [("early", "ana"), ("middle", "ben"), ("late", "ana")]
    ]
    assert [s.id for s in (await service.list_sessions(**ANA)).sessions] == ["early", "late"]
    assert (await service.list_sessions(app_name="none")).sessions == []


async def test_listing_takes_one_request(ours, relay):
    for user in "abcde":
        await ours.create_session(app_name="app", user_id=user, state={"user:name": user})
    before = relay.requests
    listed = (await ours.list_sessions(app_name="app")).sessions
    assert ([s.state["user:name"] for s in listed], relay.requests - before) == (list("abcde"), 1)


async def test_an_append_whose_answer_is_lost_is_neither_doubled_nor_stale(ours, relay):
    relay.lose_answers()
    session = await ours.create_session(**ANA)
    relay.lose_answers()
    before, first = session.model_copy(deep=True), event("one")
    for each in (session, before):
        await ours.append_event(each, first)
    await ours.append_event(session, event("two"))
    assert texts(await reload(ours, session)) == ["one", "two"]


async def test_tasks_that_share_a_session_take_turns(ours):
    session = await ours.create_session(**ANA)
    await asyncio.gather(*(ours.append_event(session, event(name)) for name in "abc"))
    assert texts(session) == texts(await reload(ours, session)) == list("abc")


async def test_a_cancelled_append_leaves_the_session_usable_and_may_be_repeated(ours):
    session, first = await ours.create_session(**ANA), event("one", {"temp:t": 1})
    appending = asyncio.create_task(ours.append_event(session, first))
    await asyncio.sleep(0)
    appending.cancel()
    with pytest.raises(asyncio.CancelledError):
        await appending
    await ours.append_events(session, [first, event("two")])
    assert texts(session) == texts(await reload(ours, session)) == ["one", "two"]


async def test_state_with_no_json_form_is_still_stored(ours):
    odd = create_model("Score", n=float)(n=float("nan"))
    session = await ours.create_session(**ANA, state={"s": [odd], "f": {1: len}})
    assert session.state == {"s": [{"n": None}], "f": {"1": "<built-in function len>"}}


async def test_forgetting_a_user_leaves_the_apps_state(ours, api, scope, marker, shared_database):
    session = await ours.create_session(app_name="app", user_id=marker, state={"app:n": 1})
    await ours.append_event(session, event(marker, {"user:a": marker, "b": marker}))
    api.forget_scope([*scope, "app", marker])
    assert collections_holding(shared_database, marker) == []
    assert (await ours.create_session(**ANA)).state == {"app:n": 1}

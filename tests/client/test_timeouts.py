"""An adapter's `timeout` covers a whole call. Without it, each of these would take minutes."""

import asyncio
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from google.adk.events import Event
from google.adk.memory.memory_entry import MemoryEntry
from google.adk.sessions import Session
from google.genai import types
from langgraph.store.base import GetOp

from reverie import BadInput, Unavailable
from reverie.adk import ReverieMemoryService, ReverieSessionService
from reverie.langgraph import ReverieStore
from tests.client.dripping import ENDLESS_BODY, ENDLESS_HEADER, GIVE_UP_SECONDS, dripping

ANA = {"app_name": "app", "user_id": "ana"}
HELLO = types.Content(role="user", parts=[types.Part(text="Hello")])


class Silent:
    """A server that lets clients connect, and never answers."""

    def __init__(self, listener):
        self._listener = listener
        self.address = f"127.0.0.1:{listener.getsockname()[1]}"
        self.url = f"http://{self.address}"

    def connections(self):
        """How many were made since this was last asked."""
        self._listener.setblocking(False)
        count = 0
        while True:
            try:
                self._listener.accept()[0].close()
            except BlockingIOError:
                return count
            count += 1


@pytest.fixture
def silent():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield Silent(listener)


async def fail_together(*calls):
    for error in await asyncio.gather(*calls, return_exceptions=True):
        assert isinstance(error, Unavailable)
        assert "timed out" in str(error)


async def fail_in_every_adapter(url):
    memory = ReverieMemoryService(url, timeout=0.1)
    sessions = ReverieSessionService(url, timeout=0.1)
    session = Session(id="s", **ANA)
    with ReverieStore(url, timeout=0.1) as store:
        await fail_together(
            store.aget(("a",), "k"),
            memory.search_memory(**ANA, query="hello"),
            sessions.get_session(**ANA, session_id="s"),
            *(sessions.append_event(session, Event(author="user")) for _ in range(2)),
        )
    await memory.close()
    await sessions.close()


async def test_every_call_of_the_memory_service_gives_up_without_a_retry(silent):
    memory = ReverieMemoryService(silent.url, timeout=0.1)
    events = [Event(author="user", content=HELLO)]
    for call in (
        memory.search_memory(**ANA, query="hello"),
        memory.add_session_to_memory(Session(id="s", **ANA, events=events)),
        memory.add_memory(**ANA, memories=[MemoryEntry(content=HELLO)]),
        memory.delete_memory(**ANA, memory_id="m"),
    ):
        await fail_together(call)
        assert silent.connections() <= 1
    await memory.close()


async def test_every_call_of_the_session_service_gives_up_without_a_retry(silent):
    sessions = ReverieSessionService(uri=f"reverie://{silent.address}?scope=a&timeout=0.1")
    for call in (
        sessions.create_session(**ANA),
        sessions.get_session(**ANA, session_id="s"),
        sessions.list_sessions(**ANA),
        sessions.delete_session(**ANA, session_id="s"),
        sessions.get_user_state(**ANA),
        sessions.append_event(Session(id="s", **ANA), Event(author="user")),
    ):
        await fail_together(call)
        assert silent.connections() <= 1
    await sessions.close()


async def test_the_wait_for_a_thread_counts(silent):
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(1))
    release = threading.Event()
    busy = asyncio.get_running_loop().run_in_executor(None, release.wait, GIVE_UP_SECONDS)
    await fail_in_every_adapter(silent.url)
    release.set()
    assert await busy
    assert silent.connections() == 0


@pytest.mark.parametrize("start", [ENDLESS_HEADER, ENDLESS_BODY], ids=["header", "body"])
def test_an_answer_that_never_ends_is_given_up(start):
    with dripping(start) as (url, ends):
        with ReverieStore(url, timeout=0.1) as store, pytest.raises(Unavailable, match="timed out"):
            store.get(("a",), "k")
        # This also waits for the loop's threads, so none of them may be left reading.
        asyncio.run(fail_in_every_adapter(url))
        assert "gave up" not in ends.queue


def test_a_body_that_was_given_up_is_not_read_on():
    with dripping(ENDLESS_BODY) as (url, ends), ReverieStore(url, timeout=0.5) as store:
        with pytest.raises(Unavailable, match="timed out"):
            store.get(("a",), "k")
        assert ends.get(timeout=GIVE_UP_SECONDS) == "dropped"


def test_the_requests_of_a_call_share_the_time(relay, scope):
    relay.delay = 0.1
    store = ReverieStore(relay.url, scope=scope, timeout=0.45)
    with store, pytest.raises(Unavailable, match="timed out"):
        store.batch([GetOp(("a",), str(n)) for n in range(20)])
    assert relay.requests <= 5


def test_an_outage_is_retried_within_the_time_and_no_longer(relay, scope):
    with ReverieStore(relay.url, scope=scope, timeout=30) as store:
        relay.lose_answers(2)
        assert (store.get(("a",), "k"), relay.requests) == (None, 3)
    with ReverieStore(relay.url, scope=scope, timeout=0.3) as store:
        relay.lose_answers(5)
        with pytest.raises(Unavailable):
            store.get(("a",), "k")
    assert relay.cuts


@pytest.mark.parametrize("timeout", [0, -1, float("nan"), float("inf"), "soon"])
def test_a_bad_timeout_is_refused(silent, timeout):
    for adapter in (ReverieStore, ReverieMemoryService, ReverieSessionService):
        with pytest.raises(BadInput, match="timeout"):
            adapter(silent.url, timeout=timeout)
    with pytest.raises(BadInput, match="timeout"):
        ReverieMemoryService(uri=f"reverie://{silent.address}?timeout={timeout}")

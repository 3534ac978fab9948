import asyncio
import re
from contextlib import ExitStack

import pytest

from reverie import AsyncClient, Client
from tests.client.awaiting import Awaiting
from tests.client.relay import Relay
from tests.support.server import PROJECT


@pytest.fixture(autouse=True)
def environment(server, monkeypatch):
    monkeypatch.setenv("REVERIE_URL", server.url)
    monkeypatch.delenv("REVERIE_KEY", raising=False)
    monkeypatch.setenv("LANGSMITH_TRACING", "false")


@pytest.fixture
def relay(server):
    with Relay(server.port) as running:
        yield running


@pytest.fixture
def blocks_of():
    def read(page, language="python"):
        text = (PROJECT / "docs" / f"{page}.md").read_text()
        return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)

    return read


@pytest.fixture(params=["blocking", "async"])
def connect(request):
    with ExitStack() as stack:

        def make(*args, **kwargs):
            if request.param == "blocking":
                return stack.enter_context(Client(*args, **kwargs))
            client = Awaiting(stack.enter_context(asyncio.Runner()), AsyncClient(*args, **kwargs))
            stack.callback(client.close)
            return client

        yield make


@pytest.fixture
def client(connect):
    return connect()

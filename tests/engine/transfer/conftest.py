import secrets
from types import SimpleNamespace

import pytest

from tests.engine.transfer.support import fill
from tests.server.cli.conftest import error_of, load, reverie

__all__ = ["error_of", "load", "reverie"]


@pytest.fixture(scope="session")
def original(server):
    """A scope with everything in it, which no test changes, and its export."""
    scope = [f"original-{secrets.token_hex(6)}"]
    fill(server.api, scope)
    return SimpleNamespace(
        scope=scope, file=server.api.http.get("/export", params={"scope": scope}).text
    )

"""The tests in client-js/test, which call a real server from Node.js."""

import pytest

from tests.client_js.programs import run_tests


@pytest.mark.parametrize("name", ["calls", "retries", "watch", "ai"])
def test_in_node(package, server, name):
    run_tests(package / f"test/dist/{name}.test.js", server)

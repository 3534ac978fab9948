import pytest

from tests.support.graph import Graph


@pytest.fixture
def graph(api, scope):
    return Graph(api, scope)

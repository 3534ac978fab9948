import pytest

from tests.llm.model import ScriptedModel


@pytest.fixture(scope="module")
def module_model():
    with ScriptedModel() as server:
        yield server
        server.released.set()
        server.shutdown()


@pytest.fixture
def model(module_model):
    yield module_model
    module_model.reset()

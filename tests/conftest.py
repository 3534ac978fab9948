import gc
import os
import secrets
import signal
from contextlib import ExitStack

import pymongo
import pytest

from engine.assembly import EngineSettings, open_engine
from engine.models.files import TOKENIZER, locate
from engine.models.parser_files import installed_model
from engine.models.updates.model import BASE, WEIGHTS
from server.embedded.binary import find_mongod
from server.embedded.supervisor import embedded_mongo
from tests.support.client import Api
from tests.support.cluster import database_folder
from tests.support.server import ForkedServer

pytest_plugins = ["tests.support.seeds"]

SHARED_DATABASE = "shared"
SLOWEST = {
    "faults",
    "erasure",
    "feed",
    "models",
    "security",
    "static",
    "store",
    "test_packaging.py",
}

# The tests start many processes, and without this each would compile every module anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# A run in a shell's background ignores Ctrl-C, and so would the processes that tests send it to.
signal.signal(signal.SIGINT, signal.default_int_handler)
# Imports and large inputs make many objects and few cycles, so look for those less often.
gc.set_threshold(50_000)


def pytest_collection_modifyitems(items):
    """Files that need no shared server go first, since even an idle one costs a twentieth of a
    core. Slow ones lead each half, so that the run does not end with one worker busy.
    """
    sharing = {item.path for item in items if "server" in item.fixturenames}
    items.sort(key=lambda item: (item.path in sharing, SLOWEST.isdisjoint(item.path.parts[-2:])))
    # The agent frameworks' modules are now loaded, and every full collection would walk them.
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def _downloads_are_installed():
    """Before any test, which may run an event loop, move the cache or cut the network."""
    find_mongod(print)
    installed_model()
    for name in (TOKENIZER, WEIGHTS):
        locate(BASE, name)


@pytest.fixture(scope="session")
def mongo_uri():
    with database_folder() as folder, embedded_mongo(folder, print) as uri:
        yield uri


@pytest.fixture(scope="session")
def mongo(mongo_uri):
    with pymongo.MongoClient(mongo_uri, tz_aware=True) as client:
        yield client


def _starter(stack, mongo_uri, folder, default_database):
    def start(*flags, database=default_database, env=None, uri=mongo_uri):
        log = folder / f"server-{secrets.token_hex(3)}.log"
        started = ForkedServer(["--mongo-uri", uri, "--database", database, *flags], log, env)
        stack.callback(started.close)
        return started.start()

    return start


@pytest.fixture(scope="session")
def server(mongo_uri, tmp_path_factory):
    """One server for all the tests that can keep to a scope of their own."""
    with ExitStack() as stack:
        yield _starter(stack, mongo_uri, tmp_path_factory.mktemp("server"), SHARED_DATABASE)()


@pytest.fixture(scope="module")
def start_module_server(mongo_uri, tmp_path_factory):
    """Like `start_server`, for servers that all the tests of a module use."""
    with ExitStack() as stack:
        database = f"test_{secrets.token_hex(6)}"
        yield _starter(stack, mongo_uri, tmp_path_factory.mktemp("server"), database)


@pytest.fixture
def api(server):
    client = Api(server.url)
    yield client
    client.close()


@pytest.fixture
def shared_database(server, mongo):
    """The shared server's database, for looking behind the API."""
    return mongo[SHARED_DATABASE]


@pytest.fixture
def scope():
    return [f"test-{secrets.token_hex(6)}"]


@pytest.fixture
def marker():
    """A word that is nowhere else, and that reads as a name."""
    return "Zq" + "".join(secrets.choice("bdgkmptvz") + secrets.choice("aiou") for _ in range(6))


@pytest.fixture
def database_name():
    return f"test_{secrets.token_hex(6)}"


@pytest.fixture
def start_server(mongo_uri, database_name, tmp_path):
    """Starts servers of the test's own. They share one new database unless told otherwise."""
    with ExitStack() as stack:
        yield _starter(stack, mongo_uri, tmp_path, database_name)


@pytest.fixture
async def engine(mongo_uri, database_name):
    """An engine in this process on a new database, for faults that the API cannot cause."""
    async with open_engine(mongo_uri, database_name, EngineSettings()) as opened:
        yield opened

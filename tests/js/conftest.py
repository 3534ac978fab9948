import pytest

from tests.js.project import install_packages


@pytest.fixture(scope="session")
def packages(tmp_path_factory):
    # The parent of a worker's temporary folder is the same for all of them.
    install_packages(tmp_path_factory.getbasetemp().parent / "npm-clients.lock")

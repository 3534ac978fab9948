import os
import shutil

import pytest
from filelock import FileLock

from tests.client_js.programs import INSTALL, PACKAGE, run
from tests.server.api.static.conftest import chromium  # noqa: F401
from tests.support.server import PROJECT


def is_older(made, *sources):
    return not made.exists() or any(made.stat().st_mtime < each.stat().st_mtime for each in sources)


@pytest.fixture(scope="session")
def package(tmp_path_factory):
    """client-js/, with its packages installed, and itself and its tests built."""
    if not shutil.which("npm"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("npm is not installed")
    installed, built = PACKAGE / "node_modules/.package-lock.json", PACKAGE / "test/dist/.built"
    # The workers of a run have their temporary folders side by side.
    with FileLock(tmp_path_factory.getbasetemp().parent / "client-js.lock"):
        if is_older(installed, PACKAGE / "package-lock.json"):
            run("npm", "ci", *INSTALL)
        sources = [
            path
            for pattern in ("*.json", "src/**/*", "scripts/*", "test/**/*", "example/*")
            for path in PACKAGE.glob(pattern)
            if {"generated", "dist"}.isdisjoint(path.relative_to(PACKAGE).parts)
        ]
        if is_older(built, PROJECT / "schema/schema.graphql", *sources):
            run("node", "scripts/build.js")
            run("node", "scripts/build-tests.js")
            built.touch()
    return PACKAGE

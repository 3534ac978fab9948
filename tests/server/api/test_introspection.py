"""Older graphql-core builds the schema. tests/js does the same with graphql-js."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.js.project import require
from tests.support.server import PROJECT


# The first of 3.2 knows the fewest directive locations, and the last has the most options.
@pytest.mark.parametrize("version", ["3.2.0", "3.2.15"])
def test_graphql_core_builds_the_schema(server, tmp_path, version):
    require("uv")
    install = ["uv", "pip", "install", "--python", sys.executable, "--target", tmp_path]
    subprocess.run([*install, f"graphql-core=={version}"], cwd=tmp_path, check=True)
    client = Path(__file__).with_name("graphql_core_client.py")
    printed = subprocess.check_output(
        [sys.executable, client, f"{server.url}/graphql", PROJECT / "schema/schema.graphql"],
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        text=True,
    )
    assert printed.strip() == version

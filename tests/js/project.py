"""A folder like a user's project: the npm packages, the guide's files, and a server to call."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from filelock import FileLock

from tests.support.server import PROJECT, clean_environment

HERE = Path(__file__).parent
KEY = "a-key-for-the-npm-clients"
GUIDE = PROJECT / "docs/guides/graphql-clients.md"


def require(program):
    if not shutil.which(program):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")


def install_packages(lock):
    """`lock` is a file that every worker of the run shares."""
    require("npm")
    pinned, installed = HERE / "package-lock.json", HERE / "node_modules" / ".package-lock.json"
    with FileLock(lock):
        if not installed.exists() or installed.stat().st_mtime < pinned.stat().st_mtime:
            install = ["npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund"]
            subprocess.run([*install, "--no-update-notifier"], cwd=HERE, check=True)


class Project:
    def __init__(self, folder, server):
        self.folder = folder
        self.url = f"{server.url}/graphql"
        (folder / "node_modules").symlink_to(HERE / "node_modules")
        shutil.copy(PROJECT / "schema/schema.graphql", folder)
        self.write("package.json", '{"type": "module"}')
        # Each block of code in the guide has its file's name on the first line.
        for name, code in re.findall(r"```\w+\n// (\S+)\n(.*?)```", GUIDE.read_text(), re.S):
            self.write(name, code)

    def write(self, name, text):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text(text)

    def node(self, *arguments, **variables):
        """What the program printed."""
        server = {"GRAPHQL_URL": self.url, "GRAPHQL_KEY": KEY}
        done = subprocess.run(
            ["node", *arguments],
            cwd=self.folder,
            env=clean_environment(GUIDE=self.folder.as_uri(), **server, **variables),
            capture_output=True,
            text=True,
            timeout=200,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout + done.stderr

    def test(self, script, **variables):
        printed = self.node(HERE / f"{script}.test.js", **variables)
        assert re.search(r"pass [1-9]", printed), printed

"""Installed copies do the main job, with the checkout nowhere on their path."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support.server import PROJECT, Server, clean_environment


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as one commit, so that uncommitted changes are tested too."""
    if not (shutil.which("uv") and shutil.which("git")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Needs uv and git on PATH.")
    copy = tmp_path_factory.mktemp("packaging") / "reverie"
    shutil.copytree(
        PROJECT, copy, ignore=shutil.ignore_patterns(".*", "node_modules", "dist", "generated")
    )
    shutil.copy(PROJECT / ".gitignore", copy)
    # Neither the user's settings nor a calling hook's GIT_DIR may apply to this repository.
    env = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull}
    git = ["git", "-C", copy, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for step in (["init"], ["add", "."], ["commit", "-m", "The working tree"]):
        run(*git, *step, env=env)
    return copy


def wheel(repository, folder):
    # By way of the source archive, as a release is built.
    run("uv", "build", "--out-dir", folder, repository)
    return next(folder.glob("*.whl"))


def git_address(repository, folder):
    return f"git+{repository.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_address])
def test_an_installed_copy_remembers_and_recalls(source, repository, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # The second install replaces the first, and keeps the dependencies that it has compiled.
    tools = repository.with_name("tools")
    tool_folders = {"UV_TOOL_DIR": str(tools), "UV_TOOL_BIN_DIR": str(tmp_path)}
    pins = ["--python", sys.executable, "--constraints", repository / "constraints.txt"]
    package = source(repository, tmp_path / "dist")
    run("uv", "tool", "install", *pins, package, env=os.environ | tool_folders)

    reverie, outside = tmp_path / "reverie", {"PYTHONPATH": ""}
    server = Server(["--data-dir", "data"], tmp_path / "log", outside, command=[reverie])
    try:
        api = server.start().api
        api.remember(["notes"], "Our puppy is called Biscuit.", "The invoice is due on Friday.")
        command = [reverie, "recall", "pet dog", "--url", server.url, "--scope", "notes"]
        hits = run(*command, env=clean_environment(**outside))
        assert "Biscuit" in hits.partition("invoice")[0], "it did not come first by meaning"

        assert "GraphiQL" in api.http.get("/graphql", headers={"Accept": "text/html"}).text
        static = repository / "server" / "api" / "static"
        for asset in static.rglob("*.*"):
            served = api.http.get(f"/static/{asset.relative_to(static).as_posix()}")
            assert served.content == asset.read_bytes(), asset
    finally:
        server.close()


def test_the_client_installs_alone(repository, server, scope, tmp_path):
    address = f"{git_address(repository, tmp_path)}#subdirectory=client"
    run("uv", "venv", "--python", sys.executable, tmp_path / "agent", cwd=tmp_path)
    python = tmp_path / "agent" / "bin" / "python"
    pins = ["--constraints", repository / "constraints.txt"]
    run("uv", "pip", "install", "--python", python, *pins, address, cwd=tmp_path)
    script = (
        "import sys, importlib.resources, importlib.util, reverie\n"
        "assert not importlib.util.find_spec('engine')\n"
        "assert (importlib.resources.files(reverie) / 'py.typed').is_file()\n"
        "print(reverie.Client(sys.argv[1]).remember('Hello', scope=sys.argv[2]).text)"
    )
    assert run(python, "-I", "-c", script, server.url, *scope) == "Hello\n"

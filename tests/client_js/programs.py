import re
import subprocess

from tests.support.server import PROJECT, clean_environment

PACKAGE = PROJECT / "client-js"
INSTALL = ["--ignore-scripts", "--no-audit", "--no-fund"]


def run(*command, cwd=PACKAGE, **variables):
    """What a command printed. It must succeed."""
    environment = clean_environment(npm_config_update_notifier="false", **variables)
    done = subprocess.run(
        command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=200
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def run_tests(script, server):
    # Node.js 20 has WebSocket only with this flag.
    flags = ["--experimental-websocket", "--test-reporter=tap"]
    printed = run("node", *flags, script, TEST_URL=server.url)
    assert re.search(r"^# pass [1-9]", printed, re.MULTILINE), printed

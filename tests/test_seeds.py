"""A generated test's failure comes again from the command that is printed with it."""

import re
import shlex
import subprocess
import sys

from tests.support.server import PROJECT, clean_environment

GENERATED = """
from hypothesis import Phase, given, settings, strategies as st

@settings(phases=[Phase.generate], max_examples=150)
@given(st.text())
def draw(drawn, text):
    drawn.append(text)

def test_generated(seed):
    drawn = []
    draw(drawn)
    raise AssertionError(f"drew {seed} {ascii(drawn)}")
"""


def test_a_failure_among_other_tests_repeats_alone(tmp_path):
    (tmp_path / "test_generated.py").write_text(GENERATED)
    (tmp_path / "test_other.py").write_text("import constants")
    (tmp_path / "constants.py").write_text(f"WORDS = {[f'word{n}' for n in range(1000)]}")

    def failure(*arguments, in_ci):
        environment = clean_environment(
            CI=in_ci,
            PYTEST_DISABLE_PLUGIN_AUTOLOAD="1",
            HYPOTHESIS_STORAGE_DIRECTORY=str(PROJECT / ".hypothesis"),  # It holds caches.
        )
        plugins = ["-pxdist.plugin", "-p_hypothesis_pytestplugin", "-ptests.support.seeds"]
        command = [
            sys.executable,
            "-m",
            "pytest",
            *plugins,
            "--assert=plain",
            "--tb=short",
            *arguments,
        ]
        ended = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        drawn = re.search(r"^E +AssertionError: (drew .*)", ended.stdout, re.MULTILINE)
        assert drawn, ended.stdout + ended.stderr
        return drawn[1], re.search(r"^uv run pytest (.*)", ended.stdout, re.MULTILINE)[1]

    drawn, arguments = failure("-n1", in_ci="")
    assert failure(*shlex.split(arguments), in_ci="true") == (drawn, arguments)

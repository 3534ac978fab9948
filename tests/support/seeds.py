"""A pytest plugin that gives every generated test one seed, and prints it with a failure.

Hypothesis tests use the seed by themselves; other tests take the `seed` fixture.
"""

import os
import secrets
import shlex
import sys
from unittest import mock

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

# Hypothesis also draws the constants that it finds in whichever project modules are loaded, so a
# test would get other examples when run alone. This keeps it to those that conftest.py loads.
_ENGINE_FILES = {
    module.__file__ for name, module in sys.modules.items() if name.startswith("engine.")
}
mock.patch.object(providers, "is_local_module_file", _ENGINE_FILES.__contains__).start()

# This replaces Hypothesis's profile for CI, which ignores a seed.
settings.register_profile(
    "seeded",
    settings.get_profile("default"),
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
    database=None,
)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config):
    if hasattr(config, "workerinput"):
        config.option.hypothesis_seed = config.workerinput["seed"]
    elif config.option.hypothesis_seed is None:
        # In CI it is fixed, so that a commit that passed passes again.
        config.option.hypothesis_seed = "1" if os.environ.get("CI") else str(secrets.randbits(30))


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node):
    node.workerinput["seed"] = node.config.option.hypothesis_seed


def pytest_report_header(config):
    return f"seed: {config.option.hypothesis_seed}"


@pytest.fixture(scope="session")
def seed(pytestconfig):
    return int(pytestconfig.option.hypothesis_seed)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.failed and ("seed" in item.fixturenames or item.get_closest_marker("hypothesis")):
        option = f"--hypothesis-seed={item.config.option.hypothesis_seed}"
        command = ["uv", "run", "pytest", "-n0", option, item.nodeid]
        report.sections.append(("To repeat this failure", shlex.join(command)))
    return report

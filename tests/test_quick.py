"""`pytest @tests/quick.txt` keeps up with the suite."""

from tests.support.server import PROJECT

LISTED = [line for line in (PROJECT / "tests/quick.txt").read_text().split() if line[0] != "-"]


def test_all_that_it_lists_exists():
    for line in LISTED:
        path, _, name = line.partition("::")
        assert (PROJECT / path).exists(), line
        assert not name or f"def {name}(" in (PROJECT / path).read_text(), line


def test_it_has_something_of_every_package():
    tests = (PROJECT / "tests").glob("*/*/test_*.py")
    packages = {test.parent.relative_to(PROJECT).as_posix() for test in tests}
    assert packages - {"/".join(line.split("/")[:3]) for line in LISTED} == set()

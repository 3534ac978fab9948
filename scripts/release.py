"""Records this checkout as a release, in tests/release/releases/ under its version.

The tests then hold every later commit to it, as they do to each release before.
"""

import subprocess
import sys

from scripts.generated import PROJECT

if __name__ == "__main__":
    command = [sys.executable, "-m", "pytest", "-n", "0", "-q", "tests/release/record.py"]
    sys.exit(subprocess.call(command, cwd=PROJECT))

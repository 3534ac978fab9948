import sys
from pathlib import Path

PROJECT = Path(__file__).parent.parent


def keep_current(name: str, content: str, module: str) -> None:
    """Write a generated file, or with --check fail if it differs."""
    if "--check" not in sys.argv:
        (PROJECT / name).write_text(content, encoding="utf-8")
    elif (PROJECT / name).read_text(encoding="utf-8") != content:
        sys.exit(f"{name} is out of date: run `uv run python -m {module}`.")

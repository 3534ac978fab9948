"""Where each release's records are, and their format: JSON with one entry on a line."""

import json
from pathlib import Path

FOLDER = Path(__file__).with_name("releases")
RELEASES = sorted(each for each in FOLDER.glob("*") if each.is_dir())


def read(path):
    return json.loads(path.read_text(encoding="utf-8"))


def write(path, entries):
    lines = [f"{json.dumps(name)}: {json.dumps(value)}" for name, value in entries.items()]
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")

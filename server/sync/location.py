"""Where a synced memory came from."""

from server.remote.client import Json

FILE_FIELD = "_file"
"""The key in a synced memory's metadata that says where it is from."""


def location_of(memory: Json) -> str | None:
    """A synced memory's file and lines, such as notes/travel.md:4-9."""
    match memory.get("metadata", {}).get(FILE_FIELD):
        case {"folder": str(folder), "path": str(path), "lines": [int(first), int(last)]}:
            return f"{folder}/{path}:{first}" + (f"-{last}" if last != first else "")
    return None

"""A database as files: Extended JSON lines for each collection, and the indexes of all."""

from bson import json_util

# Readable, and it keeps every type but the width of an integer.
_FORMAT = json_util.RELAXED_JSON_OPTIONS


def dump(database, folder):
    folder.mkdir()
    indexes = []
    for name in sorted(database.list_collection_names()):
        _write(folder / f"{name}.jsonl", database[name].find())
        indexes += [{"collection": name, **index} for index in database[name].list_indexes()]
    _write(folder.with_name("indexes.jsonl"), indexes)


def load(database, folder):
    indexes = {}
    for index in _read(folder.with_name("indexes.jsonl")):
        indexes.setdefault(index.pop("collection"), []).append(index)
    for name, its_indexes in indexes.items():
        database.command("createIndexes", name, indexes=its_indexes)
    for name, documents in collections(folder).items():
        if documents:
            database[name].insert_many(documents)


def collections(folder):
    """The documents of every collection that the release made, whether or not it has a file."""
    names = {index["collection"] for index in _read(folder.with_name("indexes.jsonl"))}
    files = {name: folder / f"{name}.jsonl" for name in sorted(names)}
    return {name: _read(file) if file.exists() else [] for name, file in files.items()}


def _write(file, documents):
    lines = (json_util.dumps(d, json_options=_FORMAT, separators=(",", ":")) for d in documents)
    file.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def _read(file):
    return [json_util.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]

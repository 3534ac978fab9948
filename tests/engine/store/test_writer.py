"""A write to a scope that another server holds."""

from types import SimpleNamespace

from engine.store import writer
from engine.store.layout import SCOPES, VECTORS
from engine.store.store import Store


async def test_its_pauses_grow_to_a_limit(mongo, mongo_uri, monkeypatch):
    store, pauses = await Store.open(mongo_uri, "contended"), []

    def write(name):
        return store.write("/a/", lambda tx: tx.put(VECTORS, [{"_id": name, "scope": "/a/"}]))

    def no_pause(_shortest, longest):
        pauses.append(longest)
        if len(pauses) == 12:
            other.end_session()
        return 0

    monkeypatch.setattr(writer, "random", SimpleNamespace(uniform=no_pause))
    monkeypatch.setattr(store, "_next_abort", float("inf"))
    try:
        with mongo.start_session() as other:
            await write("first")
            other.start_transaction()
            mongo.contended[SCOPES].update_one({}, {"$inc": {"clock": 1}}, session=other)
            await write("second")
        assert await store[VECTORS].count_documents({}) == 2
    finally:
        await store.close()
    assert pauses == sorted(pauses)
    assert pauses[0] < pauses[1] < pauses[10] == pauses[11] == writer.LONGEST_PAUSE_SECONDS

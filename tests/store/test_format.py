import pytest

from engine.core.errors import UnusableDatabase
from engine.store import format as stored_format
from engine.store.store import Store


async def open_and_close(uri, name):
    await (await Store.open(uri, name)).close()


async def test_a_newer_database_is_refused_untouched(mongo_uri, mongo, database_name):
    database = mongo[database_name]
    database.meta.insert_one({"_id": "format", "version": stored_format.FORMAT_VERSION + 1})
    with pytest.raises(UnusableDatabase, match="Upgrade Reverie"):
        await open_and_close(mongo_uri, database_name)
    assert database.list_collection_names() == ["meta"]


async def test_another_programs_database_is_refused_untouched(mongo_uri, mongo, database_name):
    database = mongo[database_name]
    database.jobs.insert_one({"title": "plumber"})
    with pytest.raises(UnusableDatabase, match="not Reverie's"):
        await open_and_close(mongo_uri, database_name)
    assert database.list_collection_names() == ["jobs"]


async def test_migrations_run_in_order_and_resume_after_a_failure(
    mongo_uri, mongo, database_name, monkeypatch
):
    await open_and_close(mongo_uri, database_name)
    version, ran = stored_format.FORMAT_VERSION, []

    async def first(database):
        ran.append("first")

    async def second(database):
        ran.append("second")
        if ran.count("second") == 1:
            raise RuntimeError

    monkeypatch.setattr(stored_format, "FORMAT_VERSION", version + 2)
    monkeypatch.setattr(stored_format, "MIGRATIONS", {version: first, version + 1: second})
    with pytest.raises(RuntimeError):
        await open_and_close(mongo_uri, database_name)
    await open_and_close(mongo_uri, database_name)

    assert ran == ["first", "second", "second"]
    assert mongo[database_name].meta.find_one("format")["version"] == version + 2


def test_every_earlier_format_has_its_migration():
    assert sorted(stored_format.MIGRATIONS) == list(range(1, stored_format.FORMAT_VERSION))

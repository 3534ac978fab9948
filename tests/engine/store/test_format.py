import asyncio
import logging

import pytest

from engine.core.errors import UnusableDatabase
from engine.store import driver
from engine.store import format as stored_format
from engine.store.migrations import DropIndex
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


async def test_a_new_database_is_not_migrated(mongo_uri, mongo, database_name, monkeypatch):
    monkeypatch.setattr(stored_format, "MIGRATIONS", [[DropIndex("notes", "title_1")]])
    monkeypatch.setattr(stored_format, "FORMAT_VERSION", 2)
    database = mongo[database_name]
    database.notes.create_index("title")
    await open_and_close(mongo_uri, database_name)
    assert database.meta.find_one("format") == {"_id": "format", "version": 2}
    assert "title_1" in database.notes.index_information()


async def test_an_index_build_may_outlast_the_sockets_timeout(
    mongo_uri, mongo, database_name, monkeypatch, caplog
):
    caplog.set_level(logging.INFO)
    monkeypatch.setattr(driver, "SOCKET_TIMEOUT_MS", 1000)
    database = mongo[database_name]
    database.meta.insert_one({"_id": "format", "version": stored_format.FORMAT_VERSION})
    database.create_collection("traces")
    with mongo.start_session() as session, session.start_transaction():
        # The build waits for this transaction.
        database.traces.insert_one({}, session=session)
        opening = asyncio.create_task(open_and_close(mongo_uri, database_name))
        while "Still building the indexes of traces" not in caplog.text:
            assert not opening.done(), opening.result()
            await asyncio.sleep(0.01)
    await opening
    assert "scope_1_sort_key_1" in database.traces.index_information()

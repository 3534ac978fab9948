"""Opens the database for the commands that work on it directly, with or without a server."""

import asyncio
import functools
from collections.abc import Awaitable, Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import fields
from typing import Any

import click
from pymongo.errors import PyMongoError

from engine.core.errors import ReverieError, UnusableDatabase
from engine.core.outages import is_outage
from engine.store.store import Store
from server.cli.settings_options import options_for, settings_from
from server.cli.terminal import note
from server.core.errors import CommandError, StartupError
from server.core.settings import DatabaseSettings
from server.embedded.database import data_folder
from server.embedded.supervisor import embedded_mongo, running_uri


def with_store(command: Callable[..., Awaitable[None]]) -> Callable[..., None]:
    """Add the database's flags to an async command, and hand it a `store` in their place."""

    async def open_and_run(uri: str, database: str, options: dict[str, Any]) -> None:
        # A migration would stop the servers that are running, which no command should do.
        store = await Store.open(uri, database, migrate=False)
        try:
            await command(store=store, **options)
        finally:
            await store.close()

    @functools.wraps(command)
    def run(**options: Any) -> None:
        given = {field.name: options.pop(field.name) for field in fields(DatabaseSettings)}
        settings = settings_from(DatabaseSettings, given)
        try:
            with _locate(settings) as uri:
                asyncio.run(open_and_run(uri, settings.database, options))
        except (StartupError, UnusableDatabase, ReverieError) as error:
            raise CommandError(str(error)) from None
        except PyMongoError as error:
            reason = "is not available" if is_outage(error) else f"refused: {error}"
            raise CommandError(f"MongoDB {reason}") from None

    declared: list[click.Parameter] = vars(run).setdefault("__click_params__", [])
    declared[:0] = reversed(options_for(DatabaseSettings))
    return run


def _locate(settings: DatabaseSettings) -> AbstractContextManager[str]:
    folder = data_folder(settings)
    uri = settings.mongo_uri or running_uri(folder)
    return nullcontext(uri) if uri else embedded_mongo(folder, note)

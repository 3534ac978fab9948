"""Finds the MongoDB that the settings mean."""

import logging
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from server.core.settings import DatabaseSettings
from server.embedded.discovery import default_data_dir
from server.embedded.supervisor import embedded_mongo

# JSON logs carry this name, and users may filter on it.
logger = logging.getLogger("server.database")


def data_folder(settings: DatabaseSettings) -> Path:
    return Path(settings.data_dir).expanduser() if settings.data_dir else default_data_dir()


def run_database(settings: DatabaseSettings) -> AbstractContextManager[str]:
    """The URI to use; an embedded MongoDB runs for as long as the context lasts."""
    if settings.mongo_uri:
        return nullcontext(settings.mongo_uri)
    return embedded_mongo(data_folder(settings), lambda line: logger.info("%s", line))

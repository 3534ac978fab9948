"""Finds the MongoDB that the settings mean."""

import logging
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from server.embedded import default_data_dir, embedded_mongo
from server.settings import DatabaseSettings

logger = logging.getLogger(__name__)


def data_folder(settings: DatabaseSettings) -> Path:
    return Path(settings.data_dir).expanduser() if settings.data_dir else default_data_dir()


def run_database(settings: DatabaseSettings) -> AbstractContextManager[str]:
    """The URI to use; an embedded MongoDB runs for as long as the context lasts."""
    if settings.mongo_uri:
        return nullcontext(settings.mongo_uri)
    return embedded_mongo(data_folder(settings), lambda line: logger.info("%s", line))

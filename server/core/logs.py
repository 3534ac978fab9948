"""Logs that hold no memory text and no keys."""

import json
import logging
import traceback
from datetime import UTC, datetime
from typing import Any

from engine.core.clock import format_time


class _TextFormatter(logging.Formatter):
    def formatException(self, ei: Any) -> str:
        """Leave out the exception's message, which may quote a user's text."""
        error = ei[1]
        name = f"{type(error).__name__} {getattr(error, 'code', '')}".rstrip()
        return f"{''.join(traceback.format_tb(ei[2]))}{name}"


class _JsonFormatter(_TextFormatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": format_time(datetime.fromtimestamp(record.created, UTC)),
            "level": record.levelname,
            "logger": record.name,
            "message": record.getMessage(),
            "requestId": getattr(record, "request_id", None),
            "exception": self.formatException(record.exc_info) if record.exc_info else None,
        }
        return json.dumps({name: value for name, value in entry.items() if value is not None})


def configure_logging(log_format: str) -> None:
    handler = logging.StreamHandler()
    text = _TextFormatter("%(asctime)s %(levelname)s %(message)s", "%H:%M:%S")
    handler.setFormatter(_JsonFormatter() if log_format == "json" else text)
    logging.basicConfig(handlers=[handler])
    logging.captureWarnings(capture=True)
    for package in ("engine", "server"):
        logging.getLogger(package).setLevel(logging.INFO)

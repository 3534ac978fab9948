"""Reads the `--context-sources` file. Errors never quote a value, which may be a password."""

import os
import re
import tomllib
from dataclasses import dataclass, field
from itertools import permutations
from pathlib import Path
from typing import Any

from engine.core import scope as scopes
from engine.core.errors import BadInput, ReverieError, UnusableDatabase
from engine.reports.context_queries.bson_values import is_field_name

MEMORIES = "memories"

_REQUIRED = ("name", "database", "collection", "scope")
_OPTIONAL = ("uri", "uri_variable", "fields", "scope_field")
_LISTS = ("scope", "fields")
_NAME = re.compile(r"[\w.-]{1,64}")
_DATABASE = re.compile(r'[^/\\. "$\0]{1,63}')
_SYSTEM_DATABASES = ("admin", "config", "local")


class BadSourceConfig(UnusableDatabase):
    """The `--context-sources` file is unreadable or invalid, so the server cannot start."""

    def __init__(self, problem: str) -> None:
        super().__init__(f"--context-sources: {problem}.")


@dataclass(frozen=True)
class SourceConfig:
    """One `[[source]]` table: an external collection, and the scope that may read it."""

    name: str
    database: str
    collection: str
    scope: str
    uri: str | None = field(repr=False)
    fields: list[str] | None
    scope_field: str | None
    """If set, each child of `scope` sees only the documents that have its name in this field."""

    def owning_scope(self, scope: str) -> str | None:
        """The scope that this source is configured for, if that is `scope` or an ancestor."""
        if not scope.startswith(self.scope):
            return None
        depth = self.scope.count("/") - (self.scope_field is None)
        return next(iter(scopes.lineage(scope)[depth:]), None)


def read_sources(path: str, own_database: str) -> list[SourceConfig]:
    configs: list[SourceConfig] = []
    for number, table in enumerate(_tables(path), 1):
        try:
            new = _parse(table, own_database)
            if any(_identity(new) == _identity(each) for each in configs):
                raise BadInput("name: is already listed for this scope")
        except ReverieError as error:
            raise BadSourceConfig(f"source {number}: {error}") from None
        configs.append(new)
    return configs


def _identity(config: SourceConfig) -> object:
    return config.name, config.scope, config.scope_field is None


def _tables(path: str) -> list[dict[str, Any]]:
    try:
        content = tomllib.loads(Path(path).expanduser().read_text("utf-8-sig"))
    except OSError as error:
        raise BadSourceConfig(f"cannot read the file: {error.strerror}") from None
    except UnicodeDecodeError:
        raise BadSourceConfig("the file is not valid UTF-8; save it as that") from None
    except tomllib.TOMLDecodeError as error:
        raise BadSourceConfig(f"the file is not valid TOML: {error}") from None
    tables = content.pop("source", [])
    if content or not isinstance(tables, list) or not all(isinstance(t, dict) for t in tables):
        raise BadSourceConfig("expected nothing but tables, each under the line [[source]]")
    return tables


def _parse(table: dict[str, Any], own_database: str) -> SourceConfig:
    _check_shape(table)
    name, database, collection = table["name"], table["database"], table["collection"]
    if not _NAME.fullmatch(name) or name == MEMORIES:
        raise BadInput(f"name: expected up to 64 letters, digits, _, - and ., but not {MEMORIES!r}")
    if not _DATABASE.fullmatch(database):
        raise BadInput(
            "database: expected up to 63 characters, with no space, quote, slash, . or $"
        )
    # Refuse these under any URI, since many URIs can reach the same deployment.
    if database.lower() in (own_database.lower(), *_SYSTEM_DATABASES):
        raise BadInput("database: cannot be Reverie's own, or admin, config or local")
    if not is_field_name(collection) or "$" in collection or collection.startswith("system."):
        raise BadInput("collection: is not the name of an ordinary collection")
    fields, scope_field = table.get("fields"), table.get("scope_field")
    if fields is not None and not (fields and all(map(is_field_name, fields))):
        raise BadInput('fields: expected names such as ["status", "customer.name"]')
    if any(inner.startswith(f"{outer}.") for outer, inner in permutations(fields or (), 2)):
        raise BadInput("fields: one of them is inside another")
    if scope_field is not None and not is_field_name(scope_field):
        raise BadInput('scope_field: expected a name such as "customer.id"')
    scope = scopes.encode(table["scope"])
    return SourceConfig(name, database, collection, scope, _uri(table), fields, scope_field)


def _check_shape(table: dict[str, Any]) -> None:
    for key, value in table.items():
        if key not in (known := _REQUIRED + _OPTIONAL):
            raise BadInput(f"unknown key {key!r:.40}; expected {', '.join(known)}")
        if key not in _LISTS and not (isinstance(value, str) and value):
            raise BadInput(f"{key}: expected a string that is not empty")
        if key in _LISTS and not (isinstance(value, list) and all(type(v) is str for v in value)):
            raise BadInput(f'{key}: expected a list of strings, such as ["a", "b"]')
    if missing := [key for key in _REQUIRED if key not in table]:
        raise BadInput(f"lacks {', '.join(missing)}")


def _uri(table: dict[str, Any]) -> str | None:
    if "uri_variable" not in table:
        return table.get("uri")
    if "uri" in table:
        raise BadInput("expected uri or uri_variable, got both")
    if not (uri := os.environ.get(table["uri_variable"], "").strip()):
        raise BadInput("uri_variable: that environment variable is not set")
    return uri

"""ADK's one state with prefixed keys, and the three states that hold it."""

from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from google.adk.sessions import State
from pydantic_core import to_jsonable_python

from reverie.models import SessionLog


@dataclass
class Delta:
    app: dict[str, Any] = field(default_factory=dict)
    user: dict[str, Any] = field(default_factory=dict)
    session: dict[str, Any] = field(default_factory=dict)

    def add(self, changes: Mapping[str, Any]) -> None:
        for key, value in without_temp(changes).items():
            if key.startswith(State.APP_PREFIX):
                self.app[key.removeprefix(State.APP_PREFIX)] = _jsonable(value)
            elif key.startswith(State.USER_PREFIX):
                self.user[key.removeprefix(State.USER_PREFIX)] = _jsonable(value)
            else:
                self.session[key] = _jsonable(value)


def without_temp(state: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in state.items() if not key.startswith(State.TEMP_PREFIX)}


def merged(log: SessionLog) -> dict[str, Any]:
    prefixes = {len(log.scope) - 1: State.APP_PREFIX, len(log.scope): State.USER_PREFIX}
    return log.state | {
        prefixes[len(shared.scope)] + key: value
        for shared in log.scope_states
        if len(shared.scope) in prefixes
        for key, value in shared.state.items()
    }


def _jsonable(value: object) -> Any:
    """As ADK's own services store what JSON cannot hold."""
    if isinstance(value, bytes):
        try:
            return value.decode()
        except UnicodeDecodeError:
            return b64encode(value).decode()
    if isinstance(value, dict):
        return to_jsonable_python({key: _jsonable(each) for key, each in value.items()})
    if isinstance(value, list | tuple):
        return [_jsonable(each) for each in value]
    return to_jsonable_python(value, inf_nan_mode="null", bytes_mode="base64", fallback=repr)

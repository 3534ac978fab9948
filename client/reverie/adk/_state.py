"""ADK's one state with prefixed keys, and the three states that hold it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from google.adk.events import EventActions
from google.adk.sessions import State

from reverie.models import SessionLog


@dataclass
class Delta:
    """Changes to ADK state, split by whether the app, the user or the session owns them."""

    app: dict[str, Any] = field(default_factory=dict)
    user: dict[str, Any] = field(default_factory=dict)
    session: dict[str, Any] = field(default_factory=dict)

    def add(self, changes: Mapping[str, Any]) -> None:
        for key, value in _as_json(without_temp(changes)).items():
            if key.startswith(State.APP_PREFIX):
                self.app[key.removeprefix(State.APP_PREFIX)] = value
            elif key.startswith(State.USER_PREFIX):
                self.user[key.removeprefix(State.USER_PREFIX)] = value
            else:
                self.session[key] = value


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


def _as_json(state: dict[str, Any]) -> dict[str, Any]:
    """By way of an event's actions, so that what JSON cannot hold becomes what ADK makes of it."""
    actions = EventActions(state_delta=state).model_dump_json(by_alias=True)
    plain: dict[str, Any] = json.loads(actions)["stateDelta"]
    return plain

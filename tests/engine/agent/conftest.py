import json

import pytest

from tests.support.graph import Graph


class Name(str):
    """An enum value."""


def literal(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {literal(each)}" for key, each in value.items()) + "}"
    return value if isinstance(value, Name) else json.dumps(value, ensure_ascii=False)


class Agent(Graph):
    """Calls a root field with literal arguments; an upper-case string is an enum value."""

    def ask(self, field, selection, kind="query", **arguments):
        given = arguments if "id" in arguments else {"scope": self.scope} | arguments
        given = {
            key: Name(v) if isinstance(v, str) and v.isupper() else v for key, v in given.items()
        }
        return self.api(f"{kind} {{ {field}({literal(given)[1:-1]}) {{ {selection} }} }}")

    def do(self, field, selection="id", **arguments):
        return self.ask(field, selection, "mutation", **arguments)

    def note(self, text, **more):
        return self.say(text, None, **more)

    def within(self, *segments, api=None):
        return Agent(api or self.api, [*self.scope, *segments])


@pytest.fixture
def agent(api, scope):
    return Agent(api, scope)

from types import SimpleNamespace

import pytest

from tests.support.graph import Graph

ADMIN_KEY = "an-admin-key-for-these-tests"


@pytest.fixture(scope="module")
def locked(start_module_server):
    return start_module_server(env={"REVERIE_ADMIN_KEY": ADMIN_KEY})


@pytest.fixture(scope="module")
def populate(locked):
    """Fills a scope with a record of each type, all of which hold a given word."""

    def fill(scope, word):
        graph = Graph(locked.api, scope)
        memory = graph.say(f"I work at {word}", f"{word}er", session=word, key=word, tags=[word])
        locked.api.revise(memory, metadata={word: word})
        log = graph.query(
            f'appendEvents(scope: $scope, session: "{word}", events: [{{data: "{word}"}}],'
            f" scopeStates: [{{scope: $scope, set: {{{word}: 1}}}}])"
            " { log { id scopeStates { id } } }",
            kind="mutation",
        )["log"]
        return SimpleNamespace(
            log=log["id"],
            state=log["scopeStates"][-1]["id"],
            memory=memory,
            entity=graph.entities()[word]["id"],
            relation=graph.relations()[0]["id"],
            episode=graph.episodes()[0]["id"],
            reminder=graph.query(
                f'remind(scope: $scope, reminder: {{text: "{word}", onEvent: "x"}}) {{ id }}',
                kind="mutation",
            )["id"],
            key=locked.api.create_key(scope, "READ")[0],
        )

    return fill

"""An agent's loop around Reverie. Run it with `uv run python examples/agent_loop.py`.

`answer` stands where your model goes; it only quotes its prompt, so that this needs none.
"""

import os
from typing import Any

import httpx

URL = os.environ.get("REVERIE_URL", "http://127.0.0.1:8000")
SCOPE, SESSION, WINDOW = ["example", "ana"], "monday", 150


def call(operation: str, **variables: object) -> Any:
    """Run an operation in the scope, and return its data."""
    body = {"query": operation, "variables": {"scope": SCOPE, **variables}}
    result = httpx.post(f"{URL}/graphql", json=body, timeout=90).json()
    if "errors" in result:
        raise RuntimeError(result["errors"][0]["message"])
    return result["data"]


def answer(prompt: str, message: str) -> str:
    return f"I read {len(prompt.splitlines())} lines of memory to answer: {message}"


def set_up() -> None:
    call("""mutation($scope: [String!]!) {
      editBlock(scope: $scope, name: "persona", text: "You are a careful travel agent.") { id }
      remind(scope: $scope, reminder: {
        key: "visa", text: "Check whether Ana needs a visa.", onTopic: "Japan"
      }) { id }
      rememberProcedure(scope: $scope, procedure: {
        key: "book", goal: "Book a flight", steps: ["Confirm the dates", "Pick a seat", "Pay"]
      }) { id }
    }""")


def say(key: str, speaker: str, role: str, text: str) -> None:
    call(
        """mutation($scope: [String!]!, $message: MemoryInput!) {
          remember(scope: $scope, memories: [$message]) { memories { id } }
        }""",
        message={"key": key, "session": SESSION, "speaker": speaker, "role": role, "text": text},
    )


def take_turn(number: int, message: str) -> None:
    say(f"{SESSION}:{number}:in", "Ana", "user", message)
    context = call(
        """query($scope: [String!]!, $query: String!, $session: String!) {
          context(scope: $scope, query: $query, session: $session, maxTokens: 600) {
            text memories { id }
          }
        }""",
        query=message,
        session=SESSION,
    )["context"]
    say(f"{SESSION}:{number}:out", "Agent", "assistant", answer(context["text"], message))
    call(
        """mutation($scope: [String!]!, $ids: [ID!]!, $session: String!, $window: Int!) {
          markUsed(scope: $scope, ids: $ids, session: $session) { id }
          compactSession(scope: $scope, session: $session, maxTokens: $window) { tokens }
        }""",
        ids=[memory["id"] for memory in context["memories"]],
        session=SESSION,
        window=WINDOW,
    )


def book_the_flight() -> None:
    [best] = call("""query($scope: [String!]!) {
      procedures(scope: $scope, intent: "book a flight", first: 1) { id procedure { steps } }
    }""")["procedures"]
    print("Steps:", ", ".join(best["procedure"]["steps"]))
    call(
        """mutation($scope: [String!]!, $id: ID!) {
          recordOutcome(id: $id, success: true) { id }
          giveFeedback(id: $id, feedback: CONFIRM) { id }
          editBlock(scope: $scope, name: "user", text: "Flies to Tokyo.", edit: APPEND) { id }
        }""",
        id=best["id"],
    )


def rest_and_wake() -> None:
    call("""mutation($scope: [String!]!) {
      consolidate(scope: $scope) { promoted }
      archiveMemories(scope: $scope) { count }
    }""")
    briefing = call("query($scope: [String!]!) { context(scope: $scope, maxTokens: 400) { text } }")
    print(briefing["context"]["text"])


if __name__ == "__main__":
    set_up()
    for turn, said in enumerate(
        [
            "I live in Oslo, and I work at Acme.",
            "I prefer aisle seats.",
            "We decided to go to Japan in May.",
            "Please book the flight to Tokyo.",
        ]
    ):
        take_turn(turn, said)
    book_the_flight()
    rest_and_wake()

"""An agent's loop around Reverie. Run it with `uv run python examples/agent_loop.py`.

It talks to the server at REVERIE_URL, by default the one that `reverie serve` starts.
`answer` stands where your model goes; it only quotes its prompt, so that this needs none.
"""

from reverie import Client

SCOPE, SESSION, WINDOW = ["example", "ana"], "monday", 150
MESSAGES = [
    "I live in Oslo, and I work at Acme.",
    "I prefer aisle seats.",
    "We decided to go to Japan in May.",
    "Please book the flight to Tokyo.",
]


def answer(prompt: str, message: str) -> str:
    return f"I read {len(prompt.splitlines())} lines of memory to answer: {message}"


def set_up(memory: Client) -> None:
    memory.edit_block("persona", "You are a careful travel agent.", scope=SCOPE)
    memory.remind("Check whether Ana needs a visa.", scope=SCOPE, on_topic="Japan", key="visa")
    steps = ["Confirm the dates", "Pick a seat", "Pay"]
    memory.remember_procedure("Book a flight", steps, scope=SCOPE, key="book")


def take_turn(memory: Client, message: str) -> None:
    # Stored first, so that a reminder that it fires is in this turn's context.
    memory.remember(message, scope=SCOPE, session=SESSION, speaker="Ana", role="user")
    context = memory.context(message, scope=SCOPE, session=SESSION, max_tokens=600)
    reply = answer(context.text, message)
    memory.remember(reply, scope=SCOPE, session=SESSION, speaker="Agent", role="assistant")
    memory.mark_used([each.id for each in context.memories], scope=SCOPE, session=SESSION)
    memory.compact_session(SESSION, scope=SCOPE, max_tokens=WINDOW)


def book_the_flight(memory: Client) -> None:
    [best] = memory.procedures("book a flight", scope=SCOPE, first=1)
    assert best.procedure is not None
    print("Steps:", ", ".join(best.procedure.steps))
    memory.record_outcome(best.id, success=True)
    memory.give_feedback(best.id, "CONFIRM")
    memory.edit_block("user", "Flies to Tokyo.", scope=SCOPE, edit="APPEND")


def between_sessions(memory: Client) -> None:
    memory.consolidate(scope=SCOPE)
    print(memory.context(scope=SCOPE, max_tokens=400).text)


if __name__ == "__main__":
    with Client() as memory:
        set_up(memory)
        for message in MESSAGES:
            take_turn(memory, message)
        book_the_flight(memory)
        between_sessions(memory)

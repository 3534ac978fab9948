"""The sample conversation. Its people and its workplaces are made up.

Wren's home is only ever said in messages, so the move shows what the server works out by itself.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class ScriptLine:
    """One message of the sample conversation, and the fact to store from it, if any."""

    text: str
    is_reply: bool = False
    """The assistant's, rather than the user's."""
    fact: str | None = None
    """What an agent would note down on hearing it."""


@dataclass(frozen=True)
class ScriptSession:
    """The sample's messages from one day."""

    name: str
    days_ago: int
    lines: tuple[ScriptLine, ...]


SCOPE = ("demo", "wren")
USER = "Wren"
QUESTION = "Where does Wren live?"

SESSIONS = (
    ScriptSession(
        "introductions",
        days_ago=84,
        lines=(
            ScriptLine("Hello! I live in Edinburgh, above a very loud bakery."),
            ScriptLine("Good to meet you. What fills your days?", is_reply=True),
            ScriptLine("I work at Tidewater Maps. We chart the sea floor."),
            ScriptLine("We have a cat named Biscuit, who sleeps on the charts."),
            ScriptLine("An essential colleague, clearly.", is_reply=True),
        ),
    ),
    ScriptSession(
        "birthday dinner",
        days_ago=61,
        lines=(
            ScriptLine("My sister Odile turns thirty on Saturday, and I am cooking."),
            ScriptLine("Is there anything that the table should avoid?", is_reply=True),
            ScriptLine(
                "Odile is allergic to walnuts, so no walnut cake this year.",
                fact="Odile is allergic to walnuts.",
            ),
            ScriptLine("Then try lemon and polenta. Is she travelling far?", is_reply=True),
            ScriptLine("Odile lives in Lyon. She takes the night train."),
        ),
    ),
    ScriptSession(
        "the survey",
        days_ago=40,
        lines=(
            ScriptLine("Big news: I'm working on Project Lanternfish, a survey of deep canyons."),
            ScriptLine("Congratulations! Who else is on board?", is_reply=True),
            ScriptLine("My colleague Tobias runs the sonar. Tobias is based in Madeira."),
            ScriptLine("They want me near the ship by next month, so I am packing boxes."),
        ),
    ),
    ScriptSession(
        "the move",
        days_ago=19,
        lines=(
            ScriptLine("I just moved to Lisbon! The new flat looks over the river."),
            ScriptLine("Noted, and welcome home. How did the cat take it?", is_reply=True),
            ScriptLine("Biscuit complained for two days, then found the sunny windowsill."),
            ScriptLine("My neighbor Ines brought us custard tarts."),
        ),
    ),
    ScriptSession(
        "a visit",
        days_ago=0,
        lines=(
            ScriptLine("Odile is coming to Lisbon next weekend. What should I bake?"),
            ScriptLine("Orange cake would suit. No walnuts: she is allergic.", is_reply=True),
            ScriptLine("You remembered! I will ask Ines for her recipe."),
        ),
    ),
)

"""The sample conversation. Its people and its workplaces are made up."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Line:
    text: str
    is_reply: bool = False
    """The assistant's, rather than the user's."""
    fact: str | None = None
    """What an agent would note down on hearing it."""
    slot: str | None = None


@dataclass(frozen=True)
class Session:
    name: str
    days_ago: int
    lines: tuple[Line, ...]


SCOPE = ("demo", "wren")
USER = "Wren"
QUESTION = "Where does Wren live?"

SESSIONS = (
    Session(
        "introductions",
        days_ago=84,
        lines=(
            Line(
                "Hello! I live in Edinburgh, above a very loud bakery.",
                fact="Wren lives in Edinburgh.",
                slot="home",
            ),
            Line("Good to meet you. What fills your days?", is_reply=True),
            Line("I work at Tidewater Maps. We chart the sea floor."),
            Line("We have a cat named Biscuit, who sleeps on the charts."),
            Line("An essential colleague, clearly.", is_reply=True),
        ),
    ),
    Session(
        "birthday dinner",
        days_ago=61,
        lines=(
            Line("My sister Odile turns thirty on Saturday, and I am cooking."),
            Line("Is there anything that the table should avoid?", is_reply=True),
            Line(
                "Odile is allergic to walnuts, so no walnut cake this year.",
                fact="Odile is allergic to walnuts.",
            ),
            Line("Then try lemon and polenta. Is she travelling far?", is_reply=True),
            Line("Odile lives in Lyon. She takes the night train."),
        ),
    ),
    Session(
        "the survey",
        days_ago=40,
        lines=(
            Line("Big news: I'm working on Project Lanternfish, a survey of deep canyons."),
            Line("Congratulations! Who else is on board?", is_reply=True),
            Line("My colleague Tobias runs the sonar. Tobias is based in Madeira."),
            Line("They want me near the ship by next month, so I am packing boxes."),
        ),
    ),
    Session(
        "the move",
        days_ago=19,
        lines=(
            Line(
                "I just moved to Lisbon! The new flat looks over the river.",
                fact="Wren lives in Lisbon.",
                slot="home",
            ),
            Line("Noted, and welcome home. How did the cat take it?", is_reply=True),
            Line("Biscuit complained for two days, then found the sunny windowsill."),
            Line("My neighbor Ines brought us custard tarts."),
        ),
    ),
    Session(
        "a visit",
        days_ago=0,
        lines=(
            Line("Odile is coming to Lisbon next weekend. What should I bake?"),
            Line("Orange cake would suit. No walnuts: she is allergic.", is_reply=True),
            Line("You remembered! I will ask Ines for her recipe."),
        ),
    ),
)

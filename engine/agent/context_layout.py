"""Shares a budget of tokens among sections of lines."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from engine.models.tokenizer import TokenCounter
from engine.records import Memory

SHORTEST_CUT = 24
"""Fewer tokens than this are not worth the start of a line."""


@dataclass(frozen=True)
class Line:
    text: str
    memory: Memory | None = None

    @staticmethod
    def of(label: str, text: str, memory: Memory | None = None) -> "Line":
        """One line that begins with a label, so that no stored text can begin a line of its own."""
        return Line(" ".join(f"- [{label}] {text}".split()), memory)

    @staticmethod
    def quoting(memory: Memory, text: str | None = None) -> "Line":
        author = memory.speaker or memory.role or _file_of(memory)
        said = text or memory.text
        return Line.of(
            f"{memory.occurred_at.date()}", f"{author}: {said}" if author else said, memory
        )


def _file_of(memory: Memory) -> str | None:
    """Where `reverie sync` took a passage from."""
    match memory.metadata.get("_file"):
        case {"folder": str(folder), "path": str(path)}:
            return f"{folder}/{path}"
    return None


@dataclass
class Section:
    heading: str
    share: float
    offered: Sequence[Line]
    """Most wanted first."""
    in_order_of_time: bool = False
    unbroken: bool = False
    """It stops at the first line that does not fit, and so leaves no holes."""
    cuts: bool = False
    """Its lines share the room, so any may be cut short to fit, and not only the first."""
    taken: dict[int, Line] = field(default_factory=dict)

    def lines(self) -> list[Line]:
        lines = [self.taken[number] for number in sorted(self.taken)]
        if self.in_order_of_time:
            lines.sort(key=lambda line: line.memory.sort_key if line.memory else "")
        return lines


class Layout:
    def __init__(self, sections: list[Section], counter: TokenCounter, budget: int) -> None:
        self._sections = [section for section in sections if section.offered]
        self._counter = counter
        self._budget = budget
        self._room = budget
        self._shown_ids: set[str] = set()
        self._shown_texts: set[str] = set()
        self._order: list[tuple[Section, int]] = []

    def fill(
        self, claim_order: Sequence[Section], spare_goes_to: Sequence[Section]
    ) -> tuple[str, list[Memory]]:
        """Each section claims its share, and then what is left. No memory is shown twice."""
        for section in claim_order:
            self._take(section, int(section.share * self._budget))
        for section in spare_goes_to:
            self._take(section, self._room)
        # Tokens can merge across lines, so the whole is counted again.
        while self._counter.count(text := self._render()) > self._budget:
            section, number = self._order.pop()
            section.taken.pop(number, None)
        lines = (line for section in self._sections for line in section.lines())
        return text, [line.memory for line in lines if line.memory]

    def _take(self, section: Section, allowance: int) -> None:
        floor = self._room - min(allowance, self._room)
        wanted = [n for n in range(len(section.offered)) if self._is_lacking(section, n)]
        if section.cuts:
            # What a short line leaves of its part goes to the longer ones.
            wanted.sort(key=lambda number: len(section.offered[number].text.encode()))
        spent = {
            n: self._counter.count(section.taken[n].text) for n in wanted if n in section.taken
        }
        for place, number in enumerate(wanted):
            if not self._is_lacking(section, number):
                continue
            line = section.offered[number]
            if held := section.taken.get(number):
                # It was cut short, and may now grow.
                overhead = -spent.pop(number)
            else:
                overhead = 1 if section.taken else self._counter.count(f"## {section.heading}") + 3
            if (room := self._room - floor - overhead) <= 0:
                return
            if section.cuts:
                part = (room + sum(spent.values())) // (len(wanted) - place)
                room = min(room, max(part, SHORTEST_CUT))
            text = self._counter.whole(line.text, room)
            if (
                text is None
                and (held or not section.taken or section.cuts)
                and room >= SHORTEST_CUT
            ):
                text = self._counter.fit(line.text, room)
            if text:
                section.taken[number] = Line(text, line.memory)
                self._order.append((section, number))
                self._shown_ids.add(line.memory.id if line.memory else "")
                self._shown_texts.add(line.text)
                self._room -= overhead + self._counter.count(text)
            elif section.unbroken:
                return

    def _is_lacking(self, section: Section, number: int) -> bool:
        line = section.offered[number]
        if held := section.taken.get(number):
            return held != line
        # A promoted fact reads just like its message, but a conversation may repeat itself.
        is_echo = line.text in self._shown_texts and not section.unbroken
        return not is_echo and not (line.memory and line.memory.id in self._shown_ids)

    def _render(self) -> str:
        return "\n\n".join(
            "\n".join([f"## {section.heading}", *(line.text for line in section.lines())])
            for section in self._sections
            if section.taken
        )

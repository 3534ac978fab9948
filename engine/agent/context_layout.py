"""Shares a budget of tokens among sections of lines."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from engine.models.tokenizer import TokenCounter
from engine.records import Memory

MIN_TRUNCATED_TOKENS = 24
"""Fewer tokens than this are not worth the start of a line."""


@dataclass(frozen=True)
class ContextLine:
    text: str
    memory: Memory | None = None

    @staticmethod
    def of(label: str, text: str, memory: Memory | None = None) -> "ContextLine":
        """One line that begins with a label, so that no stored text can begin a line of its own."""
        return ContextLine(" ".join(f"- [{label}] {text}".split()), memory)

    @staticmethod
    def from_memory(memory: Memory, text: str | None = None) -> "ContextLine":
        author = memory.speaker or memory.role or _file_of(memory)
        content = text or memory.text
        return ContextLine.of(
            f"{memory.occurred_at.date()}", f"{author}: {content}" if author else content, memory
        )


def _file_of(memory: Memory) -> str | None:
    """Where `reverie sync` took a passage from."""
    match memory.metadata.get("_file"):
        case {"folder": str(folder), "path": str(path)}:
            return f"{folder}/{path}"
    return None


@dataclass
class ContextSection:
    heading: str
    share: float
    candidates: Sequence[ContextLine]
    """Most wanted first."""
    chronological: bool = False
    contiguous: bool = False
    """It stops at the first line that does not fit, and so leaves no holes."""
    truncates_evenly: bool = False
    """Its lines share the room, so any may be cut short to fit, and not only the first."""
    selected: dict[int, ContextLine] = field(default_factory=dict)

    def lines(self) -> list[ContextLine]:
        lines = [self.selected[number] for number in sorted(self.selected)]
        if self.chronological:
            lines.sort(key=lambda line: line.memory.sort_key if line.memory else "")
        return lines


class ContextLayout:
    def __init__(self, sections: list[ContextSection], counter: TokenCounter, budget: int) -> None:
        self._sections = [section for section in sections if section.candidates]
        self._counter = counter
        self._budget = budget
        self._remaining = budget
        self._shown_ids: set[str] = set()
        self._shown_texts: set[str] = set()
        self._order: list[tuple[ContextSection, int]] = []

    def fill(
        self, share_order: Sequence[ContextSection], leftover_order: Sequence[ContextSection]
    ) -> tuple[str, list[Memory]]:
        """Each section claims its share, and then what is left. No memory is shown twice."""
        for section in share_order:
            self._fill_section(section, int(section.share * self._budget))
        for section in leftover_order:
            self._fill_section(section, self._remaining)
        # Tokens can merge across lines, so the whole is counted again.
        while self._counter.count(text := self._render()) > self._budget:
            section, number = self._order.pop()
            section.selected.pop(number, None)
        lines = (line for section in self._sections for line in section.lines())
        return text, [line.memory for line in lines if line.memory]

    def _fill_section(self, section: ContextSection, allowance: int) -> None:
        floor = self._remaining - min(allowance, self._remaining)
        pending = [n for n in range(len(section.candidates)) if self._is_pending(section, n)]
        if section.truncates_evenly:
            # What a short line leaves of its part goes to the longer ones.
            pending.sort(key=lambda number: len(section.candidates[number].text.encode()))
        spent = {
            n: self._counter.count(section.selected[n].text)
            for n in pending
            if n in section.selected
        }
        for position, number in enumerate(pending):
            if not self._is_pending(section, number):
                continue
            line = section.candidates[number]
            if current := section.selected.get(number):
                # It was cut short, and may now grow.
                overhead = -spent.pop(number)
            else:
                overhead = (
                    1 if section.selected else self._counter.count(f"## {section.heading}") + 3
                )
            if (room := self._remaining - floor - overhead) <= 0:
                return
            if section.truncates_evenly:
                part = (room + sum(spent.values())) // (len(pending) - position)
                room = min(room, max(part, MIN_TRUNCATED_TOKENS))
            text = self._counter.whole(line.text, room)
            if (
                text is None
                and (current or not section.selected or section.truncates_evenly)
                and room >= MIN_TRUNCATED_TOKENS
            ):
                text = self._counter.fit(line.text, room)
            if text:
                section.selected[number] = ContextLine(text, line.memory)
                self._order.append((section, number))
                self._shown_ids.add(line.memory.id if line.memory else "")
                self._shown_texts.add(line.text)
                self._remaining -= overhead + self._counter.count(text)
            elif section.contiguous:
                return

    def _is_pending(self, section: ContextSection, number: int) -> bool:
        line = section.candidates[number]
        if current := section.selected.get(number):
            return current != line
        # A promoted fact reads just like its message, but a conversation may repeat itself.
        is_duplicate = line.text in self._shown_texts and not section.contiguous
        return not is_duplicate and not (line.memory and line.memory.id in self._shown_ids)

    def _render(self) -> str:
        return "\n\n".join(
            "\n".join([f"## {section.heading}", *(line.text for line in section.lines())])
            for section in self._sections
            if section.selected
        )

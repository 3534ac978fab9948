"""Finds pasted mail and transcripts by their layout."""

import re
from collections.abc import Iterator

from engine.language.dictionary import lemmas
from engine.language.own_words.spans import paste_end
from engine.language.passages import Span

_HEADER = r"[ \t*]*+(?:from|to|cc|sent|date|subject|reply-to)\**:[^\n]*+"
_MAIL = re.compile(
    rf"""^(?:
      [ \t_=-]*+(?:begin\ )?(?:forwarded|original)\ (?:message|e?-?mail)\b
    | (?:fwd?|subject):
    | on\ [^\n]{{5,150}}\ wrote:\s*+(?=\S)
    | (?=(?:{_HEADER}\n){{0,5}}[^\n]{{0,80}}(?:@|subject\**:)){_HEADER}\n{_HEADER}
    | (?P<greeting>(?:dear|hi|hello|hey)\ [^\n,.!?]{{1,40}},[ \t\r]*+$|dear\ [^\n,!?]{{1,40}},)
    )""",
    re.I | re.M | re.X,
)
_TIME = r"[\[(]?[\d/.,: -]{0,14}\d:\d\d(?::\d\d)?(?: ?[AaPp][Mm])?[\])]?"
_TURN = re.compile(
    rf"^[ *]{{0,4}}(?P<before>{_TIME}[ -]{{1,3}})?"
    r"(?P<label>[^\W\d][\w.'-]{0,20}(?: [\w.'-]{1,20})?)"
    rf"(?P<after> {_TIME})?\**:\** (?P<said>[^\n]+)",
    re.M,
)
_PERSONAL = re.compile(r"\b(?:i|my|we|you|your)\b|\?", re.I)
_SPEAKERS = {"me", "you", "user", "human", "assistant", "ai", "agent", "customer", "interviewer"}
_MAX_TURN_GAP = 600


def mail(text: str) -> Iterator[Span]:
    position = len(text) - len(text.lstrip())
    opening = position
    while found := _MAIL.search(text, position):
        # A greeting that opens the text is the author's own, and a quoted reply is blank by now.
        if (found["greeting"] and found.start() == opening) or _quotes_a_reply(found):
            position = found.end()
        else:
            position = paste_end(text, found.end())
            yield found.start(), position


def _quotes_a_reply(found: re.Match[str]) -> bool:
    _, wrote, gap = found[0].rpartition("wrote:")
    return bool(wrote) and "   " in gap


def transcripts(text: str) -> Iterator[Span]:
    run: list[re.Match[str]] = []
    for turn in _TURN.finditer(text):
        if run and turn.start() - run[-1].end() > _MAX_TURN_GAP:
            yield from _dialogue(run)
            run = []
        run.append(turn)
    yield from _dialogue(run)


def _dialogue(turns: list[re.Match[str]]) -> Iterator[Span]:
    """A form, such as "Name: Maya" above "Diet: vegan", has the same layout but no speakers."""
    labels = {turn["label"].casefold() for turn in turns}
    if len(labels) < 2:
        return
    spoken = sum(bool(_PERSONAL.search(turn["said"])) for turn in turns)
    timed = all(turn["before"] or turn["after"] for turn in turns)
    if labels & _SPEAKERS or (
        spoken and (timed or len(labels) < len(turns) or all(map(_is_name, labels)))
    ):
        yield turns[0].start(), turns[-1].end()


def _is_name(label: str) -> bool:
    word = label.split()[0]
    return len(word) == 1 or word not in lemmas() or word.capitalize() in lemmas()

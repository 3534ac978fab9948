"""Splits a text into clauses, and tells which of them it asserts."""

import re
from collections.abc import Iterator

from engine.language.folding import fold
from engine.language.terms import Analyzer
from engine.recall.updates.clauses import Clause

MAX_CLAUSE_LENGTH = 400

_WORD = re.compile(r"[a-z0-9]", re.IGNORECASE | re.ASCII)
_SENTENCE_END = re.compile(
    r"(?<!\b[DM]r\.)(?<!\bM[sr]s\.)(?<!\b[MS][st]\.)(?<=[.!?])\s+|\n+|\s{3}|\[[^\]]*\]"
)
_ASSERTING = r"since|now that|given that|considering(?= (?:I|the|my|that)\b)|because|remind me that"
_ASKING = (
    r"(?:can|could|would|will|do|should|is|does) (?:you|I|that|it)\b"
    r"|(?:what|how|where|which|any)\b(?! (?:has|is|was|I)\b)"
)
_VERBS = r"(?:work|live|like|love|hate|own|drive|use|play|speak|take|cost)s?|have|has|am|is|study"
_WISHING = r"want|hope|plan|need|would"
_BREAK = re.compile(
    rf";\s|\s[-–—]\s|—|,? (?:but|so(?! far)|although|though|(?P<asserting>{_ASSERTING})) |, and "
    rf"| and (?=(?:I|we|my|our|the \w+ (?:is|are)|{_VERBS}|{_WISHING})\b)"
    rf"|, (?={_ASKING}|(?:I|we)\b)",
    re.IGNORECASE,
)
_QUESTION_MARK = re.compile(r"(?<!\?)\?\s*$")
_WHETHER = re.compile(
    r"\W*(?:is|are|am|was|were|does|did|has|have)(?:n.?t)? (?!(?:it|there|you)\b)", re.IGNORECASE
)
_QUESTION = re.compile(
    r"\W*(?:(?:is|are|was|were|do|does|did|can|could|should|would|will|has|have|am) "
    r"(?:i|you|we|it|the|my|our|there|that|this)|what|how|why|which|who|where|when(?! i\b)"
    r"|(?:give|tell|show|find|help|write|teach) me|explain|suggest|recommend|summari[sz]e)\b",
    re.IGNORECASE,
)


def split_clauses(text: str, analyzer: Analyzer) -> list[Clause]:
    clauses: list[Clause] = []
    for begin, end in _between(_SENTENCE_END, text, 0, len(text)):
        spans = list(_between(_BREAK, text, begin, end))
        supposed = False
        asks = [bool(_QUESTION.match(text, start, stop)) for start, stop in spans]
        # Two question marks after a statement are surprise.
        if spans and not any(asks) and _QUESTION_MARK.search(text, begin, end):
            asks[-1] = True
        for (start, stop), is_question in zip(spans, asks, strict=True):
            piece = text[start : min(stop, start + MAX_CLAUSE_LENGTH)]
            is_asserted = not (is_question or supposed)
            clauses.append(Clause(piece, start, len(clauses), is_asserted, analyzer))
            supposed = supposed or fold(piece).startswith(("if ", "what if", "suppose", "imagine"))
    return clauses


def asks_whether(clause: Clause) -> bool:
    """As "Has the date moved?" does. "Can I drink on my 40 mg dose?" takes the dose for granted."""
    return not clause.is_asserted and bool(_WHETHER.match(clause.text))


def _between(
    pattern: re.Pattern[str], text: str, start: int, end: int
) -> Iterator[tuple[int, int]]:
    for match in pattern.finditer(text, start, end):
        if _WORD.search(text, start, match.start()):
            yield start, match.start()
        start = match.end()
    if _WORD.search(text, start, end):
        yield start, end

"""Reads what a query asks for: which time, which kind of value, and about whom."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, time, tzinfo
from enum import Enum, auto

from engine.language import english
from engine.language.change_words import word_set
from engine.language.folding import words
from engine.language.identifiers import search_words
from engine.language.terms import Analyzer
from engine.recall.ranking.boosts import DATE_BOOST
from engine.recall.ranking.query import MAX_WORDS, ParsedQuery
from engine.recall.updates import lexicon
from engine.recall.updates.clauses import MAX_TEXT_LENGTH
from engine.recall.updates.values import ValueKind


class Period(Enum):
    """Which of a subject's successive values is asked for."""

    PRESENT = auto()
    PREVIOUS = auto()
    FIRST = auto()
    EVENT = auto()
    """The past tense and no more: what happened stays true, whatever followed."""


_PRESENT = re.compile(
    r"\b(now|nowadays|current|currently|latest|newest|recent|recently|still|these days|so far)\b"
)
_FIRST = re.compile(
    r"\b(original|originally|initial|initially|earliest|at first|to (begin|start) with"
    r"|(at|in) the (start|beginning|first))\b"
)
_FIRST_IF_PAST = re.compile(r"\b(first|starting)\b|\b(start|begin)( out| off)? (on|with|as)$")
_PREVIOUS = re.compile(
    r"\b(previously|formerly|(?<!be )(?<!get )used to|did \w+( \w+)? use to|in the past"
    r"|back then|before$)\b"
    r"|^(what|who|which|where)( is| s| are) \w+( s)? (previous|former|old|ex)\b"
)
_PREVIOUS_IF_PAST = re.compile(
    r"\b(before|prior|previous|former|earlier|(?<!how )old|until)\b"
    r"|\b(move|switch|change|upgrade|migrate|transfer|relocate)\w*( \w+){0,2} from$"
    r"|^(what|which|who|where)\b.* (leave|quit|replace|give up)$"
    r"|\b(my|our) last (job|employer|boss|manager|address|home|flat|apartment|car|phone)\b"
)
_PAST_TENSE = re.compile(r"\b(did|was|were|had)\b")
_AUXILIARY = re.compile(r"\b(did|was|were|had|is|are|am|do|does|have|has|s|will|should|can)\b")
_ASKING = re.compile(r"\b(wh(at|ats|ich|o|ere|en|y)|how|i|me|my|we|our|user)\b")
_STATES = re.compile(r"\b(live|living|work|working|based|employer|boss|manager|job|drive)\b")
_SEVERAL = re.compile(
    r"\b(all|^list|every time|each time|history|over time|altogether|between|combined|across)\b"
    r"|\b(suggest|recommend|suggestions|recommendations|advice|tips|ideas)\b"
    r"|^(what|which|who|when) are\b|^(what|which) \w+[^su]s (do|does|have|are|did)\b"
)
_STAYS_TRUE = re.compile(
    r"^why\b|^(have|has|had) (\w+ ){1,3}ever\b|^(have|has) .* before$"
    r"|^how (many (hours|days|weeks|months|years)|long|much time)\b"
    r".* (between|passed|elapsed|ago)\b"
)
_IDLE = re.compile(r"\b(these days|used? to|(what|which) (time|day|date)|(the )?user( s)?)\b")

_AMOUNTS = frozenset(ValueKind) - {ValueKind.NAME, ValueKind.DAY}
_WANTED = [
    (re.compile(pattern), frozenset(kinds))
    for pattern, kinds in {
        r"\bhow (often|frequently)\b": [ValueKind.FREQUENCY, ValueKind.DAY, ValueKind.NUMBER],
        r"\bhow long\b": frozenset(ValueKind) - {ValueKind.NAME},
        r"\bhow (many|much|old|far|big|tall|heavy|high|fast|large)\b": _AMOUNTS,
        r"^(\w+ )?(what|which) time\b": [ValueKind.CLOCK, ValueKind.NUMBER],
        r"^(\w+ )?(what|which) (day|date|month)s?\b": [ValueKind.DAY],
        r"^when\b": [ValueKind.DAY, ValueKind.CLOCK],
        r"^(who|where)\b": [ValueKind.NAME, ValueKind.CODE, ValueKind.NUMBER],
    }.items()
]

_NOT_ASKED = {"where": {"works_as", "studies"}, "who": {"works_as"}}
_TASTES = word_set("likes dislikes")
_UNSPECIFIC = word_set("go get take follow best")
FRAMING = word_set("""
    now nowadays current currently latest newest recent recently still original originally initial
    initially earliest previous previously former formerly prior earlier old first new name named
    called kind type sort often long far tell remind know remember please right moment anymore
    present actually exactly away
""")
"""Words that frame a question, and are no part of its subject."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Question:
    """What a query asks for."""

    text: str
    words: list[str]
    terms: frozenset[str]
    """Of its subject."""
    head: str | None
    """The term that "what" asks for: "budget" in "What's the budget for the party?"."""
    sought: frozenset[str]
    """Those that an answer must account for, which leaves out such as those that say when."""
    predicates: frozenset[str]
    """Those that its words refer to."""
    period: Period
    moment: datetime
    """What was said after this has replaced nothing yet."""
    wanted: frozenset[ValueKind]
    """The kinds of value that answer it; empty if any may."""
    wants_several: bool
    is_yes_or_no: bool
    is_look_up: bool
    """It is a few words to search for, and no question."""
    about_assistant: bool
    """It asks what the assistant said."""

    @property
    def about_user(self) -> bool:
        """It speaks of the one who asks, and not of what the assistant said."""
        names_user = "user" in self.words or not english.FIRST_PERSON.isdisjoint(self.words)
        return names_user and not self.about_assistant

    @property
    def asks_typed(self) -> bool:
        """The answer is an amount or a time."""
        return bool(self.wanted) and ValueKind.NAME not in self.wanted

    @property
    def asks_past(self) -> bool:
        """It asks for a value that another has followed."""
        return self.period in (Period.PREVIOUS, Period.FIRST)

    @property
    def stays_true(self) -> bool:
        """It asks for a reason, for what someone did, or for the time between two events."""
        asks_deed = self.period is Period.EVENT and "did" in self.words
        return asks_deed or bool(_STAYS_TRUE.search(" ".join(self.words)))

    def named_after_before(self, texts: Sequence[str]) -> int:
        """Which of successive values "before ..." names, or else the last. Never the first."""
        tail = self.words[self.words.index("before") + 1 :] if "before" in self.words else []
        named = set(tail) - english.STOP_WORDS
        counts = [len(named.intersection(words(text[:MAX_TEXT_LENGTH]))) for text in texts]
        best = max(counts[1:])
        return counts.index(best, 1) if best else len(texts) - 1


def read_question(
    query: str, parsed: ParsedQuery, analyzer: Analyzer, moment: datetime, zone: tzinfo = UTC
) -> Question:
    all_words = search_words(query)[:MAX_WORDS]
    text = " ".join(all_words)
    period = _period(text)
    begun = [span for span in parsed.past_days if span[0] <= parsed.today.toordinal()]
    if period is Period.EVENT and begun:
        last_day = datetime.fromordinal(max(begun)[1] - 1)
        moment = min(moment, datetime.combine(last_day, time.max, zone))
        # "Where did I live in May?" asks what was then the present.
        if _STATES.search(text):
            period = Period.PRESENT
    # What follows "before" is the later value, which the answer need not have.
    plain = _IDLE.sub(" ", text.partition(" before ")[0] if period is Period.PREVIOUS else text)
    for pattern, cue in lexicon.PHRASES.items():
        plain = re.sub(pattern, cue, plain)
    subject = [word for word in analyzer.without_stop_words(plain.split()) if word not in FRAMING]
    terms = analyzer.terms(subject)
    implied = set(
        analyzer.terms(w for w, t in parsed.words.items() if parsed.terms[t] == DATE_BOOST)
    )
    predicates = lexicon.predicates_of(terms) - _NOT_ASKED.get(text.partition(" ")[0], set())
    is_yes_or_no = bool(_AUXILIARY.match(text))
    if is_yes_or_no and predicates & _TASTES:
        # A dislike answers "Do I like olives?" too.
        predicates |= _TASTES
        implied.update(term for term in terms if lexicon.predicates_of([term]) & _TASTES)
    return Question(
        text=query[:MAX_TEXT_LENGTH],
        words=all_words,
        terms=frozenset(terms),
        predicates=predicates,
        head=terms[0] if terms and re.match(r"what (is|s|was) the \w+ (for|of)\b", text) else None,
        sought=frozenset(terms) - implied - _UNSPECIFIC,
        period=period,
        moment=moment,
        wanted=next((kinds for pattern, kinds in _WANTED if pattern.search(text)), frozenset()),
        wants_several=bool(_SEVERAL.search(text)),
        is_yes_or_no=is_yes_or_no,
        is_look_up=not ("?" in query or _AUXILIARY.search(text) or _ASKING.search(text)),
        about_assistant=parsed.intent.about_assistant,
    )


def _period(text: str) -> Period:
    auxiliary = _AUXILIARY.search(text)
    is_past = bool(auxiliary and _PAST_TENSE.fullmatch(auxiliary[0]))
    if _PRESENT.search(text.partition(" before ")[0]):
        return Period.PRESENT
    if _FIRST.search(text) or (is_past and _FIRST_IF_PAST.search(text)):
        return Period.FIRST
    if _PREVIOUS.search(text) or ((is_past or not auxiliary) and _PREVIOUS_IF_PAST.search(text)):
        return Period.PREVIOUS
    return Period.EVENT if is_past else Period.PRESENT

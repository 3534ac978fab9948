"""Tells the start of a visit or a journey from the start of a job."""

import regex

from engine.language.extraction.statements.phrases import Phrase
from engine.language.extraction.statements.sentence import ParsedSentence

_ATTRACTION = regex.compile(
    r"(?:^| )(?:parks?|parcs|world|resort|beach|lake|island|zoo|museum|camp|retreat|fair|carnival"
    r"|festival|\w*fest|con|\w*conf|conference|convention|summit|expo)(?: \d+)?$"
    r"|^(?:disney|lego)(?:land|world)|^(?:epcot|coachella|butlins|six flags|alton towers)"
)
_OUTING = regex.compile(
    r" (?:our first|we (?:\w+ )?start\w*|holiday|vacation|trip|honeymoon|rides|sightseeing"
    r"|(?:and|then) (?:walk|hik|cycl|driv|drove|rode|sail|ski)\w*) "
)
_WORK = regex.compile(r" (?:shift|jobs?|work\w*|hired|boss|colleagues?|coworkers?|staff) ")


def is_outing(sentence: ParsedSentence) -> bool:
    """True of "I started at Zermatt and hiked down"."""
    return bool(_OUTING.search(sentence.line())) and not _WORK.search(sentence.line())


def is_visited(sentence: ParsedSentence, place: Phrase) -> bool:
    """Also true of "first day at Disneyland", though one who "started at" it works there."""
    is_attraction = _ATTRACTION.search(place.text.lower()) and not _WORK.search(sentence.line())
    return bool(is_attraction) or is_outing(sentence)

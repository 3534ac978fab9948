"""Reads each way of saying that something changed as one word of change."""

import re

from engine.language.change_words import PHRASES

_IDIOMS = {
    "instead": "in place of|in favou?r of|rather than|(?:went|gone|come|came) over to|over to"
    "|overtaken|overtook|dethroned|superseded|(?:put|has|got) (?:me|us|him|her) on"
    "|made me(?= an? | the | head | lead )|took (?:his|her|its|their) (?:place|room|job)"
    "|re(?:paint|writ|nam|brand|locat|decorat|plac|book|arrang|assign|schedul|financ|train)"
    "(?:ed|ten)|rewrote|ported|crept up|put (?:back|up)(?= to)|turned(?= \\d)",
    "anymore": "packed (?:it )?in|fell through|fallen through|(?:had|have) to (?:rehome|sell|quit"
    "|stop|cancel|drop|leave|close|give up|give away)|handed in (?:my )?notice|moved out"
    "|lapsed?|cleared up|wore off|(?:pulled|took|taken) (?:me|us) off|kicked the|stepped down"
    "|walked away from|parted ways|made redundant|let go|last ever|put to sleep|(?:is|are|s) over$"
    "|cut out|weaned off|threw (?:out|away)|written off|wrote off|pulled out|backed out",
}
_PHRASES = re.compile(
    r"\b(?:"
    + "|".join(
        f"(?P<{cue}>{'|'.join(filter(None, [_IDIOMS.get(cue), phrases]))})"
        for cue, phrases in PHRASES.items()
    )
    + r")\b"
)


def with_cues(words: list[str]) -> list[str]:
    return _PHRASES.sub(lambda found: found.lastgroup or "", " ".join(words)).split()

"""Reads each way of saying that something changed as one word of change."""

import re

from engine.language.change_words import PHRASES

_IDIOMS = {
    "replaced": "in place of|instead of|overtaken|overtook|dethroned|superseded",
    "instead": "(?:went|gone) over(?= to)|(?:put|has|got) (?:me|us|him|her) on"
    "|made me(?= an? | the | head | lead )|took (?:his|her|its|their) (?:place|room|job)"
    "|re(?:painted|written|wrote|branded|decorated|arranged|financed|mortgaged|trained)"
    r"|made the(?= move| switch| jump)|ported|crept up|put (?:back|up)(?= to)"
    r"|turned(?= \d)|cut(?= (?:\w+ ){1,4}to \d)",
    "anymore": "packed (?:it )?in|fell through|fallen through|(?:had|have) to (?:rehome|sell|quit"
    "|stop|cancel|drop|close|give up|give away)|handed in (?:my )?notice|moved out"
    "|lapsed?|cleared up|wore off|(?:pulled|took|taken) (?:me|us) off|kicked the|stepped down"
    "|walked away from|parted ways|made redundant|last ever|put to sleep|(?:is|are|s) over$"
    "|cut out|weaned off|threw (?:out|away)|written off|wrote off|pulled out|backed out",
}
_PHRASES = re.compile(
    r"\b(?:"
    + "|".join(
        f"(?P<{cue}>{'|'.join(each[cue] for each in (_IDIOMS, PHRASES) if cue in each)})"
        for cue in _IDIOMS | PHRASES
    )
    + r")\b"
)


def with_cues(words: list[str]) -> list[str]:
    return _PHRASES.sub(lambda found: found.lastgroup or "", " ".join(words)).split()

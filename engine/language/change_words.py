"""English words that say whether something changed, and whether it is stated as true."""


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


REPLACING = word_set("""
    changed switched swapped replaced moved relocated transferred migrated converted traded
    updated upgraded downgraded revised corrected correction amended adjusted renamed reset
    rescheduled postponed delayed pushed shifted bumped extended shortened renegotiated reassigned
    increased raised upped doubled tripled risen rose grown grew jumped climbed improved expanded
    decreased reduced lowered halved dropped fallen trimmed slashed shrunk shrank slipped
    changing switching moving replacing raising increasing lowering reducing bumping pushing
    replace replaces update rebooked promoted instead
""")
"""They say that there was another value before."""

CURRENT = word_set("""
    now nowadays currently new newest latest current actually lately henceforth reached different
""")
"""They suggest it."""

ENDING = word_set("""
    anymore quit stopped left sold cancelled canceled ended ditched abandoned resigned retired
    divorced died expired closed scrapped discontinued dumped rehomed deleted uninstalled
    graduated finished healed recovered outgrew outgrown unsubscribed fired lost
""")

PHRASES = {
    "instead": "(?:(?<=actually )|(?<=s )|(?<=sorry )|^)make (?:that|it)|scratch that|i meant"
    "|went up|gone up|went down|gone down"
    "|(?:(?<=[smet] )|^)up to|down to|brought forward|took over|taken over|taking over"
    "|takes over|turns out|cut to|cut back|from now on|from here on|going forward|changed my mind",
    "now": "these days|as of|at the moment|so far|just hit|just turned",
    "anymore": "no longer|any more|any longer|no more|gave up|given up|gave away|given away"
    "|got rid|m off|gotten rid|broke up|split up|passed away|called off|laid off|came off|gone off"
    "|went off|done with|dropped out|grew out|grown out|paid off",
    "formerly": "used to|back in|back then|when i was|years ago|at first|at the time|as a kid"
    "|as a child|growing up|grew up",
    "temporarily": "for now|this week|this weekend|this once|this time|for the week|for a week"
    "|for the weekend|for a few|on holiday|on vacation|for the summer|for the day",
    "also": "as well|on the side|in addition|on top of",
    "maybe": "thinking of|thinking about|want to|wants to|wanted to|plan to|planning to"
    "|planning on|d like|d love|tempted to|not sure|let s say|looking at|looking into",
}
"""Each is read as the one word that it is listed under."""

HEDGES = word_set("""
    if unless whether would might could should maybe perhaps possibly suppose supposing imagine
    pretend hypothetically wish hope hoping wonder wondering considering dream dreamt dreamed
    someday almost nearly rumor rumour
""")
NEGATIONS = word_set("not never t no nobody nothing")
ADDING = word_set("also too another additionally additional second extra other both spare backup")
TEMPORARY = word_set("temporarily today tonight tomorrow visiting staying borrowed borrowing")
FORMER = word_set("formerly originally initially previously old former previous original ex")

ANY_CHANGE = REPLACING | CURRENT | ENDING | word_set("longer gave rid broke down meant make")
"""For the index, which tests single words."""

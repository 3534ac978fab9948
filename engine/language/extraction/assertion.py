"""Detects whether a sentence asserts something, or only asks, denies, wishes or reports it.

A `line` comes from `statements.py`: lower-case words, each with a space on either side.
"""

import regex

_QUESTION = regex.compile(
    r"[?¿؟]|^ (?:(?:so|and|but|hey|,) )*(?:who|what|where|why|how|which|do|does|did|is|are|am"
    r"|was|were|can|could|(?:will|have|has|had) (?:you|i|we|my|<\d+>)) "
)
_RETURN_QUESTION = regex.compile(r", (?:(?:what|how) about|and) (?:you|yourself) [?] $")
# These words put the rest of their sentence in doubt.
_SENTENCE_HEDGE = regex.compile(
    r" (?:if|unless|whether|wish\w*|hop(?:e|es|ed|ing|efully)|suppos\w+|imagin\w+|pretend\w*"
    r"|assum\w+|dream\w*|maybe|perhaps|probably|possibly|might|would|could|should|doubt\w*"
    r"|wonder\w*|say|says|said|claim\w*|thinks?|thought|guess|believe[sd]?|heard|rumou?r\w*|false"
    r"|untrue|lie|lied|den(?:y|ies|ied)|someday|hypothetical\w*|ideal\w*|fantasy|in case"
    r"|used to|one day|back then|formerly|previously|ago|in (?:19|20)\d\d|next (?:year|month)) "
)
# These words negate or suspend the rest of their clause.
_CLAUSE_HEDGE = regex.compile(
    r"(?<!^) no | (?:not|'t|never|nor|neither|nobody|dont|doesnt|isnt|no way|when|whenever|once"
    r"|until|before|after|provided|as long as|either|or|ask\w*|wants?) "
)
_CLAUSE_BREAK = regex.compile(r" (?:[,;]|but|because)(?= )")
_TRAILING_HEDGE = regex.compile(
    r" (?:if|unless|anymore|any more|no longer|no more|someday|one day|i wish|kidding|jk"
    r"|in my dreams|next (?:year|month)|i think|i guess|maybe) |^(?: ,)? or |^ [,-] not [.!]"
)


def is_question(line: str) -> bool:
    return _QUESTION.search(_RETURN_QUESTION.sub("", line)) is not None


def is_asserted(line: str, start: int, end: int) -> bool:
    before = line[:start].rstrip() + " "
    return not (
        before.count('"') % 2
        or before.count(" ' ") % 2
        or _SENTENCE_HEDGE.search(before)
        or _CLAUSE_HEDGE.search(_CLAUSE_BREAK.split(before)[-1])
        or _TRAILING_HEDGE.search(line[end:])
    )

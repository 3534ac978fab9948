"""Finds stories, suppositions and role-play."""

import re

from engine.language.own_words.patterns import ASKING, pattern
from engine.language.own_words.spans import fiction_end
from engine.language.passages import Span

_NEARBY = 300
_MAKE_BELIEVE = pattern(
    rf"""{ASKING}(?:pretend|role[ -]?play|(?:do|play|start) an? (?:\w+ )?role[ -]?play
    |(?:do|play|start) an? game
    |(?:imagine|suppose|assume)(?: that| for a \w+)?,? (?:i|you|we|my name|an?|if)
    |(?:write|tell|compose|create|make up|draft)(?: me)? (?:an?|the) (?:[\w-]+ ){{0,3}}
    (?:story|poem|song|scene|dialogue|monologue|tale|fiction|fictional|fake)
    (?! (?:about|for) (?:my|me|our)\b))\b
    |\b(?:in the voice|from the (?:perspective|point of view)) of\b
    |(?:^\W*+|, )(?:let[’']?s (?:just )?say|say (?:that )?i|hypothetically|for the sake of argument
    |in (?:this|my|our|the) (?:story|novel|scenario|role[ -]?play|campaign|screenplay|game),?
    [ ](?:i|my|we)
    |once upon a time|i(?:[’']ll| will) (?:play|be playing) the (?:role|part)
    |(?:speaking|writing|staying) (?:as|in character))\b"""
)
_NAME = r"(?-i:[A-Z][a-z]+)(?<!right)(?<!welcome)\b"
_CASTS_THE_READER = pattern(
    rf"""{ASKING}(?P<order>act|behave|function|respond) (?:as|like)\b
    |(?:^\W*+(?:(?:ok|okay|so|now|from now on),? ){{0,2}}
    |\band (?=you(?: will|[’']ll)? (?:be|play)))
    you(?: are| will be|[’']ll be| be| play|(?P<casual>[’']re))(?: now| playing)?
    [ ](?=(?:an?|my|the) |{_NAME})"""
)
# Far cheaper to search for, and in every clause that casts the reader.
_MAY_CAST = re.compile(r"act |behave |function |respond |you(?: are| will| be| play|[’'][lr])")
_ROLE = pattern(r"(?:(?! (?:who|that|and|with|in|on|at|of|from|for|named|called) )[\w ’'-])*")
# "You are a lifesaver" judges the reader, and gives no part to play.
_VERDICT = pattern(
    r"""\b(?:best|worst|only|first|one|great|good|amazing|awesome|wonderful|real|true|total|absolute
    |big|huge|bit|little|lot|very|terrible|useless|lucky|(?:life ?saver|genius|(?:rock|super)?star
    |legend|gem|angel|saint|hero|godsend|champ|help|inspiration|natural|pro|idiot|liar|joke)$)\b"""
)
# People tell an adviser who they really are.
_ADVISER = pattern(
    r"""\b(?:assistant|ai|\w*bot|\w*gpt|model|expert|specialist|advis[eo]r|consultant|coach|mentor
    |tutor|trainer|planner|editor|counsell?or|\w+(?:ologist|itian|itionist)|therapist)\b"""
)
_PROFESSION = pattern(r"(?:er|or|ist|ian|[ae]nt|chef|nurse|guide|vet|architect|analyst|friend)$")
_AUTHORS_PART = rf"""i(?: am|[’']m|(?: will|[’']ll)(?: be| play)| play)(?: playing)?
    [ ](?:(?:an?|the|your) |{_NAME})"""
_AND_THE_AUTHOR = pattern(r"\b(?:and|while) i(?: am|[’']m|[’']ll| will| play)\b")
_PART_AFTER = pattern(rf"(?:^|[.!;,\n])\s*+(?:and )?{_AUTHORS_PART}")
_PART_BEFORE = pattern(rf"\b{_AUTHORS_PART}[^.!?\n]*+[.!]?\s*+\Z")
_SENTENCE = re.compile(r"[^.!?\n]*+[.!?\n]*+")


def make_believe(text: str, start: int, end: int, clause: str) -> Span | None:
    """What `clause`, which runs from `start` to `end`, makes up."""
    if found := _MAKE_BELIEVE.search(clause):
        return start + found.start(), fiction_end(text, end)
    cast = _CASTS_THE_READER.search(clause) if _MAY_CAST.search(clause.lower()) else None
    named = cast and _ROLE.match(clause, cast.end())
    if not cast or not named:
        return None
    role, opening = named[0].strip(), start + cast.start()
    if _VERDICT.search(role) and not (cast["order"] or _ADVISER.search(role)):
        return None
    if _AND_THE_AUTHOR.search(clause):
        return opening, fiction_end(text, end)
    if not _ADVISER.search(role):
        if part := _PART_BEFORE.search(text, max(0, opening - _NEARBY), opening):
            return part.start(), fiction_end(text, end)
        following = _SENTENCE.match(text, end, end + _NEARBY)
        has_part = _PART_AFTER.search(
            text[start + named.end() : following.end() if following else end]
        )
        # Nobody asks a pirate for advice, but "act as a chef" may be followed by a real diet.
        is_character = start == 0 and not (
            cast["order"] or cast["casual"] or _PROFESSION.search(role)
        )
        if has_part or is_character:
            return opening, fiction_end(text, end)
    return None if cast["casual"] else (opening, end)

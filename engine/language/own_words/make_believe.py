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
    (?! (?:about|for) (?:my|me|our)\b)
    |(?:write|compose|create|make up|draft) (?:[\w-]+ ){{1,4}}(?:for|as) (?:an?|my|the|this)
    [ ](?:\w+ )?(?:character|persona|npc|protagonist|villain)(?=[:.,]))\b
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
_TITLE = pattern(r", (?:an?|my)(?: [\w-]+){1,3}")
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
# They tell these too, unless they take a part in a scene with them.
_PROFESSIONAL = pattern(
    r"""\b(?:senior|experienced|professional|certified|licensed|qualified|seasoned|personal
    |chef|cook|baker|sommelier|doctor|physician|gp|surgeon|nurse|midwife|dentist|pharmacist|physio
    |\w+iatri(?:st|cian)|vet|veterinarian|lawyer|attorney|solicitor|accountant|cpa|economist
    |teacher|professor|instructor|librarian|historian|scientist|researcher|statistician|analyst
    |developer|dev|programmer|engineer|architect|designer|sysadmin|dba|reviewer|strategist|marketer
    |\w*writer|proofreader|translator|recruiter|(?:travel|estate) agent|realtor|guide|stylist
    |mechanic|electrician|plumber|carpenter|gardener|guru)\b"""
)
_PROFESSION = pattern(r"(?:er|or|ist|ian|[ae]nt|friend)$")
_AUTHORS_PART = rf"""i(?: am|[’']m|(?: will|[’']ll)(?: be| play)| play)(?: playing)?
    [ ](?:(?:an?|the|your) |{_NAME})"""
_PART_IN_A_SCENE = pattern(
    r"""\bi(?:(?: will|[’']ll) (?:be|play) (?:an?|the|your)|(?: am|[’']m) (?:your|playing)
    |[ ]play (?:an?|your)|(?: am|[’']m) the \w+(?=[.,!]|$)|(?: am|[’']m) (?:an?|the) (?:\w+ )?
    (?:customer|client|patient|candidate|applicant|guest|passenger|witness|suspect|defendant))\b
    |\b(?:in character|the scene|role[ -]?play)"""
)
_AUTHOR_GOES_ON = pattern(r"(?:[,;]| and| [–—-]) (?=i\b|my (?:\w+ ){1,2}(?:is|has)\b)")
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
    role_end = start + named.end()
    # "You are Jarvis, my assistant."
    if title := _TITLE.match(clause, named.end()):
        role += title[0]
    before = _PART_BEFORE.search(text, max(0, opening - _NEARBY), opening)
    scene = before.start() if before else opening, fiction_end(text, end)
    if _ADVISER.search(role):
        if _AND_THE_AUTHOR.search(clause) and _PART_IN_A_SCENE.search(clause):
            return opening, scene[1]
    elif _PROFESSIONAL.search(role):
        if _PART_IN_A_SCENE.search(text, scene[0], end + _NEARBY):
            return scene
    else:
        following = _SENTENCE.match(text, end, end + _NEARBY)
        has_part = _PART_AFTER.search(text[role_end : following.end() if following else end])
        # Nobody asks a pirate for advice, but "act as a barista" may be followed by a real diet.
        is_character = start == 0 and not (
            cast["order"] or cast["casual"] or _PROFESSION.search(role)
        )
        if before or has_part or is_character or _AND_THE_AUTHOR.search(clause):
            return scene
    goes_on = _AUTHOR_GOES_ON.search(text, role_end, end)
    return None if cast["casual"] else (opening, goes_on.end() if goes_on else end)

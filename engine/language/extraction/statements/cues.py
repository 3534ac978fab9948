"""Tells by its words alone whether a sentence may state a fact, since parsing is costly."""

from functools import lru_cache

import regex

from engine.language.extraction.statements import lexicon
from engine.language.extraction.statements.inflection import base_form, singular
from engine.language.extraction.vocabulary import DEMONYMS, FUNCTION_WORDS, NON_NAMES, word_set

# After a subject, one of these verbs is cue enough.
_STRONG_VERBS = lexicon.PASTIMES | word_set(
    """
    live reside move relocate settle grow work report join leave quit resign retire teach study
    major graduate enroll enrol transfer attend speak marry date divorce break split separate die
    pass adopt rescue rehome like love adore enjoy prefer hate dislike detest despise loathe stand
    own buy purchase inherit lease order drive ride sell donate trade scrap ditch lose use switch
    replace swap migrate upgrade cancel uninstall eat drink avoid cut stop suffer recover outgrow
    play practice practise collect watch listen wear train fly visit head commute belong become rent
    accept drop support care fix repair restore design coach foster breed brew raise spend pursue
    land dye walk emigrate immigrate intern freelance manage serve compete race
    """
)
# These need another cue shortly after them.
_WEAK_VERBS = word_set(
    """
    be have get go do take make give come start begin plan learn keep follow put throw turn find
    change host organize organise struggle deal develop build tend hold earn complete finish call
    return pick lead hit wake stay
    """
)
VERBS = _STRONG_VERBS | _WEAK_VERBS
_AFTER_WEAK_VERB = word_set(
    """
    from into based located headquartered born employed hired promoted fired sacked laid redundant
    jobless allergic allergy diagnosed prescribed fluent member fan lover enthusiast buff addict
    junkie nerd geek fanatic sucker obsessed passionate fond keen partial addicted hooked afraid
    scared terrified job position internship major degree phd master mba diploma school college
    university class course lesson hair eye tattoo beard freckle piercing stutter free carb diet mg
    pain pressure fever rid away off trip vacation holiday getaway honeymoon cruise party wedding
    reunion army navy military team club band choir old anymore longer at love enough weakness
    passion person owl runner hiker swimmer cyclist reader smoker graduate alum alumna alumnus
    raised wheelchair brace tall phobia tooth boy girl birth resident native
    interested crazy church therapy gym living late early relaxing boring grade expecting blind sale
    business collection wear senior junior year town grandmother retail finance marketing
    sale family
    """
)
_AFTER_OWNER = word_set(
    """
    favorite favourite fav fave hobby life jam forte hero weakness obsession fear passion thing job
    shift major employer hometown home house hair eye allergy language tongue divorce dose day
    diet degree interest pastime skin morning evening daily weekly startup bakery salon
    restaurant shop cafe
    """
)
_ADJECTIVES = DEMONYMS | lexicon.TRAITS | lexicon.DIETS | lexicon.COLORS
_OFTEN = word_set("always usually often sometimes regularly normally typically every each daily")
_SELF = word_set("i im ive we me")
_OWNERS = word_set("my our 's")
_BEFORE_VERB = word_set(
    """
    'm 've 're 's 'll am are is have has been do does did don doesn didn haven hasn isn aren 't dont
    doesnt cant isnt can cannot will not never no longer also still now just both all always usually
    often sometimes even too already kinda
    """
)
_WORD = regex.compile(r"'?\p{L}+|\d+")
# These tell of the author without "I" or "my".
_INDIRECT = regex.compile(
    r"\b(?:me (?:on|off|go|redundant)|(?:prescribed|fired|sacked) me|(?:is|been) home|is off"
    r"|(?:is|was|got|been) (?:cancell?ed|called off)|fell through|for a living|by trade"
    r"|me (?:happy|relax|unwind|out)|(?:scares?|terrif\w+) me|for fun|as a hobby|"
    r"(?:free|spare) time|someone who|work at)\b"
)
_VERDICTS = word_set("best worst delicious awesome amazing disgusting gross nasty not go")


def may_state(text: str, *, has_self: bool) -> bool:
    written = _WORD.findall(text)
    words = [word.lower() for word in written]
    has_subject = False
    for position, word in enumerate(words):
        if word in _OWNERS and (has_self or word == "'s") and _is_owned(words, position):
            return True
        if (
            word in ("as", "being")
            and has_self
            and any(map(_is_state, words[position + 1 : position + 5]))
        ):
            return True
        if word in ("is", "are") and has_self and _is_verdict(words, position):
            return True
        is_name = written[position][0].isupper() and word not in NON_NAMES
        is_subject = (has_self and word in _SELF) or word in ("he", "she", "who", "user")
        has_subject |= is_subject or (is_name and position == 0)
        is_joined = has_subject and word in ("and", "but")
        if (is_subject or is_name or is_joined) and _is_predicate(written, words, position):
            return True
    return has_self and _INDIRECT.search(text) is not None


def _is_verdict(words: list[str], verb: int) -> bool:
    if not verb or _VERDICTS.isdisjoint(words[verb + 1 : verb + 4]):
        return False
    subject = words[verb - 1]
    is_listed = lexicon.kind_of(singular(subject)) or subject in lexicon.COLORS
    return bool(is_listed) or base_form(subject) in lexicon.PASTIMES


def _is_owned(words: list[str], position: int) -> bool:
    reach = 2 if words[position] == "'s" else 4
    for word in words[position + 1 : position + 1 + reach]:
        noun = singular(word)
        if noun in _AFTER_OWNER or noun in lexicon.THINGS or word in lexicon.COLORS:
            return True
        if lexicon.relationship(noun) or lexicon.is_condition(noun) or lexicon.is_medication(noun):
            return True
        if word in FUNCTION_WORDS and word not in ("only", "other", "own"):
            break
    return False


def _is_predicate(written: list[str], words: list[str], subject: int) -> bool:
    """Whether a verb that can state a fact follows the subject."""
    position, is_weak = subject + 1, words[subject] in ("im", "ive")
    while position < len(words) and (
        words[position] in _BEFORE_VERB or words[position].endswith("ly")
    ):
        is_weak |= base_form(words[position]) in ("be", "have", "do")
        position += 1
    verb = base_form(words[position]) if position < len(words) else ""
    if verb in _STRONG_VERBS or (verb in ("take", "go", "make") and not _OFTEN.isdisjoint(words)):
        return True
    if not is_weak and verb not in _WEAK_VERBS:
        return False
    for each in range(position, min(position + 6, len(words))):
        word = words[each]
        is_name = written[each][0].isupper() and word not in NON_NAMES
        is_verb = word.endswith("ing") and base_form(word) in _STRONG_VERBS
        is_role = word in ("a", "an", "such") and each == position and words[subject] in _SELF
        if is_name or is_verb or is_role or word.isdigit() or _is_state(word):
            return True
        if each > position and word in _SELF:
            break
    return False


@lru_cache(4096)
def _is_state(word: str) -> bool:
    noun = singular(word)
    return bool(
        noun in _AFTER_WEAK_VERB
        or word.removesuffix("ism") in _ADJECTIVES
        or word in _ADJECTIVES
        or noun in lexicon.FOODS
        or lexicon.kind_of(noun)
        or lexicon.relationship(noun)
        or lexicon.is_condition(noun)
        or lexicon.is_medication(noun)
        or lexicon.is_occupation(noun)
        or lexicon.is_belonging(noun)
    )

"""Tells by its words alone whether a sentence may state a fact, since parsing is costly."""

from functools import lru_cache

import regex

from engine.language.extraction.statements import lexicon
from engine.language.extraction.statements.cue_words import (
    ADJECTIVES,
    AFTER_OWNER,
    AFTER_WEAK_VERB,
    BEFORE_ROLE,
    BEFORE_TO,
    BEFORE_VERB,
    CHANGES,
    COUNTS,
    INVERTED,
    LEADING_TO,
    MUSING,
    NEXT_TO_WEAK_VERB,
    OFTEN,
    OWNERS,
    SELF,
    STRONG_VERBS,
    VERB_PAIRS,
    WEAK_VERBS,
    WILL,
)
from engine.language.extraction.statements.inflection import base_form, is_action, singular
from engine.language.extraction.vocabulary import FUNCTION_WORDS, NON_NAMES, word_set

_WORD = regex.compile(r"'?\p{L}+|\d+")
# These tell of the author without "I" or "my".
_INDIRECT = regex.compile(
    r"\b(?:me (?:on|off|go|redundant)|(?:prescribed|switched|fired|sacked) me|(?:is|been) home"
    r"|is off|(?:is|was|got|been) (?:cancell?ed|called off)|fell through|for a living|by trade"
    r"|(?:hired|promoted|appointed|named|made|manages|supervises|dumped|divorced|up with) me"
    r"|[Nn]o more|(?:stole|replaced|swapped|changed) my|went (?:bust|bankrupt|under)"
    r"|(?:is|was|got) (?:gone|stolen|sold|totall?ed|written off)|cleared up|[Mm]e and \w+ \w+ up"
    r"|[Bb]aby (?:\w+ ){0,2}(?:arrived|came|is here)|w(?:as|ere) born"
    r"|me (?:happy|relax|unwind|out)|(?:scares?|terrif\w+) me|for fun|as a hobby|"
    r"(?:free|spare) time|someone who|work at|interested in (?!\w+ing\b|the |an? )|[Nn]othing beats"
    r"|trying to (?:lose|gain|quit|get (?:fit|in shape|preg\w+))|looking for (?:\w+ ){1,2}jobs?"
    r"|is (?:an? (?:great|awesome|amazing|fantastic)|the best) "
    r"(?:show|band|movie|film|book|game))\b"
)
_VERDICTS = word_set(
    "best worst delicious awesome amazing disgusting gross nasty not go fun relaxing yummy"
    " tasty life greatest boring"
)


def may_state(text: str, *, has_self: bool) -> bool:
    written = _WORD.findall(text)
    words = [word.lower() for word in written]
    has_subject = False
    for position, word in enumerate(words):
        if word in OWNERS and (has_self or word == "'s") and _is_owned(words, position):
            return True
        if (
            word in ("as", "being")
            and has_self
            and any(map(_is_state, words[position + 1 : position + 5]))
        ):
            return True
        if word in ("since", "after", "having") and has_self and _is_done(words, position):
            return True
        if word in ("is", "are") and has_self and _is_verdict(words, position):
            return True
        is_name = written[position][0].isupper() and word not in NON_NAMES
        is_subject = (has_self and _is_self(words, position)) or word in (
            "he",
            "she",
            "who",
            "user",
        )
        has_subject |= is_subject or (is_name and position == 0)
        # "Sounds like fun" has no subject, unlike "Ana and Bo like jazz".
        is_name &= words[position + 1 : position + 2] != ["like"] or "and" in words[:position]
        is_joined = has_subject and word in ("and", "but")
        if (is_subject or is_name or is_joined) and _is_predicate(written, words, position):
            return True
    return has_self and _INDIRECT.search(text) is not None


def _is_self(words: list[str], position: int) -> bool:
    """False in "how do I use it" and "help me write", which state nothing."""
    word = words[position]
    if word not in SELF or not position:
        return word in SELF
    # "Yes I do I love jazz."
    is_answer = position > 1 and words[position - 2] in (*SELF, "you")
    return word != "me" and (is_answer or words[position - 1] not in INVERTED)


def _is_done(words: list[str], position: int) -> bool:
    """True at the start of "since moving to Denver"."""
    word = "".join(words[position + 1 : position + 2])
    return word.endswith(("ing", "ed", "left")) and base_form(word) in CHANGES


def _is_verdict(words: list[str], verb: int) -> bool:
    if not verb or _VERDICTS.isdisjoint(words[verb + 1 : verb + 4]):
        return False
    subject = words[verb - 1]
    is_listed = lexicon.kind_of(singular(subject)) or subject in lexicon.COLORS
    return bool(is_listed) or base_form(subject) in lexicon.PASTIMES


def _is_owned(words: list[str], position: int) -> bool:
    reach = 2 if words[position] == "'s" else 6
    for word in words[position + 1 : position + 1 + reach]:
        noun = singular(word)
        if noun in AFTER_OWNER or noun in lexicon.THINGS or word in lexicon.COLORS:
            return True
        if lexicon.relationship(noun) or lexicon.is_condition(noun) or lexicon.is_medication(noun):
            return True
        if word in FUNCTION_WORDS and word not in ("only", "other", "own", "all"):
            break
    return False


def _is_predicate(written: list[str], words: list[str], subject: int) -> bool:
    """Whether a verb that can state a fact follows the subject."""
    position, is_weak = subject + 1, words[subject] in ("im", "ive")
    while position < len(words) and (
        words[position] in BEFORE_VERB or words[position].endswith("ly")
    ):
        is_weak |= base_form(words[position]) in ("be", "have", "do")
        position += 1
    word, following = (*words[position : position + 2], "", "")[:2]
    verb = base_form(word) if word else ""
    if word in MUSING or (verb != "be" and not WILL.isdisjoint(words[subject:position])):
        return False
    if verb in STRONG_VERBS or (verb in ("take", "go", "make") and not OFTEN.isdisjoint(words)):
        return True
    if words[subject] in ("i", "im") and word and _is_own_doing(word, following, is_weak=is_weak):
        return True
    if words[position - 1 : position + 1] == ["been", "to"]:
        return True
    if word in LEADING_TO and any(base_form(w) in CHANGES for w in words[position + 2 :][:2]):
        return True
    return (is_weak or verb in WEAK_VERBS) and _has_cue(written, words, subject, position)


def _is_own_doing(verb: str, following: str, *, is_weak: bool) -> bool:
    """True of "I restock shelves" and "I go to concerts"."""
    is_bare = bool(following) and following not in FUNCTION_WORDS
    is_open = is_bare and (verb == "do" or (not is_weak and is_action(verb)))
    return is_open or f"{verb}_{following}" in VERB_PAIRS


def _has_cue(written: list[str], words: list[str], subject: int, verb: int) -> bool:
    """Whether the words from a weak verb on make it worth a parse."""
    for each in range(verb, min(verb + 6, len(words))):
        word = words[each]
        is_name = written[each][0].isupper() and word not in NON_NAMES
        is_verb = word.endswith("ing") and base_form(word) in STRONG_VERBS
        is_verb |= words[verb] in BEFORE_TO and word in STRONG_VERBS
        is_role = word in BEFORE_ROLE and each == verb and words[subject] in SELF
        is_count = word.isdigit() or (each == len(words) - 1 == verb + 1 and word in COUNTS)
        is_particle = word in NEXT_TO_WEAK_VERB and each <= verb + 1
        if is_name or is_verb or is_role or is_count or is_particle or _is_state(word):
            return True
        if each > verb and word in SELF:
            break
    return False


@lru_cache(4096)
def _is_state(word: str) -> bool:
    noun = singular(word)
    return bool(
        noun in AFTER_WEAK_VERB
        or word.removesuffix("ism") in ADJECTIVES
        or word in ADJECTIVES
        or noun in lexicon.FOODS
        or lexicon.kind_of(noun)
        or lexicon.relationship(noun)
        or lexicon.is_condition(noun)
        or lexicon.is_medication(noun)
        or lexicon.is_occupation(noun)
        or lexicon.is_belonging(noun)
    )

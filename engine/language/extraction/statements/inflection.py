"""The forms of English nouns and verbs."""

from functools import lru_cache

from engine.language.dictionary import lemmas
from engine.language.english import BASE_FORMS
from engine.language.extraction.statements.lexicon import STATIVE_VERBS
from engine.language.extraction.vocabulary import FUNCTION_WORDS, word_set

_CACHED = 4096
_INVARIANT = word_set(
    "diabetes herpes news series species pilates blues glasses clothes ibs pcos lens tennis"
    " outdoors"
)
# The dictionary has no singular for these, or a wrong one.
_PLAIN_PLURALS = word_set("veggies goggles mules kiwis corgis tvs pcs suvs")
_VERBS = BASE_FORMS | {
    "left": "leave",
    "lives": "live",
    "leaves": "leave",
    "has": "have",
    "had": "have",
    "'ve": "have",
    "ve": "have",
    "does": "do",
    "did": "do",
    "born": "born",
    "ca": "can",
    "wo": "will",
    "'ll": "will",
    "'d": "would",
    "dying": "die",
    "lay": "lay",
    "cancelled": "cancel",
    "calling": "call",
    **dict.fromkeys(["fixes", "fixed", "fixing"], "fix"),
    **dict.fromkeys(["developed", "developing"], "develop"),
    "enrolled": "enroll",
    "being": "be",
    **dict.fromkeys(["am", "'m", "m", "is", "'s", "are", "'re", "was", "were", "been"], "be"),
}


@lru_cache(_CACHED)
def base_form(verb: str) -> str:
    if verb in _VERBS:
        return _VERBS[verb]
    if verb.endswith("ing") and len(verb) > 4:
        # The dictionary has "living" as a noun, and "singing" as a form of "singe".
        stem = verb[:-3]
        stems = (f"{stem}e", stem) if _may_drop_e(stem) else (stem[:-1], stem, f"{stem}e")
        for each in stems:
            is_verb = each in (lemmas().get(f"{each}s"), lemmas().get(f"{each}es"))
            if is_verb and verb in (gerund(each), f"{each}ling" * each.endswith("el")):
                return each
    return lemmas().get(verb, verb).lower()


def _may_drop_e(stem: str) -> bool:
    is_short = stem[-2] in "aeiou" and stem[-3:-2] not in tuple("aeiou")
    return stem[-1] in "cvu" or (is_short and stem[-1] not in "wxy")


def gerund(verb: str) -> str:
    if verb == "workout":
        return "working out"
    if verb.endswith("e") and not verb.endswith(("ee", "oe")) and len(verb) > 2:
        return f"{verb[:-1]}ing"
    syllables = sum(
        letter in "aeiou" and before not in "aeiou"
        for before, letter in zip(f" {verb}", verb, strict=False)
    )
    ends_short = len(verb) > 2 and verb[-3] not in "aeiou" and verb[-2] in "aeiou"
    doubles = syllables == 1 and ends_short and verb[-1] not in "aeiouwxy"
    return f"{verb}{verb[-1] if doubles else ''}ing"


@lru_cache(_CACHED)
def singular(noun: str) -> str:
    if noun in ("children", "grandchildren"):
        return noun[:-3]
    if noun in _PLAIN_PLURALS:
        return noun[:-1]
    if not noun.endswith("s") or noun.endswith(("ss", "us", "is", "ics")) or noun in _INVARIANT:
        return noun
    if (lemma := lemmas().get(noun)) is not None:
        return lemma.lower()
    return noun[:-1] if len(noun) > 4 else noun


def other_number(noun: str) -> str | None:
    """The singular of a plural, or the plural of a singular, if the dictionary has it."""
    if (one := singular(noun)) != noun:
        return one
    plurals = (f"{noun}s", f"{noun}es", f"{noun[:-1]}ies")
    return next((each for each in plurals if lemmas().get(each) == noun), None)


@lru_cache(_CACHED)
def is_action(word: str) -> bool:
    """Whether it is the base form of a verb for something that one does."""
    if word in STATIVE_VERBS or word in FUNCTION_WORDS or len(word) < 2:
        return False
    return base_form(word) == word and lemmas().get(gerund(word)) is not None

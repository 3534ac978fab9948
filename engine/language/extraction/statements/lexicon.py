"""Word lists that tell what kind of thing a noun is. All words are singular and in lower case."""

from importlib.resources import files

import regex

from engine.language.dictionary import lemmas
from engine.language.extraction.relatives import RELATIONSHIPS
from engine.language.extraction.vocabulary import word_set


def _words(name: str) -> frozenset[str]:
    lines = (files(__package__) / "words" / f"{name}.txt").read_text("utf-8").splitlines()
    return frozenset(word.replace("_", " ") for line in lines[1:] for word in line.split())


DOGS = _words("dog")
ANIMALS = _words("animal") | DOGS
CARS = _words("car")
INSTRUMENTS = _words("instrument")
THINGS = _words("thing") | CARS | INSTRUMENTS
ACTIVITIES = _words("activity")
PASTIMES = _words("pastime")
STATIVE_VERBS = _words("stative")
DIETS = _words("diet")
FOODS = _words("food")
LANGUAGES = _words("language")
TRAITS = _words("trait")
COLORS = word_set(
    "black brown red grey gray white blue green pink purple yellow orange silver gold"
)
LOOKS = COLORS | word_set("long short curly straight wavy blond blonde hazel dark auburn ginger")
NUMBERS = word_set(
    "seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen"
    " nineteen twenty thirty forty fifty sixty seventy eighty ninety"
)
SOFTWARE = _words("software")
COMPUTING = _words("computing")
EMPLOYERS = _words("employer")
COMPANIES = _words("company") | EMPLOYERS
GIVEN_NAMES = _words("given_name")
TOWNS = _words("town")
VAGUE = _words("vague")
_OCCUPATIONS = _words("occupation")
_CONDITIONS = _words("condition")
_MEDICATIONS = _words("medication")

_OCCUPATION_ENDING = regex.compile(r"..(?:ologist|ician|therapist|keeper|smith)$")
_TRADE_ENDING = regex.compile(r"...(?:ist|[lrzh]ier|eer|grapher|wright|monger|maker|worker)$")
_NOT_TRADES = word_set(
    """
    cyclist motorist hobbyist finalist medalist medallist panelist volunteer pioneer sightseer
    outlier carrier worrier troublemaker peacemaker coworker completionist
    """
)
_DEVICE_ENDING = regex.compile(r"...(?:ifier|drator|[eo]scope|ometer|phone|saw|cycle|mower)$")
_CONDITION_ENDING = regex.compile(r"...(?:itis|osis|a?emia|pathy|phobia|algia|plegia)$")
_NOT_CONDITIONS = word_set("diagnosis prognosis hypnosis empathy sympathy nostalgia")
# The stems that the WHO gives to classes of drugs.
_MEDICATION_ENDING = regex.compile(
    r"..(?:pril|sartan|olol|statin|azole|cillin|mycin|cycline|floxacin|oxetine|opram|[aeo]pam|zolam"
    r"|dipine|tidine|triptan|glutide|gliptin|flozin|[iu]mab|tinib|xaban|thiazide|semide|[ai]sone"
    r"|olone|faxine|[ai]pine|trigine|profen|phenidate|iptyline|lukast|prine|purine|alazine"
    r"|salamine|quine|oxifen|rozole|actone|asteride|[lz]osin|purinol|racetam|[oi]done|codone"
    r"|[ao]vir|parin|ogrel|patide|gabalin|ramate|tretinoin|thyronine|limus|fetamine)$"
)


def is_occupation(noun: str) -> bool:
    return noun in _OCCUPATIONS or _OCCUPATION_ENDING.search(noun) is not None


def may_be_occupation(noun: str) -> bool:
    """True of "farrier" and "arborist". An "optimist" has an -ism, and so is none."""
    has_ism = noun.endswith("ist") and lemmas().get(f"{noun[:-1]}m") is not None
    return _TRADE_ENDING.search(noun) is not None and not has_ism and noun not in _NOT_TRADES


def is_belonging(noun: str) -> bool:
    return noun in THINGS or _DEVICE_ENDING.search(noun) is not None


def is_condition(word: str) -> bool:
    return word in _CONDITIONS or (
        word not in _NOT_CONDITIONS and _CONDITION_ENDING.search(word) is not None
    )


def is_medication(noun: str) -> bool:
    return noun in _MEDICATIONS or _MEDICATION_ENDING.search(noun) is not None


def relationship(noun: str) -> str | None:
    """The predicate that "my <noun>" gives."""
    return RELATIONSHIPS.get(noun) or ("has_pet" if noun in ANIMALS else None)


def kind_of(noun: str) -> str | None:
    """The type of entity that a noun stands for, if its lists agree."""
    kinds = [
        kind
        for kind, nouns in (
            ("food", FOODS),
            ("animal", ANIMALS),
            ("activity", ACTIVITIES),
            ("language", LANGUAGES),
            ("thing", THINGS),
        )
        if noun in nouns
    ]
    return kinds[0] if len(kinds) == 1 else None


def broader_terms(noun: str) -> tuple[str, ...]:
    """Other nouns by which people refer to the same belonging or pet."""
    return tuple(term for term, nouns in _BROADER.items() if noun in nouns)


_BROADER = {
    "car": CARS,
    "dog": DOGS,
    "cat": {"kitten", "kitty", "tabby"},
    "rabbit": {"bunny"},
    "bike": {"bicycle", "motorbike", "motorcycle"},
    "bicycle": {"bike"},
    "phone": {"iphone", "smartphone", "pixel", "galaxy"},
    "laptop": {"macbook", "thinkpad", "chromebook"},
    "apartment": {"flat", "condo"},
    "flat": {"apartment"},
}

"""What someone is: looks, faith, stage of life and degrees."""

from collections.abc import Iterator

import regex

from engine.language.extraction.relatives import RELATIONSHIPS
from engine.language.extraction.statements import lexicon
from engine.language.extraction.statements.clause import Clause
from engine.language.extraction.statements.facts import CHILDLESS, Ends, Fact, Holds, stated
from engine.language.extraction.statements.job_titles import is_job_title
from engine.language.extraction.statements.phrases import Phrase, word_phrase
from engine.language.extraction.vocabulary import DEMONYMS, word_set

_FEATURES = word_set(
    "beard freckle tattoo piercing stutter brace dreadlock accent mohawk mustache moustache scar"
    " dimple temper scholarship"
)
_HEIGHT = regex.compile(
    r"(?: \w+ly| about| almost)? ((?:[\w.']+ (?:feet|foot|ft|cm|inches) ){1,2}tall) "
)
_SKILLED = [
    f"{degree} {link}"
    for degree in ("good", "great", "excellent", "decent", "bad", "terrible", "horrible", "awful")
    for link in ("at", "with")
]
# "I'm good with pasta" accepts an offer.
_HANDLED = word_set(
    "kid child children people animal dog cat horse number money computer technology tool word name"
    " face direction plant car time"
)
_STATE = regex.compile(r" (in debt|hard of hearing|on a (?:diet|tight budget)|on disability) ")
_ABILITIES = word_set("swim drive cook sing dance read draw walk whistle")
_UNABLE = regex.compile(
    r" i (?:\w+ )?(?:ca|can) (?:n't|nt|not) \w+(?: at all| (?:very )?well| to save my life)? "
)
_LACKED = word_set("kids children siblings")
_POLYGLOT = regex.compile(r" ((?:\d+|two|three|four|five|six|seven) languages) ")
_AGE = regex.compile(
    rf"(?: now| only| an?)? (\d\d?|(?:{'|'.join(sorted(lexicon.NUMBERS))})"
    r"(?:(?: -)? (?:one|two|three|four|five|six|seven|eight|nine))?)"
    r"(?:(?: -)? years?(?:(?: -)? old| of age)| ,| and| now| too| lol| $)(?= |$)"
)
_TURNED = regex.compile(r" (\d\d?) (?:$|,|and |last |this |today |yesterday |recently |in |on )")
_ALSO = regex.compile(r" (?:,|and)(?: still| \w+ly)? (\w+) $")
_ORIGIN = regex.compile(r"(?: half| part)? (?P<people>\w+)(?= $| ,| and | too )")
_AT_HOME = regex.compile(r"(?: \w+)? a stay(?: -)? at(?: -)? home (\w+) ")
_PARENTS = word_set("mom mum mother dad father parent grandma grandmother grandpa grandfather")
_COMPLEXIONS = word_set("fair pale light dark olive sensitive oily dry")
_TEXTURES = word_set("thick thin fine frizzy dyed colored coloured brunette rainbow")
_ATTRIBUTES = (
    "black belt",
    "bad eyesight",
    "poor eyesight",
    "large family",
    "big family",
    "small family",
    "huge family",
)
_NOT_FROM_WORK = regex.compile(
    r"(?: early)? (?:to (?:bed|(?:my|our|the) (?!country|coast))|for the |last night |tonight "
    r"|(?:myself|it|them|hurt|injured) |from the (?:race|match|game) )"
)
_DYED = regex.compile(r" (?:my|his|her) hair (?:bright |dark )?(\w+) ")
_TAKEN = lexicon.DIETS | word_set("fan lover enthusiast buff member major speaker graduate native")
_OF_THE_MOMENT = word_set(
    "beginner novice newbie noob mess wreck idiot fool tad model assistant bot ai user customer"
    " patient guest disaster failure goner genius moron dummy dope klutz zombie yes no maybe go"
    " guy player convert"
)
_DEGREES = word_set("degree phd master bachelor mba doctorate diploma")
# Someone is one of these at a time.
_STATUSES = word_set("single married engaged divorced widowed separated")


def read(clause: Clause) -> Iterator[Fact]:
    if clause.verb == "be" and clause.holds:
        yield from _is(clause)
    elif clause.verb == "get" and clause.happened and clause.next_word in _STATUSES - {"separated"}:
        yield from _trait(clause, word_phrase(clause.next_word, clause.complement))
    elif clause.verb == "turn" and clause.happened and (age := _TURNED.match(clause.rest)):
        yield from _age(clause, age[1])
    elif has_retired(clause):
        yield from _trait(clause, word_phrase("retired", clause.position))
    elif clause.verb in ("dye", "color", "colour", "bleach") and (clause.happened or clause.holds):
        if (dyed := _DYED.match(clause.rest)) and dyed[1] in lexicon.LOOKS:
            yield from _trait(clause, word_phrase(f"{dyed[1]} hair", clause.position))
    elif clause.verb == "speak" and clause.holds and (count := _POLYGLOT.match(clause.rest)):
        yield from _trait(clause, word_phrase(f"speaks {count[1]}", clause.position))
    elif clause.verb == "believe" and clause.holds and not clause.negated:
        beliefs = [
            o for o in clause.following("in") if not (o.determiner or o.head.endswith("ing"))
        ]
        yield from stated(
            clause, "has_trait", [o.reworded(f"believes in {o.text}") for o in beliefs], "trait"
        )
    elif clause.verb in _ABILITIES and _UNABLE.fullmatch(
        clause.sentence.line(clause.start, clause.end)
    ):
        yield Holds("has_trait", word_phrase(f"cannot {clause.verb}", clause.position), "trait")
    elif (clause.verb in ("have", "hold") and clause.holds) or _has_earned(clause):
        for phrase in clause.objects:
            if phrase.text in _LACKED and (clause.denies(phrase) or phrase.determiner == "no"):
                lack = phrase.reworded(f"no {phrase.text}")
                terms = () if phrase.head == "sibling" else (CHILDLESS,)
                yield from [] if clause.ceased else [Holds("has_trait", lack, "trait", terms)]
            elif phrase.head in _DEGREES and (phrase.terms != ("degree",) or clause.after("in")):
                field = (
                    clause.phrases(phrase.end + 1)[:1]
                    if clause.sentence.word(phrase.end) == "in"
                    else []
                )
                text = " in ".join(each.text for each in (phrase, *field))
                yield from _trait(clause, phrase.reworded(text.lower()))
            elif is_look(phrase) or phrase.head in _FEATURES or phrase.text in _ATTRIBUTES:
                yield from _trait(clause, phrase)


def has_retired(clause: Clause) -> bool:
    """From work, unlike in "I retired to bed" and "I retired the old server"."""
    is_done = clause.verb == "retire" and clause.is_past and not clause.negated
    return is_done and not (clause.objects or _NOT_FROM_WORK.match(clause.rest))


def _has_earned(clause: Clause) -> bool:
    is_lasting = any(
        each.head in _DEGREES | {"tattoo", "piercing", "brace"} for each in clause.objects[:1]
    )
    return clause.verb in ("get", "earn", "complete", "finish") and clause.is_past and is_lasting


def _is(clause: Clause) -> Iterator[Fact]:
    if height := _HEIGHT.match(clause.rest):
        yield from _trait(clause, word_phrase(height[1], clause.complement))
    skills = [] if clause.negated else clause.following(*_SKILLED)
    for skill in skills:
        if not skill.is_vague and not skill.determiner and clause.ends_at(skills[-1].end):
            link = clause.sentence.word(clause.complement + 1)
            if (clause.next_word, link) != ("good", "with") or skill.head in _HANDLED:
                yield from _trait(clause, skill.reworded(f"{clause.next_word} {link} {skill.text}"))
    if state := _STATE.match(clause.sentence.line(clause.complement, clause.end)):
        yield from _trait(clause, word_phrase(state[1], clause.complement))
    if age := _AGE.match(clause.rest):
        yield from _age(clause, age[1])
    sentence, phrases = clause.sentence, clause.objects
    origin = _ORIGIN.match(clause.rest)
    if origin and origin["people"] in DEMONYMS and clause.subject.lower_ == "i":
        yield from _trait(clause, word_phrase(origin[0].strip(), clause.complement))
    if at_home := _AT_HOME.match(clause.rest):
        yield from _trait(clause, word_phrase(f"stay-at-home {at_home[1]}", clause.complement))
        return
    if regex.match(r" (?:(?:kind|sort) of an? |a bit (?!of ))", clause.rest):
        phrases = clause.phrases(clause.position + 3)
    if clause.next_word in lexicon.TRAITS and not phrases:
        phrases = [word_phrase(clause.next_word, clause.complement)]
    elif " an only child " in clause.rest:
        phrases = [word_phrase("only child", clause.complement)]
    elif age and (also := _ALSO.search(clause.rest)) and also[1] in lexicon.TRAITS:
        phrases = [word_phrase(also[1], clause.end - 1)]
    for phrase in phrases:
        text, following = phrase.text.lower().replace("-", " "), sentence.word(phrase.end)
        if "more" in phrase.dropped and not phrase.determiner:
            continue
        # "Short of cash" is no trait, and "married to Bo" has a predicate of its own.
        is_unnamed = text in _STATUSES and sentence.word(phrase.end + 1) in ("a", "an")
        if (
            (following in ("of", "on", "to", "about") or _is_in(text, following))
            and phrase.head not in RELATIONSHIPS
            and not is_unnamed
        ):
            continue
        if following == "with":
            looks = [each for each in clause.phrases(phrase.end + 1) if is_look(each)]
            yield from stated(clause, "has_trait", looks, "trait")
        is_parent = phrase.head in _PARENTS
        if (
            text in lexicon.TRAITS
            or (is_parent and phrase.determiner in ("a", "an"))
            or _is_kind_of_person(clause, phrase)
        ):
            yield from _trait(clause, phrase.reworded(phrase.text.lower()))
        elif phrase.determiner in ("a", "an"):
            for word in sorted(lexicon.TRAITS.intersection(text.split()) - {"short"}):
                yield from _trait(clause, word_phrase(word, phrase.start))


def _is_in(trait: str, following: str) -> bool:
    return following == "in" and trait in ("engaged", "rich", "poor", "active")


def _age(clause: Clause, years: str) -> Iterator[Fact]:
    yield from _trait(
        clause, word_phrase(f"{years.replace(' - ', '-')} years old", clause.complement)
    )
    if not clause.negated:
        yield Ends("has_trait", terms=("year", "old"), is_implied=True)


def _is_kind_of_person(clause: Clause, phrase: Phrase) -> bool:
    """True of "I'm a night person" and "I'm a perfectionist", which no other reader takes."""
    is_whole = clause.ends_at(phrase.end) or clause.sentence.word(phrase.end) in (",", "and", "who")
    is_noun = clause.sentence.tag(phrase.end - 1) in ("NN", "NNP")
    has_reader = is_job_title(phrase) or lexicon.is_condition(phrase.head) or phrase.head in _TAKEN
    is_own = clause.subject.lower_ == "i" and phrase.determiner in ("a", "an")
    is_clear = is_own and is_whole and is_noun and "bit" not in phrase.dropped
    return is_clear and not has_reader and _OF_THE_MOMENT.isdisjoint(phrase.terms)


def is_look(phrase: Phrase) -> bool:
    looks = _COMPLEXIONS if phrase.head == "skin" else lexicon.LOOKS | _TEXTURES
    return phrase.head in ("hair", "eye", "skin") and not looks.isdisjoint(phrase.terms)


def _trait(clause: Clause, phrase: Phrase) -> Iterator[Fact]:
    yield from stated(clause, "has_trait", [phrase], "trait")
    if phrase.text in _STATUSES and not clause.negated:
        # Someone who is divorced may be single too.
        others = _STATUSES if phrase.text in ("married", "engaged") else {"married", "engaged"}
        for status in sorted(others - {phrase.text}):
            yield Ends("has_trait", terms=(status,), is_implied=True)

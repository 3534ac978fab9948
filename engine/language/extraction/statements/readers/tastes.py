"""Likes, dislikes and favourites."""

from collections.abc import Iterator
from dataclasses import replace

from engine.language.extraction.statements import lexicon
from engine.language.extraction.statements.clauses import Clause, Tense
from engine.language.extraction.statements.facts import (
    Ends,
    Fact,
    Holds,
    ended,
)
from engine.language.extraction.statements.inflection import base_form, singular
from engine.language.extraction.statements.phrases import (
    POSSESSIVES,
    Phrase,
    activity_at,
    phrase_at,
)
from engine.language.extraction.vocabulary import WordType, word_set, word_type

_LIKING = word_set("like love adore enjoy prefer")
_DISLIKING = word_set("hate dislike detest despise loathe")
_FAVORITE = word_set("favorite favourite fav fave favorites favourites")
_FANS = word_set("fan lover enthusiast buff addict junkie nerd geek fanatic")
_OPPOSITES = {"likes": "dislikes", "dislikes": "likes"}
_OUTDOORS = word_set(
    "beach outdoors ocean sea mountain rain snow sun winter summer fall autumn spring cold heat"
    " countryside wood movie dark"
)


def read(clause: Clause) -> Iterator[Fact]:
    if not clause.holds:
        return
    verb = clause.verb
    if verb in _LIKING or verb in _DISLIKING:
        if clause.tense is Tense.PROGRESSIVE and verb == "like":
            return
        yield from _taste(clause, verb in _LIKING, _objects(clause))
        if verb == "prefer" and not clause.negated:
            yield from _preference(clause)
    elif verb in ("stand", "bear") and clause.negated and " ca" in clause.line:
        yield from _taste(replace(clause, negated=False), False, _objects(clause))
    elif verb == "be":
        yield from _taste(clause, True, _fan_of(clause))


def _preference(clause: Clause) -> Iterator[Fact]:
    """ "I prefer aisle seats" ends a preference for other seats."""
    if clause.is_change:
        yield from ended("likes", clause.after("over", "than"))
    for phrase in clause.objects:
        if len(phrase.terms) > 1 and not phrase.name and not phrase.is_vague:
            yield Ends("likes", terms=("prefer", phrase.head), is_implied=True)


def _taste(clause: Clause, is_liking: bool, phrases: list[Phrase]) -> Iterator[Fact]:
    predicate = "likes" if is_liking else "dislikes"
    for phrase in filter(_is_general, phrases):
        if clause.negated:
            yield Ends(predicate, phrase)
            is_dislike = is_liking and clause.verb not in ("love", "prefer", "adore")
            if is_dislike and " used to " not in clause.line:
                yield Holds("dislikes", phrase)
        else:
            terms = ("prefer",) if clause.verb == "prefer" else ()
            yield Holds(predicate, phrase, terms=terms)
            yield Ends(_OPPOSITES[predicate], phrase, is_implied=True)


def _is_general(phrase: Phrase) -> bool:
    """False of "the second option" and "your poem", which belong to the conversation."""
    if phrase.head in ("answer", "response", "reply", "explanation") and not phrase.determiner:
        return len(phrase.terms) > 1 and phrase.text.endswith("s")
    if (
        phrase.is_vague
        or phrase.determiner in POSSESSIVES
        or phrase.text.split()[0] in lexicon.VAGUE
    ):
        return False
    if phrase.determiner != "the" or phrase.name:
        return True
    return (
        phrase.head in _OUTDOORS | lexicon.ACTIVITIES | lexicon.INSTRUMENTS | {"seat"}
        or phrase.terms[0] in ("color", "colour")
        or (len(phrase.terms) == 1 and word_type(phrase.text) is not WordType.COMMON)
    )


def _objects(clause: Clause) -> list[Phrase]:
    return things_or_activities(clause, clause.complement)


def things_or_activities(clause: Clause, position: int) -> list[Phrase]:
    """A list such as "jazz, hiking and playing chess" or "to read and cook"."""
    sentence, found = clause.sentence, list[Phrase]()
    is_infinitive = False
    while position < clause.end:
        word = sentence.word(position)
        is_infinitive |= word == "to"
        position += word == "to"
        word = sentence.word(position)
        is_gerund = word.endswith("ing") and base_form(word) != word
        is_verb = is_infinitive and (
            not found or sentence.tag(position) == "VB" or word in lexicon.PASTIMES
        )
        phrase = None
        if position not in sentence.names and (
            is_verb or (is_gerund and sentence.tag(position) == "VBG")
        ):
            verb = base_form(word)
            if verb in _EMPTY_VERBS:
                break
            phrase = activity_at(sentence, position, verb, clause.end)
        elif phrase := phrase_at(sentence, position, clause.end):
            phrase = _whole(clause, phrase)
        if not phrase or (phrase.end < clause.end and found and sentence.tag(phrase.end) == "VBP"):
            break
        found.append(phrase)
        position = phrase.end + (sentence.word(phrase.end) == ",")
        position += sentence.word(position) in ("and", "or", "&")
        if position == phrase.end:
            break
    # Without an "and", what follows a comma is seldom part of a list.
    while len(found) > 1 and sentence.word(found[-1].start - 1) == ",":
        found.pop()
    return found


_EMPTY_VERBS = word_set("be have get think know say ask see hear keep add start try give admit")


def _whole(clause: Clause, phrase: Phrase) -> Phrase | None:
    """Takes in the "of" of "game of thrones", and refuses "the sound of that"."""
    sentence = clause.sentence
    if phrase.end < clause.end and sentence.tag(phrase.end) in ("VBZ", "VBD", "MD"):
        return None
    if sentence.word(phrase.end) != "of":
        return phrase
    rest = phrase_at(sentence, phrase.end + 1, clause.end)
    if phrase.determiner or not rest or rest.determiner:
        return None
    return replace(phrase, end=rest.end, text=f"{phrase.text} of {rest.text}", head=rest.head)


def _fan_of(clause: Clause) -> list[Phrase]:
    sentence = clause.sentence
    for opening in (
        "into",
        "big into",
        "obsessed with",
        "passionate about",
        "fond of",
        "keen on",
        "crazy about",
    ):
        if sentence.line(clause.complement, clause.end).startswith(f" {opening} "):
            return things_or_activities(clause, clause.complement + len(opening.split()))
    for noun in clause.objects[:1]:
        if noun.head in _FANS and sentence.word(noun.end) == "of":
            return things_or_activities(clause, noun.end + 1)
        words = [
            word
            for word in noun.text.split()[:-1]
            if word not in ("big", "huge", "avid", "total", "massive")
        ]
        if noun.head in _FANS and words:
            name = sentence.names.get(noun.end - 2)
            text = " ".join(words)
            mention = name.mention if name and name.mention.name == text else None
            return [replace(noun, text=text, head=singular(words[-1].lower()), name=mention)]
    return []


def favorites(clause: Clause) -> Iterator[tuple[int, Fact]]:
    """Reads "my favourite city is Porto", either way round. Gives the owner's position too."""
    sentence = clause.sentence
    if clause.verb != "be" or not clause.holds:
        return
    for position in range(clause.start + 1, clause.end):
        word = sentence.word(position)
        is_pastime = (
            word in ("hobby", "hobbies", "passion")
            or sentence.line(position - 1, position + 1) == " my thing "
        )
        if word not in _FAVORITE and not is_pastime:
            continue
        owners = [
            p
            for p in range(max(position - 5, 0), position)
            if sentence.word(p) in (*POSSESSIVES, "'s")
        ]
        if not owners:
            return
        owner = owners[-1] - (sentence.word(owners[-1]) == "'s")
        if position < clause.position:
            start = clause.complement + (clause.next_word == "called")
            liked = things_or_activities(clause, start)
        else:
            liked = [
                p
                for p in things_or_activities(replace(clause, end=clause.position), clause.start)
                if p.end <= clause.position
            ]
        category = singular(sentence.word(position + 1)).replace("colour", "color")
        if category in ("part", "memory", "moment", "feature"):
            return
        is_least = sentence.word(position - 1) == "least"
        is_one = (
            category.isalpha()
            and sentence.tag(position + 1) == "NN"
            and sentence.word(owner - 1) != "of"
        )
        terms = ("favorite", category) if is_one and not is_pastime and not is_least else ()
        for fact in _taste(
            clause,
            not is_least,
            [replace(p, determiner="") if p.determiner == "the" else p for p in liked],
        ):
            if isinstance(fact, Holds) and terms and not clause.negated:
                yield owner, replace(fact, terms=terms)
                if not clause.is_addition and category != "thing":
                    yield owner, Ends("likes", terms=terms, is_implied=True)
            else:
                yield owner, fact
        return

"""Likes and dislikes."""

from collections.abc import Iterator
from dataclasses import replace

import regex

from engine.language.extraction.statements import lexicon
from engine.language.extraction.statements.clause import Clause, Tense
from engine.language.extraction.statements.complements import KINDS
from engine.language.extraction.statements.facts import Ends, Fact, Holds, ended, exactly
from engine.language.extraction.statements.inflection import base_form, singular
from engine.language.extraction.statements.lists import things_or_activities
from engine.language.extraction.statements.phrase_bounds import POINTING, POSSESSIVES
from engine.language.extraction.statements.phrases import Phrase, phrase_at, word_phrase
from engine.language.extraction.statements.readers.fans import fan_of
from engine.language.extraction.statements.things import is_thing
from engine.language.extraction.vocabulary import WordType, word_set, word_type

_LIKING = word_set("like love adore enjoy prefer")
_DISLIKING = word_set("hate dislike detest despise loathe")
_CRAVING = regex.compile(
    r"(?<!n't|not) have(?P<words> a (?:weakness|soft spot|passion|thing|love) (?:for|of)"
    r"| an obsession with| a hobby of)(?= )"
    r"| (?:ca|can) (?:n't|nt|not|never) get(?P<words> enough(?: of)?)(?= )"
)
_FOUND = regex.compile(
    r"(?: very| really| so)? (?:(?P<good>relaxing|fun|calming|enjoyable|therapeutic|fascinating)"
    r"|boring|disgusting) "
)
_FEAR = regex.compile(r" an? (?:\w+ )?(?:fear|phobia) (?:of|about|over|against)(?= )")
# "I like blue for the header" chooses for one piece of work.
_FOR_THE_TASK = regex.compile(
    r" (?:(?:better )?here $|for (?:this|that) |for the (?!\w+ (?:of|it|that) |most ))"
)
_TIMES = word_set("day week weekend month year time today yesterday night")
_PLEASURES = lexicon.FOODS | lexicon.ACTIVITIES | lexicon.ANIMALS | lexicon.COLORS | {"music"}
_OPPOSITES = {"likes": "dislikes", "dislikes": "likes"}
# "The beach" is any beach, unlike "the layout".
_GENERIC = word_set(
    """
    beach outdoors ocean sea mountain rain snow sun winter summer fall autumn spring cold heat city
    country countryside wood dark water lake sunshine seat movie theater theatre mall
    park zoo gym library desert forest river pool star moon holiday weather nightlife
    """
)


def read(clause: Clause) -> Iterator[Fact]:
    if not clause.holds:
        return
    verb = clause.verb
    if verb in _LIKING or verb in _DISLIKING:
        # "I'm loving these ideas" is of the moment.
        if clause.tense in (Tense.PROGRESSIVE, Tense.ONGOING) and not clause.begun:
            return
        liked = _listed(clause, clause.complement) or _weather(clause)
        # "I prefer a bag with padding" is about one purchase.
        if (
            verb == "prefer"
            and clause.next_word in ("a", "an")
            and liked
            and " with " in liked[0].text
        ):
            return
        is_choice = verb in ("like", "prefer") and liked and not liked[-1].variant
        if is_choice and _FOR_THE_TASK.match(clause.sentence.line(liked[-1].end, clause.end)):
            return
        is_referred_to = (
            clause.next_word in ("it", "them", "those") and clause.complement + 1 >= clause.end - 2
        )
        # "The shoes I like to wear."
        if clause.lacks_object and clause.next_word == "to":
            liked = [each for each in liked if base_form(each.head) in lexicon.PASTIMES]
        if not liked and (is_referred_to or clause.sentence.word(clause.start - 1) == "which"):
            liked = referent(clause)
        yield from taste(clause, liked, is_liking=verb in _LIKING)
        mine = [o for o in liked if o.determiner == "my" and not o.variant and is_thing(o)]
        yield from (
            Holds("owns", o, "thing")
            for o in mine
            if o.head not in ("house", "apartment", "flat", "condo")
        )
        if verb in _LIKING and liked and not clause.negated:
            yield from taste(clause, clause.after("except"), is_liking=False)
        if verb == "prefer" and not clause.negated:
            yield from _preference(clause, liked)
    elif verb in ("stand", "bear") and clause.negated and " ca" in clause.line:
        hated = _listed(clause, clause.complement)
        yield from taste(replace(clause, negated=False), hated, is_liking=False)
    elif verb == "support" and clause.tense is Tense.PRESENT and clause.subject.lower_ == "i":
        yield from taste(clause, [each for each in clause.objects if each.name], is_liking=True)
    elif verb in ("have", "get") and (craving := _CRAVING.search(clause.line)):
        position = clause.position + 1 + craving["words"].count(" ")
        yield from taste(replace(clause, negated=False), _listed(clause, position), is_liking=True)
    elif verb == "have" and (fear := _FEAR.match(clause.rest)):
        feared = clause.phrases(clause.position + 1 + fear[0].count(" "))
        yield from taste(
            clause,
            [o for o in feared if not o.head.endswith("ing") or clause.ends_at(o.end)],
            is_liking=False,
        )
    elif verb == "have" and " sweet tooth " in clause.rest and not clause.negated:
        yield from taste(clause, [word_phrase("sweet food", clause.position)], is_liking=True)
    elif verb == "live" and clause.next_word == "without" and clause.negated:
        needed = [o for o in _listed(clause, clause.complement + 1) if " ca" in clause.line]
        yield from taste(replace(clause, negated=False), needed, is_liking=True)
    elif verb == "live" and clause.next_word == "for":
        loved = [o for o in _listed(clause, clause.complement + 1) if is_pleasure(o)]
        yield from taste(clause, loved, is_liking=True)
    elif verb == "find" and (found := _FOUND.search(clause.rest)):
        end = clause.position + 1 + clause.rest[: found.start()].count(" ")
        judged = things_or_activities(clause.sentence, clause.complement, end)
        yield from taste(clause, [*filter(is_pleasure, judged)], is_liking=bool(found["good"]))
    elif verb == "root" and clause.tense is Tense.PRESENT:
        teams = [replace(o, determiner="") for o in clause.following("for") if not o.is_vague]
        yield from taste(clause, teams, is_liking=True)
    elif verb == "care" and clause.negated:
        yield from taste(clause, clause.following("for", "much for"), is_liking=True)
    elif verb == "be":
        yield from taste(clause, fan_of(clause), is_liking=True)
        feared = clause.following("afraid of", "scared of", "terrified of")
        yield from taste(
            clause,
            [o for o in feared if not o.head.endswith("ing") or clause.ends_at(o.end)],
            is_liking=False,
        )


def is_pleasure(phrase: Phrase) -> bool:
    """True of a whole kind of food, animal, colour or pastime."""
    first = phrase.text.split()[0].lower()
    is_pastime = any(
        w.endswith("ing") and base_form(w) in lexicon.PASTIMES for w in (first, phrase.head)
    )
    is_kind = phrase.head in _PLEASURES and "'s" not in phrase.text
    return (is_pastime or is_kind) and not (phrase.determiner or phrase.name)


def referent(clause: Clause) -> list[Phrase]:
    """What "it" stands for, if the nearest noun before it is a food, a pastime or the like."""
    sentence = clause.sentence
    is_plural = clause.next_word in ("them", "those") or clause.subject.lower_ == "they"
    for position in range(clause.start - 1, max(clause.start - 9, -1), -1):
        word = sentence.word(position)
        noun = singular(word)
        is_pastime = word.endswith("ing") and base_form(word) in lexicon.PASTIMES
        is_kind = noun in lexicon.FOODS | lexicon.ACTIVITIES or (
            noun != word
            and (
                noun in lexicon.ANIMALS
                or (
                    is_plural and sentence.tag(position) == "NNS" and not lexicon.relationship(noun)
                )
            )
        )
        if is_kind or is_pastime or (word in lexicon.COLORS and " colo" in clause.rest):
            start = position
            while sentence.tokens[start - 1].dep_ in ("compound", "amod") and start > max(
                position - 2, 0
            ):
                start -= 1
            is_general = sentence.word(start - 1) not in POSSESSIVES | POINTING | {"the", "'s"}
            phrase = phrase_at(sentence, start, position + 1)
            return [phrase] if phrase and is_general else []
        if sentence.tag(position).startswith("NN") and word not in _TIMES:
            break
    return []


def _listed(clause: Clause, position: int) -> list[Phrase]:
    return things_or_activities(clause.sentence, position, clause.end)


def _weather(clause: Clause) -> list[Phrase]:
    weather = regex.match(
        r"(?: it)? when it (rain|snow)s ", clause.sentence.line(clause.position + 1)
    )
    return [word_phrase(weather[1], clause.position)] if weather else []


def _preference(clause: Clause, liked: list[Phrase]) -> Iterator[Fact]:
    """A preference for aisle seats ends one for other seats."""
    if clause.is_change:
        yield from ended("likes", clause.after("over", "than"))
    for phrase in liked:
        if len(phrase.terms) > 1 and not (phrase.name or phrase.variant) and _is_general(phrase):
            yield Ends("likes", terms=("prefer", phrase.head), is_implied=True)


def taste(clause: Clause, phrases: list[Phrase], *, is_liking: bool) -> Iterator[Fact]:
    predicate = "likes" if is_liking else "dislikes"
    phrases = [_as_title(clause, each) for each in phrases]
    # In "I like the ideas and schedule", the second is no more general than the first.
    is_remark = bool(phrases) and bool(phrases[0].determiner) and not _is_general(phrases[0])
    # In "the Salt and Pepper theme", the names are not the thing.
    if len(phrases) == 2 and phrases[0].determiner == "the" and phrases[0].name:
        is_remark |= phrases[1].has_capital and not phrases[1].name
    for phrase in filter(_is_general, [] if is_remark else phrases):
        # "I like my title better" may be about a draft.
        is_felt = clause.verb in ("love", "hate", "enjoy") or phrase.head in ("job", "school")
        if phrase.determiner == "my" and not is_felt:
            continue
        if not clause.negated:
            terms = ("prefer",) if clause.verb == "prefer" else ()
            yield Holds(predicate, phrase, terms=(*terms, *exactly(phrase)))
            yield Ends(_OPPOSITES[predicate], terms=exactly(phrase), is_implied=True)
            continue
        yield Ends(predicate, phrase)
        is_dislike = is_liking and clause.verb not in ("love", "prefer", "adore")
        if is_dislike and " used to " not in clause.line:
            yield Holds("dislikes", phrase, terms=exactly(phrase))


def _as_title(clause: Clause, phrase: Phrase) -> Phrase:
    """In "I like the red sox", only the tags show a name, which may be liked with its "the"."""
    tags = {clause.sentence.tag(each)[:3] for each in range(phrase.start, phrase.end)}
    is_named = tags == {"NNP"} or (phrase.head in KINDS and "NNP" in tags)
    is_title = phrase.determiner == "the" and is_named and len(phrase.terms) > 1
    return replace(phrase, determiner="") if is_title and not phrase.has_capital else phrase


def _is_general(phrase: Phrase) -> bool:
    """False of "the second option" and "your poem", which belong to the conversation."""
    if phrase.head in ("answer", "response", "reply", "explanation") and not phrase.determiner:
        return len(phrase.terms) > 1 and phrase.text.endswith("s")
    is_owned = phrase.head in lexicon.THINGS or lexicon.relationship(phrase.head) or phrase.name
    is_anothers = phrase.determiner in POSSESSIVES - {"my"}
    if phrase.is_vague or is_anothers or (phrase.determiner == "my" and is_owned):
        return False
    if phrase.name:
        return True
    if phrase.text.split()[0] in lexicon.VAGUE - {"anything"} and not phrase.variant:
        return False
    return phrase.determiner != "the" or (
        phrase.head in _GENERIC | lexicon.ACTIVITIES | lexicon.INSTRUMENTS
        or (phrase.text.islower() and word_type(phrase.text) is WordType.PROPER)
    )

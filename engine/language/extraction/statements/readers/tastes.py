"""Likes and dislikes."""

from collections.abc import Iterator
from dataclasses import replace

import regex

from engine.language.extraction.statements import lexicon
from engine.language.extraction.statements.activities import things_or_activities
from engine.language.extraction.statements.clause import Clause, Tense
from engine.language.extraction.statements.facts import Ends, Fact, Holds, ended, exactly
from engine.language.extraction.statements.inflection import base_form, singular
from engine.language.extraction.statements.phrase_bounds import POINTING, POSSESSIVES
from engine.language.extraction.statements.phrases import Phrase, phrase_at, word_phrase
from engine.language.extraction.vocabulary import WordType, word_set, word_type

_LIKING = word_set("like love adore enjoy prefer")
_DISLIKING = word_set("hate dislike detest despise loathe")
_FANS = word_set("fan lover enthusiast buff addict junkie nerd geek fanatic person sucker")
_DEGREES = word_set("big huge avid total massive real")
_FOND_OF = regex.compile(
    r" (?:(?:big )?into|obsessed with|in love with|passionate about|crazy (?:about|for)"
    r"|fond of|keen on|partial to|addicted to|hooked on|all about|big on)(?= )"
)
_CRAVING = regex.compile(
    r"(?<!n't|not) have(?P<words> a (?:weakness|soft spot|passion|thing) for)(?= )"
    r"| (?:ca|can) (?:n't|nt|not|never) get(?P<words> enough(?: of)?)(?= )"
)
_FIELD = regex.compile(r"(?:ology|onomy|graphy|sophy|[^pr]ics|history|science|art|music|fashion)$")
_LEANING = regex.compile(r" more (?:of )?an? (\w+) (?:person|guy|girl)(?= )")
_FOUND = regex.compile(
    r"(?: very| really| so)? (?:(?P<good>relaxing|fun|calming|enjoyable|therapeutic|fascinating)"
    r"|boring|disgusting) "
)
_FEAR = regex.compile(r" an? (?:\w+ )?(?:fear|phobia) (?:of|about|over|against)(?= )")
_TIMES = word_set("day week weekend month year time today yesterday night")
_PLEASURES = lexicon.FOODS | lexicon.ACTIVITIES | lexicon.ANIMALS | lexicon.COLORS | {"music"}
_OPPOSITES = {"likes": "dislikes", "dislikes": "likes"}
# "The beach" is any beach, unlike "the layout".
_GENERIC = word_set(
    """
    beach outdoors ocean sea mountain rain snow sun winter summer fall autumn spring cold heat city
    country countryside wood dark water lake sunshine seat movie theater theatre mall
    park zoo gym library desert forest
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
        liked = _listed(clause, clause.complement)
        # "I prefer a bag with padding" is about one purchase.
        if (
            verb == "prefer"
            and clause.next_word in ("a", "an")
            and liked
            and " with " in liked[0].text
        ):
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
        yield from taste(clause, [o for o in feared if not o.head.endswith("ing")], is_liking=False)
    elif verb == "have" and " sweet tooth " in clause.rest and not clause.negated:
        yield from taste(clause, [word_phrase("sweet food", clause.position)], is_liking=True)
    elif verb == "live" and clause.next_word == "for":
        loved = [o for o in _listed(clause, clause.complement + 1) if is_pleasure(o)]
        yield from taste(clause, loved, is_liking=True)
    elif verb == "find" and (found := _FOUND.search(clause.rest)):
        end = clause.position + 1 + clause.rest[: found.start()].count(" ")
        judged = things_or_activities(clause.sentence, clause.complement, end)
        yield from taste(clause, [*filter(is_pleasure, judged)], is_liking=bool(found["good"]))
    elif verb == "care" and clause.negated:
        yield from taste(clause, clause.following("for", "much for"), is_liking=True)
    elif verb == "be":
        yield from taste(clause, _fan_of(clause), is_liking=True)
        feared = clause.following("afraid of", "scared of", "terrified of")
        yield from taste(
            clause, [each for each in feared if not each.head.endswith("ing")], is_liking=False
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
    for position in range(clause.start - 1, max(clause.start - 9, -1), -1):
        word = sentence.word(position)
        noun = singular(word)
        is_pastime = word.endswith("ing") and base_form(word) in lexicon.PASTIMES
        is_kind = noun in lexicon.FOODS | lexicon.ACTIVITIES or (
            noun in lexicon.ANIMALS and noun != word
        )
        if is_kind or is_pastime or (word in lexicon.COLORS and " colo" in clause.rest):
            start = position
            while sentence.tokens[start - 1].dep_ in ("compound", "amod") and start > max(
                position - 2, 0
            ):
                start -= 1
            is_general = sentence.word(start - 1) not in POSSESSIVES | POINTING | {"the"}
            phrase = phrase_at(sentence, start, position + 1)
            return [phrase] if phrase and is_general else []
        if sentence.tag(position).startswith("NN") and word not in _TIMES:
            break
    return []


def _listed(clause: Clause, position: int) -> list[Phrase]:
    return things_or_activities(clause.sentence, position, clause.end)


def _preference(clause: Clause, liked: list[Phrase]) -> Iterator[Fact]:
    """A preference for aisle seats ends one for other seats."""
    if clause.is_change:
        yield from ended("likes", clause.after("over", "than"))
    for phrase in liked:
        if len(phrase.terms) > 1 and not (phrase.name or phrase.variant) and _is_general(phrase):
            yield Ends("likes", terms=("prefer", phrase.head), is_implied=True)


def taste(clause: Clause, phrases: list[Phrase], *, is_liking: bool) -> Iterator[Fact]:
    predicate = "likes" if is_liking else "dislikes"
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
    if phrase.text.split()[0] in lexicon.VAGUE and not phrase.variant:
        return False
    return phrase.determiner != "the" or (
        phrase.head in _GENERIC | lexicon.ACTIVITIES | lexicon.INSTRUMENTS
        or (phrase.text.islower() and word_type(phrase.text) is WordType.PROPER)
    )


def _fan_of(clause: Clause) -> list[Phrase]:
    sentence = clause.sentence
    if leaning := _LEANING.match(clause.rest):
        return [word_phrase(leaning[1], clause.position)] if lexicon.kind_of(leaning[1]) else []
    # "Interested in cheaper flights" is of the moment, unlike "interested in astronomy".
    if fields := clause.following("interested in"):
        return [
            o
            for o in fields
            if _FIELD.search(o.text)
            and not o.determiner
            and sentence.tag(o.end) not in ("IN", "TO")
            and sentence.tag(o.start) != "VBG"
        ]
    if fond := _FOND_OF.match(sentence.line(clause.complement, clause.end)):
        return _listed(clause, clause.complement + fond[0].count(" "))
    for noun in clause.objects[:1]:
        if noun.head not in _FANS:
            break
        if sentence.word(noun.end) in ("of", "for") and noun.head != "person":
            return _listed(clause, noun.end + 1)
        text = " ".join(word for word in noun.text.split()[:-1] if word not in _DEGREES)
        # "A dog person", but not "a shy person".
        if text and (noun.head != "person" or lexicon.kind_of(text)):
            name = sentence.names.get(noun.end - 2)
            mention = name.mention if name and name.mention.name == text else None
            return [replace(noun, text=text, head=singular(text.split()[-1].lower()), name=mention)]
    return []

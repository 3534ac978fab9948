"""Tastes that follow "I am": "a jazz fan", "into hiking"."""

from dataclasses import replace

import regex

from engine.language.extraction.statements import lexicon
from engine.language.extraction.statements.clause import Clause
from engine.language.extraction.statements.inflection import singular
from engine.language.extraction.statements.lists import things_or_activities
from engine.language.extraction.statements.phrases import Phrase, word_phrase
from engine.language.extraction.vocabulary import word_set

_FANS = word_set(
    "fan lover enthusiast buff addict junkie nerd geek fanatic person sucker nut fanboy"
)
_DEGREES = word_set("time big huge avid total massive real")
_FOND_OF = regex.compile(
    r" (?:(?:big )?into|obsessed with|in love with|passionate about|crazy (?:about|for)"
    r"|fond of|keen on|partial to|addicted to|hooked on|all about|big on|much for)(?= )"
)
_FIELD = regex.compile(r"(?:ology|onomy|graphy|sophy|[^pr]ics|history|science|art|music|fashion)$")
_LEANING = regex.compile(
    r"(?: more(?: of)?|(?= an? \w+ (?:kind|type) of)) an? (\w+)(?: (?:kind|type|sort) of)?"
    r" (?:person|guy|girl|gal|man|fan)(?= )"
)


def fan_of(clause: Clause) -> list[Phrase]:
    sentence = clause.sentence
    if leaning := _LEANING.match(clause.rest):
        position = clause.position + leaning[0].count(" ", 0, leaning.start(1))
        is_thing = sentence.tag(position)[:2] == "NN" and leaning[1] not in ("morning", "people")
        return [word_phrase(leaning[1], position)] if is_thing else []
    # "Interested in cheaper flights" is of the moment, unlike "interested in astronomy".
    if fields := clause.following("interested in"):
        return [
            o
            for o in fields
            if _FIELD.search(o.text)
            and not (o.determiner or o.name)
            and sentence.tag(o.end) not in ("IN", "TO")
            and sentence.tag(o.start) != "VBG"
        ]
    if fond := _FOND_OF.match(sentence.line(clause.complement, clause.end)):
        return things_or_activities(sentence, clause.complement + fond[0].count(" "), clause.end)
    for noun in clause.objects[:1]:
        if noun.head not in _FANS:
            break
        if sentence.word(noun.end) in ("of", "for") and noun.head != "person":
            return things_or_activities(sentence, noun.end + 1, clause.end)
        text = " ".join(word for word in noun.text.split()[:-1] if word not in _DEGREES)
        # "A dog person", but not "a shy person".
        if text and (noun.head != "person" or lexicon.kind_of(text)):
            name = sentence.names.get(noun.end - 2)
            mention = name.mention if name and name.mention.name == text else None
            return [replace(noun, text=text, head=singular(text.split()[-1].lower()), name=mention)]
    return []

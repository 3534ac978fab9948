"""Tells which words name a favourite: "my favourite show, The Wire"."""

from collections.abc import Iterator
from dataclasses import replace

import regex

from engine.language.extraction.interface import Mention
from engine.language.extraction.statements import lexicon
from engine.language.extraction.statements.clause import Clause
from engine.language.extraction.statements.complements import KINDS
from engine.language.extraction.statements.facts import Fact, Holds, exactly
from engine.language.extraction.statements.inflection import base_form, singular
from engine.language.extraction.statements.phrase_bounds import POINTING
from engine.language.extraction.statements.phrases import Phrase, phrase_at, text_of, word_phrase
from engine.language.extraction.statements.sentence import ParsedSentence
from engine.language.extraction.vocabulary import FUNCTION_WORDS, WordType, word_set, word_type

_MEMBERS = {
    "color": lexicon.COLORS,
    "colour": lexicon.COLORS,
    "season": word_set("spring summer autumn fall winter"),
    "sport": lexicon.ACTIVITIES - {"sport", "game"},
    "animal": lexicon.ANIMALS - {"pet"},
    **dict.fromkeys(["food", "drink", "dish", "meal", "snack"], lexicon.FOODS - {"food"}),
}
_REFERRING = regex.compile(r" (?:its|(?:it|that|which|they) (?:is|'s|are|'re)|,|like) $")
# Only a favourite of these kinds can be something that one does.
_DOINGS = word_set(
    "thing hobby pastime activity sport exercise workout way subject class chore game time event"
)
# Only one of these can be named by an adjective: "my favourite music is classical".
_QUALITIES = word_set(
    "color colour music genre food cuisine flavor flavour style kind type weather"
)
_TITLED = word_set("show series movie film book novel song band album game dish meal")
_DENIED = regex.compile(r" (?:not|n't|never|was|were|used|but|least|than|or) ")


def identified(clause: Clause, position: int, said: list[Phrase]) -> list[Phrase]:
    """Of what follows "my favourite band is", that which names it and is no news of it."""
    sentence = clause.sentence
    kinds = {singular(word) for word in sentence.words[position + 1 : clause.position]}
    kinds -= FUNCTION_WORDS
    is_one = sentence.word(clause.position) == "is" and not kinds.isdisjoint(_TITLED)
    if is_one and (title := _title(clause, said)):
        return [title]
    if not said or not kinds:
        return said
    first = said[0]
    is_doing = clause.next_word != "the" and (first.variant or sentence.tag(first.start) == "VBG")
    if is_doing and not first.name and kinds.isdisjoint(_DOINGS):
        is_title = sentence.tokens[first.start].is_title
        return said if is_title else []
    is_state = sentence.tag(first.end - 1) in ("JJ", "VBN") and not first.determiner
    is_word = word_type(first.head) is WordType.COMMON and not lexicon.kind_of(first.head)
    if is_state and is_word and not first.name and kinds.isdisjoint(_QUALITIES | _DOINGS):
        return []
    return said


def _title(clause: Clause, said: list[Phrase]) -> Phrase | None:
    """A title need not be one noun phrase: "Rick and Morty", "to kill a mockingbird"."""
    sentence, start = clause.sentence, clause.complement + (clause.next_word == "called")
    end = next(
        (p for p in range(start, clause.end) if sentence.word(p) == "," or clause.ends_at(p)),
        clause.end,
    )
    is_joined = len(said) == 2 and sentence.word(said[0].end) in ("and", "&")
    if is_joined:
        end = said[1].end
    elif said and not said[0].is_vague:
        return None
    start += sentence.word(start) == "the"
    is_news = sentence.tag(start)[:2] in ("IN", "RB", "RP", "DT", "PR", "WP", "JJ", "VB")
    if (
        is_news and sentence.word(start - 1) != "the" and not is_joined
    ) or not 1 < end - start <= 6:
        return None
    if regex.search(" (?:the one|that|this|i|you|same) ", sentence.line(start - 1, end)):
        return None
    text = text_of(sentence, start, end)
    return Phrase(start, end, text, text.lower(), name=Mention(text, is_name=not text.islower()))


def favorite_in_passing(sentence: ParsedSentence, phrase: Phrase) -> Iterator[Fact]:
    """`phrase` begins at "favourite"."""
    liked = _named_after(sentence, phrase) or _named_before(sentence, phrase)
    # "My favourite vanilla ice cream" says which, unlike "my favourite coffee".
    if not liked and phrase.head in _MEMBERS["food"] - KINDS and len(phrase.terms) > 2:
        is_subject = sentence.word(phrase.end) in ("is", "are", "was", "'s")
        liked = None if is_subject else phrase_at(sentence, phrase.start + 1, phrase.end)
    if liked:
        yield Holds("likes", liked, terms=exactly(liked))


def _named_after(sentence: ParsedSentence, phrase: Phrase) -> Phrase | None:
    kind = phrase.start + 1 + (sentence.word(phrase.start + 1) == "tv")
    noun = sentence.word(kind)
    link = sentence.word(kind + 1) == "," or (sentence.word(kind + 1) == "of" and noun in _MEMBERS)
    liked = phrase_at(sentence, kind + 1 + link, len(sentence.words))
    if noun not in KINDS or not liked or liked.is_vague:
        return None
    if sentence.word(kind + 1) == "of" and liked.head not in _MEMBERS[noun]:
        return None
    is_whole = liked.name or sentence.word(liked.end) in ("", ".", ",", "!", "on")
    is_noun = sentence.tag(liked.end - 1).startswith("NN") or liked.text in lexicon.COLORS
    return liked if is_whole and is_noun and liked.determiner in ("", "the") else None


def _named_before(sentence: ParsedSentence, phrase: Phrase) -> Phrase | None:
    """Reads "I painted it green, it's my favourite colour": the one word of that kind."""
    owner = phrase.start - 1
    is_last = sentence.word(phrase.end) in ("", ".", ",", "!")
    if not (is_last and _REFERRING.search(sentence.line(0, owner))):
        return None
    members = _MEMBERS.get(phrase.head)
    is_general = len(phrase.terms) == 1 or phrase.head in ("hobby", "pastime", "activity")
    found = [
        position
        for position, word in enumerate(sentence.words[:owner])
        if (singular(word) in members if members else is_general and _is_liked(word))
    ]
    if len(found) != 1 or _DENIED.search(sentence.line(found[0], owner)):
        return None
    start = position = found[0]
    if members is lexicon.COLORS:
        return replace(word_phrase(sentence.word(position), position), end=phrase.end)
    while start > max(position - 2, 0) and sentence.tokens[start - 1].dep_ in ("compound", "amod"):
        start -= 1
    is_near = members or owner - position <= 4
    liked = phrase_at(sentence, start, position + 1)
    if not (liked and is_near) or sentence.word(start - 1) in POINTING:
        return None
    return None if sentence.tag(position + 1)[:2] == "NN" else replace(liked, end=phrase.end)


def _is_liked(word: str) -> bool:
    """Whether it names the kind of thing that people have favourites of."""
    is_pastime = word.endswith("ing") and base_form(word) in lexicon.PASTIMES
    return is_pastime or word in _MEMBERS["season"] or singular(word) in lexicon.FOODS

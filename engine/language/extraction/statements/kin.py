"""Finds relatives, friends and pets: "my sister Lena", "Ana's dog"."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from engine.language.extraction.interface import Mention
from engine.language.extraction.relatives import SYNONYMS
from engine.language.extraction.statements import lexicon
from engine.language.extraction.statements.inflection import singular
from engine.language.extraction.statements.sentence import Name, ParsedSentence
from engine.language.extraction.vocabulary import (
    FUNCTION_WORDS,
    INTERJECTIONS,
    WordType,
    word_set,
    word_type,
)

if TYPE_CHECKING:
    from spacy.tokens import Token

# People have many of these, so "my friend" is nobody in particular.
_NEED_A_NAME = word_set("has_friend has_neighbor works_with reports_to")
_AMBIGUOUS = word_set("baby twin pet mouse fish chicken duck bird shepherd boxer hen cow pig")
_FORMER = word_set("ex late former previous dead deceased childhood college")
_OF_A_BOSS = word_set("new current line team direct old former ex")
_UNREAL = word_set(
    "future dream imaginary ideal inner favorite favourite fur great stuffed toy hot potential next"
)
_BREEDS = word_set("golden labrador german australian border french english cocker guinea")
_SUPPLIES = word_set("food litter leash sitter walker groomer crate treats")
_NAME_TYPES = (WordType.PROPER, WordType.EITHER)
# With one of these, a manager is a program.
_MANAGED = (lexicon.COMPUTING - {"line"}) | word_set(
    "package password window task download display version"
)
_TWO_OBJECTS = word_set("give gave giving show showed buy bought teach taught feed fed")


@dataclass(frozen=True)
class Kin:
    """Someone's relative, friend or pet. The words cover the tokens from `start` up to `end`."""

    owner: Mention
    predicate: str
    noun: str
    people: list[Mention]
    start: int
    end: int
    is_former: bool = False
    kind: str = ""
    """The noun with its breed: "golden retriever"."""

    @property
    def is_named(self) -> bool:
        return self.people[0].is_name


def possessed(sentence: ParsedSentence, owner_of: Callable[[int], Mention | None]) -> Iterator[Kin]:
    """`owner_of` tells whom the pronoun or name at a position stands for."""
    previous: Kin | None = None
    for position in range(1, len(sentence.words)):
        if not (noun := noun_at(sentence, position)):
            continue
        start = position - 1
        while start > max(0, position - 9) and _is_modifier(sentence, start):
            start -= 1
        modifiers = sentence.words[start + 1 : position]
        owner = None
        if sentence.word(start) in ("my", "our", "his", "her"):
            owner = owner_of(start)
        elif (
            sentence.word(start) == "and" and previous and previous.end == start and noun != "baby"
        ):
            # "My mum and grandparents."
            owner, start = previous.owner, start + 1
        elif sentence.word(start) == "'s" and previous and previous.end == start:
            owner, start = previous.people[0], previous.start
        elif sentence.word(start) == "'s" and (name := sentence.names.get(start - 1)):
            owner, start = owner_of(start - 1), name.start
        # Any noun before "partner" tells of another kind of partner.
        is_other = (
            noun == "partner"
            and sentence.tag(position - 1) in ("NN", "VBG")
            and modifiers != ["life"]
        )
        is_other |= noun == "manager" and not _MANAGED.isdisjoint(modifiers)
        if owner and _UNREAL.isdisjoint(modifiers) and not is_other:
            kin = kin_at(sentence, owner, start, position)
            if kin and (kin.is_named or noun not in _AMBIGUOUS):
                is_former = not _FORMER.isdisjoint(modifiers) or modifiers == ["old"]
                # "Our marketing manager" is not the speaker's manager.
                if kin.predicate == "reports_to" and not _OF_A_BOSS.issuperset(modifiers):
                    kin = replace(kin, predicate="works_with")
                previous = replace(kin, is_former=is_former and kin.predicate != "has_friend")
                yield previous


def noun_at(sentence: ParsedSentence, position: int) -> str | None:
    """The relationship that the token at a position names, if it ends its compound."""
    noun = singular(sentence.word(position))
    if sentence.line(position - 1, position + 1) in (" pit bull ", " pit bulls "):
        return "pitbull"
    if noun in ("lead", "leader") and sentence.word(position - 1) == "team":
        return "manager"
    if sentence.line(position + 1, position + 5) == " - in - law ":
        noun += "-in-law"
    elif sentence.is_hyphen(position + 1) or lexicon.relationship(
        singular(sentence.word(position + 1))
    ):
        return None
    # "My youngest is six", but not "my youngest student".
    if noun in ("youngest", "eldest"):
        is_alone = sentence.tokens[position].dep_ != "amod" or position + 1 in sentence.names
        return "child" if is_alone and sentence.word(position - 1) in ("my", "our") else None
    return noun if lexicon.relationship(noun) else None


def kin_at(sentence: ParsedSentence, owner: Mention, start: int, position: int) -> Kin | None:
    noun = noun_at(sentence, position)
    predicate = noun and lexicon.relationship(noun)
    if not noun or not predicate:
        return None
    end = position + (5 if noun.endswith("-in-law") else 1)
    is_plural = singular(sentence.word(position)) != sentence.word(position)
    kind = "animal" if predicate == "has_pet" else "person"
    names = _names_after(sentence, end, is_plural, may_address=not owner.is_user)
    if sentence.word(start - 1) in _TWO_OBJECTS and names and names[0].start == end:
        names = []
    if names := names or _name_before(sentence, start, end):
        people = [replace(name.mention, guessed_type=kind, is_name=True) for name in names]
        start, end = min(start, names[0].start), max(end, names[-1].end)
        has_breed = noun in lexicon.DOGS - {"dog", "puppy", "pup"} or noun == "pig"
        has_breed &= sentence.word(position - 1) in _BREEDS
        kind = f"{sentence.word(position - 1)} {noun}" if has_breed else noun
        return Kin(owner, predicate, noun, people, start, end, kind=kind)
    following = sentence.tokens[min(end, len(sentence.tokens) - 1)]
    in_compound = sentence.tokens[position].dep_ == "compound" and following.tag_[:2] == "NN"
    in_compound &= following.lower_ not in ("lives", "works") and not _implies_pet(noun, following)
    if predicate in _NEED_A_NAME or in_compound:
        return None
    written = sentence.word(position) if is_plural else noun
    if sentence.word(position - 1) in ("guinea", "pit"):
        written = f"{sentence.word(position - 1)} {sentence.word(position)}"
    prefix = "" if owner.is_user else f"{owner.name}'s "
    synonyms = () if is_plural else tuple(prefix + each for each in SYNONYMS.get(noun, ()))
    variants = tuple(each for each in synonyms if each != prefix + written)
    unnamed = Mention(prefix + written, guessed_type=kind, variants=variants, is_name=False)
    return Kin(owner, predicate, noun, [unnamed], start, end)


def _implies_pet(noun: str, following: "Token") -> bool:
    """True of "my dog food" and "my cat mater", unlike "my cat mug"."""
    is_name = word_type(following.lower_) is not WordType.COMMON or following.dep_ == "appos"
    return noun in ("dog", "cat", "puppy", "kitten") and (is_name or following.lower_ in _SUPPLIES)


def _is_modifier(sentence: ParsedSentence, position: int) -> bool:
    word, tag = sentence.word(position), sentence.tag(position)
    if word in ("my", "our", "his", "her", "'s"):
        return False
    is_adjective = tag[:2] in ("JJ", "CD") or sentence.tokens[position].dep_ in ("compound", "amod")
    is_hyphenated = any(map(sentence.is_hyphen, range(position - 1, position + 2)))
    return is_adjective or is_hyphenated or word in ("year", "month", "ex")


def _name_at(sentence: ParsedSentence, position: int, *, expected: bool = False) -> Name | None:
    """`expected` is true after "named", where any word is a name."""
    if (name := sentence.names.get(position)) and name.start == position:
        return name if name.mention.type not in ("tag", "url") else None
    word = sentence.word(position)
    if not word.isalpha() or word in FUNCTION_WORDS or not 1 < len(word) < 30:
        return None
    is_title = sentence.tokens[position].is_title and word not in lexicon.LANGUAGES
    if expected or (is_title and word_type(word) is not WordType.COMMON):
        return Name(position, position + 1, Mention(word.capitalize()))
    return None


def _names_after(
    sentence: ParsedSentence, end: int, is_plural: bool, *, may_address: bool
) -> list[Name]:
    rest = sentence.line(end, end + 4)
    link = next((each for each in _LINKS if rest.startswith(f" {each} ")), "")
    if link == "called" and sentence.tokens[end].dep_ == "ROOT":
        return []
    expected = "name" in link or "called" in link
    # A rare word straight after the noun is a name in any case: "my dog toto".
    word = sentence.word(end)
    is_rare = sentence.tag(end)[:2] == "NN" and word_type(word) in _NAME_TYPES
    expected |= not link and word not in _SUPPLIES and (is_rare or word in lexicon.GIVEN_NAMES)
    name = _name_at(sentence, end + len(link.split()), expected=expected)
    names = []
    while name:
        names.append(name)
        position = name.end + (sentence.word(name.end) == ",")
        position += sentence.word(position) == "and"
        name = _name_at(sentence, position) if is_plural and position > name.end else None
    # In "my dogs name is Spot", an apostrophe is missing.
    if not names or (is_plural and len(names) == 1 and link != "name is"):
        return []
    after = names[-1].end
    if link in ("is", "are") and (sentence.word(after) == "'s" or sentence.tag(after)[:2] == "NN"):
        return []
    # "I miss my sister, Bea" may be said to Bea.
    if link == "," and not is_plural:
        is_closed = sentence.word(after) == "," and sentence.word(after + 1) not in ("i", "you")
        is_introduced = sentence.word(end - 2) in ("a", "an") or sentence.tag(after)[:2] == "VB"
        is_pet = lexicon.relationship(sentence.word(end - 1)) == "has_pet"
        is_last = not may_address and sentence.word(after) in ("", ".", "!", "?")
        return names if is_closed or is_introduced or is_pet or is_last else []
    return names


_LINKS = (
    *("'s name is", "' names are", "name is", "is named", "is called", ", named", ", called"),
    *("named", "called", "is", "are", ",", "("),
)


def _name_before(sentence: ParsedSentence, start: int, end: int) -> list[Name]:
    """The name in "Mark is my brother" and "Mark, my brother, came"."""
    link = sentence.word(start - 1)
    name = sentence.names.get(start - 2) or (_name_at(sentence, 0) if start == 2 else None)
    if not name or link not in ("is", "'s", ",") or sentence.word(end) == "'s":
        return []
    opener = sentence.word(name.start - 1)
    if link != ",":
        return [name] if sentence.tag(name.start - 1) != "IN" or opener == "that" else []
    is_greeted = not INTERJECTIONS.isdisjoint(sentence.words[max(0, name.start - 2) : name.start])
    is_listed = sentence.word(end + 1) in ("and", "my") or opener in ("in", "to", "at", "from")
    return [name] if sentence.word(end) in ",.!" and not (is_greeted or is_listed) else []

"""States and ends the ties to relatives, friends and pets."""

from collections.abc import Iterator

import regex

from engine.core.limits import MAX_TERMS
from engine.language.extraction.interface import Ending, Mention, Statement
from engine.language.extraction.relatives import SYNONYMS
from engine.language.extraction.statements import lexicon
from engine.language.extraction.statements.assertion import is_supposed
from engine.language.extraction.statements.clause import Clause
from engine.language.extraction.statements.facts import CHILDLESS, NAMED
from engine.language.extraction.statements.inflection import base_form, singular
from engine.language.extraction.statements.kin import Kin, kin_at
from engine.language.extraction.statements.phrase_bounds import POSSESSIVES
from engine.language.extraction.statements.phrases import Phrase
from engine.language.extraction.statements.sentence import ParsedSentence
from engine.language.extraction.statements.subjects import Subjects

_PARTNERS = ("married_to", "has_partner")
# "I am a mother of two boys", "I am married with children".
_WITH_KIN = regex.compile(
    r"(?: \S+){0,6}? (?:(?:m[ou]m|mother|dad|father|parent|owner) (?:of|to|with)"
    r"|(?:married|single|divorced) with|(?:youngest|oldest|eldest) of(?= \w+ (?:bro|sis|sib)))(?= )"
)
_COMPANY = {
    "grow": ("brother", "sister", "sibling"),
    "live": ("roommate", "flatmate", "housemate", "cat", "dog", "pet"),
}
_CHILDREN = {"boy": "son", "girl": "daughter"}
_DEATH = regex.compile(
    r" (?:died|passed (?:away|on|last|in)|(?:was|were|been|got) put (?:down|to sleep)) "
)
_GONE = regex.compile(r" (?:miss|lost|losing|death|funeral|passing|memory|died|passed away) ")
_KEPT = regex.compile(" (?:pet|exotic|tropical|koi|betta|chickens) ")
_DENIED = (" not ", "n't ", " longer ", " like ")


def family_in_passing(sentence: ParsedSentence, subjects: Subjects) -> Iterator[Statement | Ending]:
    """To speak of "my sister" is to say that there is one, even in a question."""
    for kin in subjects.kin:
        before = sentence.line(kin.start - 2, kin.start)
        is_denied = before.endswith(_DENIED) and base_form(sentence.word(kin.start - 2)) == "be"
        is_gone = kin.is_former or (kin.predicate == "has_pet" and _GONE.search(sentence.line()))
        # The daughter of "Emma's mum" may well be Emma.
        is_remote = not kin.owner.is_name and "'s " in kin.owner.name and kin.predicate != "has_pet"
        is_of_person = "person" in (kin.owner.type, kin.owner.guessed_type)
        is_known = kin.is_named or (is_of_person and not is_remote)
        if kin.is_former and kin.is_named and kin.predicate in _PARTNERS:
            quote = sentence.quote(kin.start, kin.end)
            yield Ending(kin.owner, kin.predicate, kin.people[0], _words(kin.people[0]), quote)
        if is_known and not (is_denied or is_gone or is_supposed(sentence, kin.start)):
            yield from _ties(kin, sentence.quote(kin.start, kin.end), sentence.line())


def family_in_clause(
    clause: Clause, people: list[Mention], subjects: Subjects, quote: str
) -> Iterator[Statement | Ending]:
    has = clause.verb in ("have", "own", "keep") and clause.holds
    is_birth = clause.verb == "have" and clause.rest.startswith((" a baby ", " twins "))
    if has or (
        (is_birth or clause.verb in ("adopt", "get", "rescue", "bring")) and clause.happened
    ):
        for phrase in _brought_home(clause) if clause.verb == "bring" else clause.objects:
            for owner in people:
                yield from _had(clause, phrase, owner, quote)
    if has and not clause.negated and (counted := _counted(clause)):
        for owner in people:
            if kin := kin_at(clause.sentence, owner, counted, counted):
                yield from _ties(kin, clause.sentence.quote(counted, clause.end), clause.line)
    if clause.verb == "be" and clause.holds and (role := _WITH_KIN.match(clause.rest)):
        for phrase in clause.phrases(clause.position + 1 + role[0].count(" ")):
            for owner in people:
                yield from _had(clause, phrase, owner, quote)
    if (clause.verb == "grow" and clause.is_past) or (clause.verb == "live" and clause.holds):
        for phrase in clause.after("with"):
            if phrase.head in _COMPANY[clause.verb]:
                for owner in people:
                    yield from _had(clause, phrase, owner, quote)
    if not clause.happened:
        return
    lost = _lost(clause, subjects)
    # A parent who has died is still a parent.
    if lost and lost.predicate in ("has_pet", "has_roommate", *_PARTNERS):
        for person in lost.people:
            name, terms = (person, _words(person)) if lost.is_named else (None, (lost.noun,))
            yield Ending(lost.owner, lost.predicate, name, terms, quote)
    elif not lost and subjects.myself and (pet := _put_down(clause)):
        yield Ending(subjects.myself, "has_pet", None, (singular(pet),), quote)
    elif not lost and subjects.myself and clause.subject.is_title and _DEATH.search(clause.line):
        # Pets have names like "Biscuit", which only an earlier statement shows to be a name.
        yield Ending(subjects.myself, "has_pet", None, (singular(clause.subject.lower_),), quote)


def _brought_home(clause: Clause) -> list[Phrase]:
    return clause.phrases(clause.position + 2) if clause.rest.startswith(" home ") else []


def _counted(clause: Clause) -> int | None:
    """The position of "dogs" in "I love dogs, I have three"."""
    sentence, after = clause.sentence, clause.complement + 1
    after += 2 * (sentence.line(after, after + 2) in (" of them ", " at home "))
    if sentence.tag(clause.complement) != "CD" or not clause.ends_at(after):
        return None
    nouns = [each for each in range(clause.start) if sentence.tag(each)[:2] == "NN"]
    return nouns[-1] if nouns and sentence.tag(nouns[-1]) == "NNS" else None


def _put_down(clause: Clause) -> str | None:
    """The name in "we had to put Rex down"."""
    is_put = regex.match(
        r"(?:put \w+|have \w+ put) (?:down(?! (?:for|as|on|in|at|by) )|to sleep) ",
        clause.verb + clause.rest,
    )
    is_lost = clause.verb == "lose" and regex.match(
        r" \w+ (?:last|on|to|yesterday|this) ", clause.rest
    )
    is_gone = (is_put or is_lost or clause.verb in ("rehome", "bury")) and clause.next_word
    is_name = is_gone and clause.sentence.tokens[clause.complement].is_title
    return clause.next_word if is_name else None


def _had(
    clause: Clause, phrase: Phrase, owner: Mention, quote: str
) -> Iterator[Statement | Ending]:
    if phrase.determiner in POSSESSIVES or (phrase.determiner == "the" and not clause.ceased):
        return
    positions = reversed(range(phrase.start, phrase.end))
    found = [kin_at(clause.sentence, owner, clause.start, each) for each in positions]
    kins = [each for each in found if each]
    # The first is named in "a dog Rex", and the last is meant in "a pet baby skunk".
    kin = next((k for k in kins if k.is_named), kins[0] if kins else None)
    kin = _children(clause, phrase, owner) or kin
    if kin is None or kin.end < phrase.end or _is_food(clause, kin, phrase):
        return
    # "I have kids' books", "I keep a bird watching journal".
    if not kin.is_named and (
        clause.sentence.tag(kin.end) == "POS" or clause.sentence.word(kin.end) in ("'", "watching")
    ):
        return
    if not clause.negated and phrase.determiner != "no":
        quote = clause.sentence.quote(clause.start, max(clause.end, kin.end))
        yield from _ties(kin, quote, clause.line)
    elif clause.holds and (kin.end >= clause.end or clause.ceased):
        yield Ending(owner, kin.predicate, None, (kin.noun,), quote)


def _children(clause: Clause, phrase: Phrase, owner: Mention) -> Kin | None:
    """Reads "I have two boys", but not "I have two boys in my class"."""
    noun = _CHILDREN.get(phrase.head)
    is_whole = clause.sentence.word(phrase.end) in ("", ".", ",", "!", "and", "aged", "(")
    if not (noun and is_whole and owner.is_user and (phrase.dropped or "twin" in phrase.terms)):
        return None
    child = Mention(noun + "s" * phrase.text.endswith("s"), guessed_type="person", is_name=False)
    return Kin(owner, f"has_{noun}", noun, [child], clause.start, phrase.end)


def _is_food(clause: Clause, kin: Kin, phrase: Phrase) -> bool:
    is_counted = phrase.determiner in ("a", "an") or phrase.dropped or _KEPT.search(clause.rest)
    return " hot dog" in clause.rest or (kin.noun in lexicon.FOODS and not is_counted)


def _lost(clause: Clause, subjects: Subjects) -> Kin | None:
    """Whom the clause says has died, left or been given away."""
    verb, subject = clause.verb, clause.subject.i
    if _DEATH.search(clause.line):
        return subjects.kin_at(subject)
    is_given_up = verb in ("put", "give") and regex.search(" (?:down|to sleep|away) ", clause.rest)
    is_lost = verb == "lose" and not regex.search(
        " (?:found|in the|at the|for) ", clause.sentence.line(clause.position)
    )
    if is_given_up or is_lost or verb in ("rehome", "bury"):
        position = clause.complement + (clause.next_word in ("down", "away"))
        if clause.sentence.word(position) == "the" and subjects.myself:
            return kin_at(clause.sentence, subjects.myself, position, position + 1)
        return subjects.kin_at(position)
    kin = subjects.kin_at(subject)
    if verb == "move" and clause.next_word == "out":
        return kin if kin and kin.predicate == "has_roommate" else None
    has_left = verb in ("leave", "dump", "divorce") and clause.rest == " me "
    return kin if has_left and kin and kin.predicate in _PARTNERS else None


def _ties(kin: Kin, quote: str, line: str) -> Iterator[Statement | Ending]:
    nouns = [kin.noun, *SYNONYMS.get(kin.noun, ()), *lexicon.broader_terms(kin.noun)]
    if kin.predicate == "has_pet":
        nouns.append("pet")
    for person in kin.people:
        terms = tuple(dict.fromkeys([*_words(person), NAMED, *nouns] if kin.is_named else nouns))
        yield Statement(kin.owner, kin.predicate, person, False, quote, terms[:MAX_TERMS])
        # `has_pet` alone does not say whether Miso is a cat.
        if kin.is_named and kin.predicate == "has_pet" and kin.noun != "pet":
            species = Mention(kin.kind, guessed_type="animal", is_name=False)
            yield Statement(person, "has_trait", species, False, quote, tuple(kin.kind.split()))
    if kin.predicate in ("has_child", "has_son", "has_daughter"):
        yield Ending(kin.owner, "has_trait", terms=(CHILDLESS,))
    is_only = len(kin.people) == 1 and not regex.search(" (?:also|other|another|one of) ", line)
    if kin.is_named and is_only and kin.predicate in (*_PARTNERS, "reports_to"):
        for predicate in _PARTNERS if kin.predicate == "married_to" else [kin.predicate]:
            yield Ending(kin.owner, predicate, terms=(NAMED,))


def _words(name: Mention) -> tuple[str, ...]:
    return tuple(singular(word) for word in name.name.lower().split()[:4])

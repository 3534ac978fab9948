"""Reads the tense and negation of a group of verbs, such as "have not been working"."""

from dataclasses import replace
from typing import TYPE_CHECKING

import regex

from engine.language.extraction.statements.clause import Clause, Tense, is_adverb
from engine.language.extraction.statements.inflection import base_form
from engine.language.extraction.statements.lexicon import PASTIMES
from engine.language.extraction.statements.sentence import ParsedSentence
from engine.language.extraction.vocabulary import word_set

if TYPE_CHECKING:
    from spacy.tokens import Token

_NEGATIONS = word_set("not n't nt never")
_MODALS = word_set("will would could should might may must shall")
_HARDLY = word_set("almost nearly hardly rarely barely seldom")
_SPENT_TIME = regex.compile(r"(?: \w+){0,5}? (?:time|weekends|evenings|days)(?= )")
_HEDGE = regex.compile(r"(?: would| must| ha(?:s|ve)(?: got)? to| \w+ly){1,4} be(?= )")
# "I happen to own a boat" says that I own one.
_IMPLYING = word_set("happen choose manage get continue")
# "I had to sell my car" says that I sold it.
_DONE = regex.compile(
    r" (?:(?:had|managed|(?:was|were|been) forced) to(?= (?!be |have )\p{L}| have \w+ put )"
    r"|(?:ended|wound) up(?= \w+ing ))"
)
_MONTH = "january|february|march|april|may|june|july|august|september|october|november|december"
# "Until March" may be yet to come, so it needs a past tense.
_UNTIL = regex.compile(
    r"(?: (?![,;] |but |and |i )\S+){0,8}? (?:until|till?) (?:(?P<past>(?:very )?recently"
    rf"|last (?:week|month|year|spring|summer|autumn|fall|winter|\w+day|{_MONTH}) "
    r"|(?:\S+ ){1,3}(?:weeks?|months?|years?) ago)"
    rf"|(?:the end of |early |mid )?(?:{_MONTH}|(?:19|20)\d\d) )"
)
_STATES = word_set("be work live study take own have drive use play teach date report")
_LAPSED = regex.compile(r"(?: \w+){0,4} (?:in|for) (?:\w+ )?years (?!and i|but )")
_EFFORTS = word_set("eat avoid go walk")
_LIKING = word_set("like love enjoy")


def clause_at(sentence: ParsedSentence, subject: "Token", first: int, start: int) -> Clause | None:
    """The clause whose verbs begin at `first`. It runs to the end of the sentence."""
    auxiliaries, position = [], _skip_adverbs(sentence, first)
    # "My favourite would have to be jazz" only says politely what it is.
    hedge = _HEDGE.match(sentence.line(position))
    if hedge and regex.search(" fav", sentence.line(start, position)):
        position += hedge[0].count(" ") - 1
    while True:
        if not sentence.word(position)[-1:].isalpha():
            return None
        following = _skip_adverbs(sentence, position + 1)
        if not _is_auxiliary(sentence, subject, position, following):
            break
        auxiliaries.append(sentence.word(position))
        position = following
    word = sentence.word(position)
    verb = base_form(word)
    tense = _tense(auxiliaries, word, sentence.tag(position), verb)
    if word == "got" and tense is Tense.PERFECT:
        verb, tense = "have", Tense.PRESENT
    adverbs = sentence.words[first : following if verb == "be" else position]
    ceased = "longer" in adverbs
    negated = ceased or not _NEGATIONS.isdisjoint(adverbs)
    if negated and regex.search(" (?:not|n't) (?:only|just) ", f" {' '.join(adverbs)} "):
        negated = False
    is_possibility = "can" in auxiliaries and not negated and verb not in ("speak", "play", "sing")
    is_measure = verb == "be" and sentence.tag(following) == "CD"
    if is_possibility or not (is_measure or _HARDLY.isdisjoint(adverbs)):
        tense = Tense.UNREAL
    head, end = sentence.tokens[position], len(sentence.tokens)
    clause = Clause(sentence, subject, head, position, verb, tense, start, end, negated, ceased)
    if _is_over(clause, auxiliaries):
        return replace(clause, tense=Tense.PRESENT, negated=True, ceased=True)
    return _inner(clause)


def _is_over(clause: Clause, auxiliaries: list[str]) -> bool:
    """True of "I worked there until May" and "I haven't played in years"."""
    if clause.negated:
        is_pastime = clause.verb == "play" or clause.verb in PASTIMES
        return is_pastime and clause.tense is Tense.PERFECT and bool(_LAPSED.match(clause.rest))
    until = clause.verb in _STATES and _UNTIL.match(clause.rest)
    if not until or not _MODALS.isdisjoint(map(base_form, auxiliaries)):
        return False
    return bool(until["past"]) or clause.tense in (Tense.PAST, Tense.UNREAL)


def _skip_adverbs(sentence: ParsedSentence, position: int) -> int:
    while is_adverb(sentence, position):
        position += 1
    return position


def _is_auxiliary(
    sentence: ParsedSentence, subject: "Token", position: int, following: int
) -> bool:
    lemma = base_form(sentence.word(position))
    word, tag = sentence.word(following), sentence.tag(following)
    if lemma in _MODALS or lemma == "can":
        return True
    if lemma == "do":
        is_verb = tag in ("VB", "VBP") or word in _LIKING
        return is_verb or sentence.word(position + 1) in _NEGATIONS
    if lemma == "have" or (sentence.word(position) == "'s" and word in ("been", "got")):
        return tag in ("VBN", "VBD") and sentence.tokens[following].dep_ != "amod"
    if lemma != "be" or tag != "VBG":
        return False
    # "My hobby is gardening."
    said = sentence.line(subject.left_edge.i, position)
    return not regex.search(" (?:hobb|favou?rite|passion)", said)


def _tense(auxiliaries: list[str], word: str, tag: str, verb: str) -> Tense:
    lemmas = [base_form(each) for each in auxiliaries]
    if lemmas[:2] == ["will", "be"] and word.endswith("ing"):
        return Tense.PLANNED
    if not _MODALS.isdisjoint(lemmas) or "had" in auxiliaries:
        return Tense.UNREAL
    if word.endswith("ing") and word != verb:
        if "been" in auxiliaries:
            return Tense.ONGOING
        return Tense.UNREAL if {"was", "were"} & {*auxiliaries} else Tense.PROGRESSIVE
    if "have" in lemmas or "'s" in auxiliaries or word == "been":
        return Tense.PERFECT
    is_past_form = word != verb and not word.endswith("s") and verb not in ("be", "have")
    if "did" in auxiliaries or word in ("was", "were", "had") or is_past_form:
        return Tense.PAST
    is_past = not auxiliaries and (
        word in ("quit", "split") or (tag == "VBD" and word in ("cut", "put"))
    )
    return Tense.PAST if is_past else Tense.PRESENT


def _inner(clause: Clause) -> Clause:
    """Moves on to the second verb of "used to work", "stopped eating" and the like."""
    sentence, verb = clause.sentence, clause.verb
    position = clause.position + 1
    if (verb, sentence.word(position)) in (("give", "up"), ("take", "up"), ("plan", "on")):
        position += 1 + (verb == "give" and sentence.word(position + 1) == "on")
    done = _DONE.match(sentence.line(clause.position, position + 4))
    if done and clause.is_past and not clause.negated and " but " not in clause.rest:
        position = clause.position + done[0].count(" ")
        return _inner(replace(clause, position=position, verb=base_form(sentence.word(position))))
    if clause.happened and regex.match(r" back to \w+ing ", clause.rest) and verb == "go":
        resumed = base_form(sentence.word(position + 2))
        return replace(clause, position=position + 2, verb=resumed, tense=Tense.ONGOING, begun=True)
    if verb == "turn" and not clause.negated and clause.rest.startswith(" out to "):
        turned = base_form(sentence.word(position + 2))
        return replace(clause, position=position + 2, verb=turned, tense=Tense.PRESENT)
    if verb == "spend" and (spent := _SPENT_TIME.match(sentence.line(position))):
        position += spent[0].count(" ")
    is_infinitive = sentence.word(position) == "to" and sentence.tag(position + 1)[:2] != "NN"
    is_infinitive |= sentence.line(clause.position, position + 1) == " used to "
    position += is_infinitive
    word = sentence.word(position)
    if clause.negated or not (is_infinitive or (word.endswith("ing") and base_form(word) != word)):
        return clause
    inner = replace(clause, position=position, verb=base_form(word))
    if verb == "use" and is_infinitive and clause.tense is Tense.PAST:
        return replace(inner, tense=Tense.PRESENT, negated=True, ceased=True)
    if verb in ("stop", "quit", "give") and clause.is_past and not is_infinitive:
        # "I stopped running to catch my breath."
        if sentence.tag(position + 1) == "TO" and word != "listening":
            return clause
        return replace(inner, tense=Tense.PRESENT, negated=True, ceased=True)
    # The reader of habits takes "took up spearfishing", whose verb is on no list.
    is_begun = verb in ("start", "begin") or (verb == "take" and inner.verb in PASTIMES)
    if is_begun and clause.happened:
        return replace(inner, tense=Tense.ONGOING, begun=True)
    if verb in ("grow", "come", "learn") and clause.is_past and word in (*_LIKING, "hate"):
        return replace(inner, tense=Tense.PRESENT)
    is_duty = verb == "have" and word in ("wear", "work", "take", "use", "avoid")
    is_effort = verb == "try" and (word in _EFFORTS or word in PASTIMES)
    if (
        (is_duty or is_effort or verb in _IMPLYING)
        and is_infinitive
        and clause.tense is Tense.PRESENT
    ):
        return inner
    if verb in ("tend", "spend") or (
        verb in _LIKING
        and word in ("living", "working")
        and clause.holds
        and sentence.word(position + 1) not in ("out", "on")
    ):
        return inner
    is_intent = verb == "plan" or (
        verb == "go" and is_infinitive and sentence.tag(position) == "VB"
    )
    if is_intent and clause.tense in (Tense.PRESENT, Tense.PROGRESSIVE):
        return replace(inner, tense=Tense.PLANNED)
    return clause

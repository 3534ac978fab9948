"""Tells whether a clause asserts something, or only asks, supposes, wishes or reports it."""

from typing import TYPE_CHECKING

import regex

from engine.language.extraction.statements.inflection import base_form
from engine.language.extraction.statements.lexicon import PASTIMES
from engine.language.extraction.statements.sentence import ParsedSentence
from engine.language.extraction.vocabulary import word_set

if TYPE_CHECKING:
    from spacy.tokens import Token

# These put the rest of their sentence in doubt.
_SUPPOSITION = regex.compile(
    r" (?:(?<!(?:wonder\w*|know|ask\w*|see|sure|curious|even) )if"
    r"(?! (?:it|that|this) (?:helps|matters|makes)| you (?:could|can|remember|recall|must|did))"
    r"|unless|suppos(?:e|ing)|imagin(?:e|ing)|pretend\w*|assum(?:e|ing)|hypothetical\w*|wish"
    r"|let (?:'s|us) say|(?<=^ |, )say|someday|one day|in (?:my|a|the|this) (?:dreams?|story|novel"
    r"|game|scenario|fantasy)|in an? (?:ideal|perfect|parallel|alternate) \w+|as long as|provided"
    r" that|dream(?:t|ed)) "
)
# What one of these says of someone is a diagnosis.
_DOCTORS = word_set("doctor doc gp allergist cardiologist dermatologist neurologist psychiatrist")
# These do so for the rest of their clause.
_DOUBT = regex.compile(
    r" (?:maybe|perhaps|probably|possibly|hope(?:fully)?|whether|once|until|before(?! that i )"
    r"|neither|either|nobody|no way|in case|not true|false|untrue|doubt|as though|so that|ideally"
    r"|make sure|(?:'s|is|about|high) time|feels? like|explain(?: \S+){0,8} like"
    r"|why (?:do|did) (?:n't|nt|not)"
    r"|(?:says|said|claims?|claimed|thinks|thought|believes?|heard|wrote|told (?:me|\w+ that))"
    rf"(?<!(?:as|like) i (?:said|wrote)| (?:{'|'.join(sorted(_DOCTORS))}) (?:says|said|told me))) "
)
_CLAUSE_BREAK = regex.compile(r" (?:[,;(]|-+|—|–|but|because|since)(?= )")
_RETRACTION = regex.compile(
    r"^(?: (?!(?:so|but|and|because|since|i) )[^ ,;]+)* "
    r"(?:(?<!even )if(?! (?:that|it) (?:helps|matters))|unless|someday|one day|in my dreams) "
    r"|^(?: \w+){0,3} in (?:the|a|my) (?:game|story|novel|simulation) (?:[.!]|$)"
    r"|^ , (?:if i|unless) |^ [,-] (?:not|i wish|maybe|or so) (?:[.!]|$)"
    r"|^ (?:\" )?, (?:\" )?(?:\w+ )?(?:says|said|claims|wrote) "
)
_WHEN = regex.compile(" when(?:ever)? ")
# In "when I am not working I read", the occasion is over before the second "I".
_AFTER_OCCASION = regex.compile(
    r" when(?:ever)? i (?:am|'m|have|get|can) (?:\w+ ){0,4}(?<! and | that | or )i "
)
_DOUBTING_MARKS = word_set("if unless whether until before once lest")
_CAUSAL_MARKS = word_set("since because as given considering although though that")
_EMBEDDING = word_set("that sure certain convinced like true")
_FACTIVE = word_set(
    "remember note know mention realize realise mean forget add admit confess keep bear announce"
)
_OPAQUE = word_set(
    """
    say tell claim think believe suppose assume imagine pretend wish hope dream doubt wonder ask
    hear bet expect suggest insist write read want ensure make seem sound look feel deny lie joke
    fear worry act decide check see
    """
)


def is_asserted(sentence: ParsedSentence, verb: "Token", start: int, end: int) -> bool:
    """The clause covers the tokens from `start` up to `end`, and `verb` is its head."""
    before = sentence.line(0, start)
    return not (
        is_supposed(sentence, start)
        or _DOUBT.search(_CLAUSE_BREAK.split(sentence.line(0, verb.i))[-1])
        or _RETRACTION.search(sentence.line(verb.i + 1, end))
        or _RETRACTION.search(sentence.line(end))
        or _is_occasion(sentence, verb, start)
        or (
            _is_question(sentence, verb, start, end)
            and not before.endswith((" know ", " mention "))
        )
        or not _is_embedded_as_fact(sentence, verb)
    )


def is_supposed(sentence: ParsedSentence, position: int) -> bool:
    """Whether the position is inside a quotation or a supposition."""
    before = sentence.line(0, position)
    if before.count('"') % 2 or before.count(" ' ") % 2:
        return True
    return _SUPPOSITION.search(before[max(before.rfind(" but "), 0) :]) is not None


def _is_occasion(sentence: ParsedSentence, verb: "Token", start: int) -> bool:
    """True of "when I live in Oslo", which is yet to come, but not of "when I play tennis"."""
    is_habit = verb.tag_ == "VBP" and (verb.lower_ in PASTIMES or verb.lower_ == "play")
    opening = _CLAUSE_BREAK.split(sentence.line(0, verb.i))[-1]
    is_own = is_habit and sentence.word(start - 1) == "when"
    return _WHEN.search(opening) is not None and not (is_own or _AFTER_OCCASION.search(opening))


def _is_question(sentence: ParsedSentence, verb: "Token", start: int, end: int) -> bool:
    opener = sentence.word(start - 1)
    if sentence.line(0, start).endswith((" that is where ", " that 's where ")):
        return False
    if opener in ("what", "where", "why", "how") or (
        sentence.tokens[start - 1].dep_ in ("aux", "auxpass")
        and start > 0
        and sentence.tokens[start - 1].head == verb
    ):
        return True
    if opener in ("do", "does", "did", "am", "should", "would", "could") and start == 1:
        return True
    if opener in ("n't", "nt") and start == 2:
        return True
    # "I painted it navy, fix with lighting?"
    if opener == "," and verb.i == start and sentence.word(end).startswith("?"):
        return True
    # "So I have diabetes, then?"
    if opener == "so" and start == 1 and "?" in sentence.words[end : end + 3]:
        return True
    return sentence.word(end).startswith("?") and opener not in _CAUSAL_MARKS | {","}


def _is_embedded_as_fact(sentence: ParsedSentence, verb: "Token") -> bool:
    for token in (verb, *verb.ancestors):
        if any(child.dep_ == "mark" and child.lower_ in _DOUBTING_MARKS for child in token.lefts):
            # The parser often hangs a second main clause on the first.
            return token != verb and "," in sentence.words[token.i : verb.i]
        head = token.head
        if token.dep_ != "ccomp" or head.i > token.i or "," in sentence.words[head.i : verb.i]:
            continue
        lemma = base_form(head.lower_)
        if lemma in _OPAQUE and not _is_own_report(sentence, head):
            return False
        is_denied = any(child.dep_ == "neg" for child in head.children)
        is_embedded = not _EMBEDDING.isdisjoint(sentence.words[head.i : token.i])
        if is_denied and is_embedded and lemma not in _FACTIVE:
            return False
    return True


def _is_own_report(sentence: ParsedSentence, verb: "Token") -> bool:
    """True of "I think" and "I should say", which assert what follows them."""
    subjects = [child.lower_ for child in verb.lefts if child.dep_ == "nsubj"]
    if not _DOCTORS.isdisjoint(subjects) and verb.lower_ in ("says", "said", "told"):
        return True
    is_own = subjects == ["i"] or sentence.word(verb.i - 1) == "to"
    is_denied = any(child.dep_ == "neg" for child in verb.children)
    is_report = verb.lower_ in ("think", "say", "said") or sentence.word(verb.i + 1) == "you"
    return is_own and is_report and not is_denied

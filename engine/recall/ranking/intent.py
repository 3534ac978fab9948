"""Reads from a query's wording whose words it wants, and what kind of answer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from engine.language import english
from engine.language.change_words import word_set

_TO_ASSISTANT = re.compile(
    r"\b(assistant|did you|you (\w+ )?(\w+ed|said|told|gave|wrote|made|sent|found|came)"
    r"|(was i|i was) (told|given|advised|recommended)"
    r"|hattest du|hast du|du (\w+ ){0,4}hast|as tu|avais tu|tu m (as|avais)|vous m avez|avez vous"
    r"|me \w+(aste|iste)|me (has|habias)|voce (me )?\w+(ou|iu|sse|eu)|ты)\b|你"
)
_TO_EITHER = re.compile(
    r"\b((our|the|that) (\w+ )?(chat|conversation|discussion)"
    r"|we (\w+ )?(discuss|talk|spoke|chat)\w*|your(?! (memory|notes|records)))\b"
)
_OF_ONESELF = re.compile(r"\b(did|do|have|am) i\b")
_REMINDING = re.compile(r"\bremind me\b")
_OWN = word_set("""
    i im ive me my mine myself user ich mein meine meinen meinem meiner meines je j mon ma mes
    mi mis yo eu meu minha meus minhas 我 私 я мой моя моей моего меня
""")
_REQUEST = re.compile(
    r"\b(can|could|would|will) you\b|\b(should|could|can|shall) (i|we)\b|\bhow (do (i|we)|to)\b"
    r"|\b(please|pls|let s)\b|^(i |we )?(give|write|explain|put|add|create|need|want|choose"
    r"|reserve|send)\b|^(find|plan|book|make|draft|show|order|pick|get|schedule|set|build|fix|help)"
    r" (me|us|an?|the|some\w*|our|this|that|it|up|out|dinner|lunch|\d+)\b"
)
_ADVICE = re.compile(r"\b(suggest(ions?)?|recommend(ations?)?|advice|tips|ideas?|options|ways)\b")
_ABOUT_A_DEED = re.compile(r"\b(did|does|has|was|were|had)\b")
_OWN_DEED = re.compile(r"\b(did|have|had|was|were) (i|we|you|my|our|the user)\b")
_EARLIER_CONTACT = re.compile(
    r"\b(did|have) i (\w+ ){1,3}you\b|\bmy (previous|earlier|past|last)\b|\bwe (discuss|talk|spoke)"
)
# Such a question can still be on a document: "What did I agree to in the terms?"
_MAY_BE_HISTORY = 0.25
_PAST = word_set("""
    summarize summarise recap
    did was were had ago habe hast hat haben war waren hatte ai avons etait avais hice hicimos fue
    fui paso dije he fiz fizemos foi aconteceu 了 过
""")
_AMOUNT = re.compile(
    r"\bhow (many|much)\b|\b(total|wie viel\w*|combien|cuant[oa]s?|quant[oa]s?|сколько)\b|多少|几"
)
_TIME = re.compile(
    r"^when\b|\bhow (many (days|weeks|months)|long)\b|\b(first|order|ago|what (date|day))\b"
    r"|^(wann|quand|cuando|quando|когда)\b"
)
_QUESTION = re.compile(
    r"\b(wh(at|ats|ich|o|om|ose|ere|en|y)|how|remind me)\b"
    r"|^(am|is|are|was|were|do|does|did|have|has)\b"
)
_SEVERAL = re.compile(r"\b(all|list|every|each|across|altogether|combined|between|different)\b")


@dataclass(frozen=True, slots=True, kw_only=True)
class Intent:
    """What a query's wording says of the memories that would answer it."""

    about_assistant: bool
    """It asks what the assistant said."""
    about_oneself: bool
    """It says "I" or "my", and so asks for the user's words."""
    is_request: bool
    """It asks for something to be done or suggested, to which preferences apply."""
    asks_fact: bool
    """It is an English question that someone's statement would answer."""
    is_past: bool
    asks_own_history: float
    """How surely, from 0 to 1, it asks what the user did, which no manual can answer."""
    asks_amount: bool
    asks_time: bool
    asks_several: bool


def read_intent(all_words: Sequence[str]) -> Intent:
    text = " ".join(all_words)
    about_assistant = bool(
        _TO_ASSISTANT.search(text) or (_TO_EITHER.search(text) and not _OF_ONESELF.search(text))
    )
    # "Remind me of that restaurant" can be about either side's words.
    is_reminding = bool(_REMINDING.search(text))
    is_request = not (about_assistant or is_reminding) and bool(
        _REQUEST.search(text) or (_ADVICE.search(text) and not _ABOUT_A_DEED.search(text))
    )
    history = 1 if _EARLIER_CONTACT.search(text) else _MAY_BE_HISTORY * bool(_OWN_DEED.search(text))
    asks_amount = bool(_AMOUNT.search(text))
    return Intent(
        about_assistant=about_assistant,
        about_oneself=not (about_assistant or is_reminding or _OWN.isdisjoint(all_words)),
        is_request=is_request,
        asks_fact=not (about_assistant or is_request) and bool(_QUESTION.search(text)),
        is_past=not _PAST.isdisjoint(all_words) or any(map(english.is_past, all_words)),
        asks_own_history=0 if is_request else history,
        asks_amount=asks_amount,
        asks_time=bool(_TIME.search(text)),
        asks_several=asks_amount or bool(_SEVERAL.search(text)),
    )

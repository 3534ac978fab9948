"""Finds standing instructions to the assistant. Imperatives parse badly, so this goes by words."""

from collections.abc import Iterator

import regex

from engine.core.limits import MAX_QUOTE_LENGTH, MAX_TERMS
from engine.language.extraction.interface import MAX_NAME_LENGTH, Ending, Mention, Statement
from engine.language.extraction.statements.inflection import base_form, singular
from engine.language.extraction.statements.splitting import plain
from engine.language.extraction.vocabulary import FUNCTION_WORDS, word_set

_MAX_LENGTH = 160
_STANDING = (
    r"(?:from now on|from here on(?: out)?|going forward|in (?:the )?future|by default"
    r"|in all (?:your |future )*(?:answers|responses|replies)|at all times)"
)
_OCCASION = r"(?:when(?:ever)?|every time|any ?time|each time) (?:i ask|you)\b[^,]{0,80}"
_VERB = (
    r"(?:use|answer|reply|respond|keep|write|give|include|show|format|address|add|mention|explain"
    r"|ask|suggest|recommend|speak|talk|be|avoid|provide|cite|list|put|start|end|begin|tell|skip"
    r"|send|call|refer|make|stick|convert|translate|check|confirm|remind|apologi[sz]e|say|assume"
    r"|summari[sz]e|spell|round|highlight|specify|display|present|offer|prefer|leave|bring|book)"
)
_ASKING = (
    r"please,? |(?:can|could|would|will) you |i(?: want| need|'d like| would like) you to "
    r"|you (?:should|must) |remember to |make sure (?:to|you) "
    r"|(?:i'd|i would) (?:prefer|rather) (?:that )?you "
)
_MANNER = r"always |never |only |(?:don't|do not) (?:ever )?|stop (?=\w+ing\b)|no more "
_NEXT_CLAUSE = (
    r",? (?:and |but )?(?:i|i'm|it|because|since|thanks)\b"
    r"(?<! (?:when|if|whenever) i|\b(?:keep|make) it)"
)
_INSTRUCTION = regex.compile(
    rf"(?:^|[,;:] |\b(?:and|but|so) )(?P<quote>(?:(?:also|just|oh|ok|okay|and|please),? ){{0,3}}"
    rf"(?P<standing>{_STANDING},? )?(?P<occasion>{_OCCASION}, )?(?:{_ASKING}){{0,3}}"
    rf"(?P<instruction>(?P<manner>{_MANNER})?(?P<verb>\w++)[^;!?]{{0,{_MAX_LENGTH}}}?)"
    rf"(?P<trailing>,? {_STANDING})?(?:,? please)?)(?=[.!?]*$|;|{_NEXT_CLAUSE})",
    regex.I,
)
_ANSWERING = regex.compile(
    rf"when you (?:{_VERB}|generate|quote|review|edit|don't know)\b", regex.I
)
_IS_VERB = regex.compile(_VERB)
_WANTED = regex.compile(
    r"(?:(?:the )?user )?wants (?P<answers>[\w ]{0,40}(?:answers|responses|replies)[\w ]{0,80})",
    regex.I,
)
_ALLOWED = regex.compile(
    r"\b(?:you (?:can|may) (?:use|stop \w+) [\w ]{1,30} (?:again|now)"
    r"|(?:emojis|bullet points|bullets) are (?:fine|ok|okay))\b",
    regex.I,
)
_REQUESTS = word_set("give write provide list show suggest explain check")
_ABOUT_ANSWERS = regex.compile(
    r"^(?:\S+ ){1,3}(?<!the (?:\S+ )?)"
    r"(?:answers|responses|replies|explanations)\b"
    r"|\b(?:every|each) (?:answer|response|reply)\b"
    r"|\byour (?:answers|responses|replies)\b|^be (?:more )?(?:brief|concise) with me"
)
_ABOUT_ALL = regex.compile(
    r"^\S+ (?:me )?all (?:\w+ )?(?:examples|code|dates|times|prices|units|measurements) (?:in|as) "
)
_ABOUT_STYLE = regex.compile(
    r"\b(?:bullet|emoji|em.dash|jargon|markdown|apolog|disclaimer|call(?:ing)? me)"
)
_ONE_OFF = regex.compile(r"\b(?:this|these|those|following|above|below|for now)\b|^\S+ \S+ it\b")
_OF_ONE_TASK = regex.compile(
    r"\b(?:to|in|from|on|of) the (?!point|future|end|start|top|bottom|same|form|style|metric)"
    r"|^(?:send|add|check) (?:answers|responses|replies)\b"
)
# A new instruction on one of these replaces the last.
_TOPICS = {
    topic: regex.compile(rf"\b(?:{words})\b")
    for topic, words in {
        "length": r"(?:short|brief|concise|long|detailed|terse|thorough)(?:er|ly)?",
        "unit": "metric|imperial|celsius|fahrenheit|miles|kilomet(?:er|re)s",
        "language": r"(?:answer|reply|respond|speak|talk|write)(?: to me)? in \w+(?:ish|an|ch|ese)",
        "code": r"(?:code|examples|snippets) in \w+",
        "emoji": "emojis?|emoticons",
        "bullet": "bullets?",
        "tone": "formal(?:ly)?|informal(?:ly)?|casual(?:ly)?",
        "spelling": "(?:british|american|uk|us) (?:english|spelling)",
    }.items()
}


def instructions(
    sentence: str, subject: Mention, *, is_fact: bool, is_chat: bool
) -> Iterator[Statement | Ending]:
    """`is_chat` is false in a long text, where "always check the small print" is often pasted."""
    text = plain(sentence)
    if is_fact and (wanted := _WANTED.match(text)):
        yield from _instruction(subject, f"give {wanted['answers']}", sentence)
    if allowed := _ALLOWED.search(text):
        topics = _topics(allowed[0])
        yield from (Ending(subject, "instructs", None, (each,), allowed[0]) for each in topics)
    for match in _INSTRUCTION.finditer(text):
        first, rest = match["instruction"].strip(" ,.)").partition(" ")[::2]
        wording = f"{first.lower()} {rest}"
        is_marked = match["standing"] or match["trailing"] or _recurs(match["occasion"] or "")
        is_question = (
            text.endswith("?") and "you" not in match["quote"].lower() and match.start() > 0
        )
        if (
            _is_imperative(match)
            and not is_question
            and (is_marked or (is_chat and _is_general(match)))
        ):
            occasion = (match["occasion"] or " ").rstrip(", ")
            wording = f"{wording} {occasion[:1].lower()}{occasion[1:]}".strip()
            yield from _instruction(subject, wording, sentence[slice(*match.span("quote"))])


def _instruction(subject: Mention, wording: str, quote: str) -> Iterator[Statement | Ending]:
    topics = _topics(wording)
    words = [singular(w) for w in regex.findall(r"\w+", wording.lower()) if w not in FUNCTION_WORDS]
    target = Mention(wording[:MAX_NAME_LENGTH], guessed_type="instruction", is_name=False)
    terms = tuple(dict.fromkeys([*topics, *words]))[:MAX_TERMS]
    yield Statement(subject, "instructs", target, False, quote[:MAX_QUOTE_LENGTH], terms)
    # An instruction for one occasion leaves the general one in place.
    if not regex.search(r"\b(?:when|whenever|if|for)\b", wording):
        yield from (Ending(subject, "instructs", terms=(topic,)) for topic in topics)


def _recurs(occasion: str) -> bool:
    """True of "when you write code", unlike "when you are done" and "when you write the mail"."""
    is_once = regex.match(r"when you\b", occasion, regex.I) and (
        not _ANSWERING.match(occasion) or regex.search(r"\b(?:the|it|this|that)\b", occasion)
    )
    return bool(occasion) and not is_once


def _topics(text: str) -> list[str]:
    return [topic for topic, words in _TOPICS.items() if words.search(text.lower())]


def _is_imperative(match: regex.Match[str]) -> bool:
    manner, verb = (match["manner"] or "").lower(), match["verb"].lower()
    if match["instruction"].lower().startswith(("call me", "never give up", "never say never")):
        return False
    return manner == "no more " or bool(
        _IS_VERB.fullmatch(base_form(verb) if manner == "stop " else verb)
    )


def _is_general(match: regex.Match[str]) -> bool:
    """Whether it holds beyond the next answer."""
    manner, text = (match["manner"] or "").lower().strip(), match["instruction"].lower()
    if _ONE_OFF.search(text):
        return False
    if manner == "always" or manner.endswith("ever"):
        # After a comma, it often goes on from "I": "I work out, always keep fit".
        before = match.string[: match.start("quote")].lower()
        return "please" in match["quote"].lower() or not regex.search(r"\b(?:i|we|they)\b", before)
    if _OF_ONE_TASK.search(text) or text.startswith("tell me"):
        return False
    if match["verb"].lower() in _REQUESTS and not manner:
        return bool(
            _ABOUT_ALL.search(text) or (_ABOUT_ANSWERS.search(text) and "length" in _topics(text))
        )
    is_about_style = manner not in ("", "only") and _ABOUT_STYLE.search(text)
    return bool(is_about_style or _ABOUT_ANSWERS.search(text) or _ABOUT_ALL.search(text))

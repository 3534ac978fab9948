"""Finds standing instructions to the assistant. Imperatives parse badly, so this goes by words."""

from collections.abc import Iterator

import regex

from engine.language.extraction.interface import MAX_TERMS, Ending, Mention, Statement
from engine.language.extraction.statements.candidates import plain
from engine.language.extraction.statements.inflection import base_form, singular
from engine.language.extraction.vocabulary import FUNCTION_WORDS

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
_MANNER = r"always |never |only |(?:don't|do not) (?:ever )?|stop (?=\w+ing )|no more "
_NEXT_CLAUSE = r",? (?:and |but )?(?:i|i'm|it|because|since|thanks)\b(?<! (?:when|if|whenever) i)"
_INSTRUCTION = regex.compile(
    rf"(?:^|[,;:] |\b(?:and|but|so) )(?P<quote>(?:(?:also|just|oh|ok|okay|and|please),? ){{0,3}}"
    rf"(?P<standing>{_STANDING},? )?(?P<occasion>{_OCCASION}, )?(?:{_ASKING}){{0,3}}"
    rf"(?P<instruction>(?P<manner>{_MANNER})?(?P<verb>\w+) [^;!?]{{1,{_MAX_LENGTH}}}?)"
    rf"(?P<trailing>,? {_STANDING})?(?:,? please)?)(?=[.!?]*$|;|{_NEXT_CLAUSE})",
    regex.I,
)
_IS_VERB = regex.compile(_VERB)
_ABOUT_ANSWERS = regex.compile(
    r"\b(?:answers|responses|replies|explanations|emojis?|emoticons|em.dashes)\b"
)
_ABOUT_STYLE = regex.compile(r"\b(?:bullet|jargon|markdown|apolog|disclaimer|call(?:ing)? me)")
_ONE_OFF = regex.compile(r"\b(?:this|these|those|that|following|above|below|for now|\d+ \w+s)\b")
# A new instruction on one of these replaces the last.
_TOPICS = {
    topic: regex.compile(rf"\b(?:{words})\b")
    for topic, words in {
        "length": r"(?:short|brief|concise|long|detailed|terse|thorough)(?:er|ly)?",
        "unit": "metric|imperial|celsius|fahrenheit|miles|kilomet(?:er|re)s",
        "language": r"(?:answer|reply|respond|speak|talk|write)(?: to me)? in \w+(?:ish|an|ch|ese)",
        "emoji": "emojis?|emoticons",
        "bullet": "bullets?",
        "tone": "formal(?:ly)?|informal(?:ly)?|casual(?:ly)?",
        "spelling": "(?:british|american|uk|us) (?:english|spelling)",
    }.items()
}


def instructions(sentence: str, subject: Mention) -> Iterator[Statement | Ending]:
    for match in _INSTRUCTION.finditer(plain(sentence)):
        written = match["instruction"].strip(" ,.")
        text = written[0].lower() + written[1:]
        if not _is_standing(match, text.lower()):
            continue
        if match["occasion"]:
            text += f" {match['occasion'][0].lower()}{match['occasion'][1:-2]}"
        topics = [topic for topic, words in _TOPICS.items() if words.search(text.lower())]
        words = [
            singular(w) for w in regex.findall(r"\w+", text.lower()) if w not in FUNCTION_WORDS
        ]
        target = Mention(text[:_MAX_LENGTH], guessed_type="instruction", is_name=False)
        terms = tuple(dict.fromkeys([*topics, *words]))[:MAX_TERMS]
        quote = sentence[slice(*match.span("quote"))]
        yield Statement(subject, "instructs", target, False, quote, terms)
        # An instruction for one occasion leaves the general one in place.
        if not regex.search(r"\b(?:when|whenever|if|for)\b", text):
            yield from (Ending(subject, "instructs", terms=(topic,)) for topic in topics)


def _is_standing(match: regex.Match[str], text: str) -> bool:
    manner = (match["manner"] or "").lower().strip()
    verb = match["verb"].lower()
    if manner != "no more" and not _IS_VERB.fullmatch(
        base_form(verb) if manner == "stop" else verb
    ):
        return False
    if text.startswith(("call me", "never give up", "never say never")):
        return False
    if match["standing"] or match["trailing"] or match["occasion"]:
        return True
    if manner in ("always", "never") or manner.endswith("ever"):
        # After a comma, it often goes on from "I": "I work out, always keep fit".
        return (
            not regex.search(r"\b(?:i|we|they)\b", match.string[: match.start("quote")], regex.I)
            or "please" in match["quote"].lower()
        )
    if _ONE_OFF.search(text):
        return False
    is_about_style = manner not in ("", "only") and _ABOUT_STYLE.search(text)
    is_request = verb in ("give", "write", "provide", "list", "show", "suggest", "explain", "check")
    return bool(
        is_about_style
        or (_ABOUT_ANSWERS.search(text) and (not is_request or _TOPICS["length"].search(text)))
    )

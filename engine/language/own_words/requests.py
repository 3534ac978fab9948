"""Finds what an author introduces as another's text, as material to work on, or as make-believe."""

import re
from collections.abc import Iterator

from engine.language.own_words.language_checks import checked_text
from engine.language.own_words.make_believe import make_believe
from engine.language.own_words.patterns import ASKING, LANGUAGE, pattern
from engine.language.own_words.spans import paragraph_end, paste_end
from engine.language.passages import Span

_MAX_LEAD_IN = 400
_CLAUSE_END = re.compile(r"[.!?](?=\s|$)|(?<!\d):(?!//|[)(DP]\B|-?[)(])|:(?=\s)|[：。\n]|\Z")
_VISIBLE = re.compile(r"\S")
_MUCH_TEXT = re.compile(r"(?:\s*+\S){800}")

_DOCUMENT = r"""(?:e-?mail|mail|(?<!quick )message|letter|text|article|post|tweet|review|comment
    |paragraph|passage|sentence|phrase|excerpt|extract|transcript|essay|draft|(?<!my )story|chapter
    |poem|document|abstract|clause|contract|report|quote|dialogue|monologue|scene|speech
    |testimonial|ad|advert|(?:job|product) (?:description|posting)|listing|search result|code|log
    |prompt|template|novel|backstory|lyric|script|sample|(?<!for )(?<!an )example
    |(?:his|her|their|[’']s) (?:bio|cv|resume|note|reply|profile))s?\b"""
_POINTER = pattern(r"\b(?:this|these|following|below|here(?:[’']?s| is| are))\b")
_POINTS_AT_DOCUMENT = pattern(
    rf"""\b(?:(?:the following|the below|here(?:[’']?s| is| are)|(?:this|below) is|following is)
    (?: [\w’'-]+){{0,4}} {_DOCUMENT}|{_DOCUMENT} below)"""
)
_NAMES_DOCUMENT = pattern(rf"\b{_DOCUMENT}(?: [\w’'-]+){{0,5}}\W*$")
_OWN_REPORT = pattern(
    r"\b(?:i|we)(?:[’']\w+)? (?!(?:\w+ )?(?:got|received|found|saw|read|wrote)\b)"
)
_REPORTS_SPEECH = pattern(
    r"""(?<!\bi )(?<!\bthat )(?<!\bbeing )\b(?:wrote|writes|said|says|reads|replied|posted
    |texted|emailed|tweeted|sent|forwarded|told me|(?<=it )goes
    |in (?:his|her|their) (?:own )?words)(?: [\w’']+){0,4}\W*$"""
)
_LANGUAGE_WORK = r"""translate|proof-?read|spell-?\s?check|paraphrase|rephrase|reword|transcribe
    |(?:fix|check|correct) (?:the |my )?(?:grammar|spelling|typos|english)
    |übersetze?|traduce|traduis|traduci|traduza"""
_QUOTES_AT_ONCE = pattern(
    rf"""{ASKING}(?:{_LANGUAGE_WORK}|repeat after me)\b
    |\bhow (?:do|would|can|to) (?:\w+ )?say\b|翻译|\b(?:correct|right|natural) to say\b
    |\btranslation of\b|\bthe (?:sentence|phrase)(?= (?:i|my|we)\b)|\b(?:wrote|writes) [-–—] """
)
_TEXT_WORK = pattern(
    rf"""{ASKING}(?:{_LANGUAGE_WORK}|re-?write|summari[sz]e|sum up|edit(?!:)|revise|polish|shorten
    |condense|simplify|correct(?! me|[,.!])|(?:continue|complete|finish)(?![,.!])|critique
    |classify|(?:reply|respond) to)\b|\b(?:translation|tl;?dr)\b"""
)
_ANY_REQUEST = pattern(
    rf"""{ASKING}(?:make|turn|put|fix|check|improve|review|read|explain|analy[sz]e|convert
    |format|rate|grade|expand|elaborate|extract|answer|use|write|create|is|does|what|how)\b"""
)
_INTO_LANGUAGE = pattern(rf"\b(?:in|into|to) {LANGUAGE}(?:,? please)?\W*$|{LANGUAGE} version")
_POINTS_AHEAD = pattern(r"\b(?:the following|below)\b")
_PASSES_ON = pattern(
    r"""^\W*+(?:forwarding|pasting|copy(?:ing|-pasting))\b
    |\b(?:here(?:[’']?s| is)|this is|look at) what (?!i\b|we\b)(?:\w+ ){1,3}
    (?:wrote|said|sent|texted|posted|emailed|replied)\b"""
)
_POINTS_BACK = pattern(r"\b(?:this|that|it|above)\b")
_ABOUT_THE_AUTHOR = pattern(
    r"""\b(?:remember|in mind|note (?:this|that|down)|memory|about (?:me|myself)
    |my (?:profile|details))\b"""
)


def supplied_texts(text: str, original: str) -> Iterator[Span]:
    """`text` is `original` with its code and quotations already blank."""
    start = 0
    while visible := _VISIBLE.search(text, start):
        start = visible.start()
        ending = _CLAUSE_END.search(text, start + 1)
        end = ending.end() if ending else len(text)
        span = _supplied(text, original, start, end)
        if span:
            yield span
        start = max(end, span[1]) if span else end


def _supplied(text: str, original: str, start: int, end: int) -> Span | None:
    """What the clause from `start` to `end` hands over or makes up."""
    clause = text[start : min(end, start + _MAX_LEAD_IN)]
    if span := make_believe(text, start, end, clause) or checked_text(
        text, original, start, clause
    ):
        return span
    verb = _QUOTES_AT_ONCE.search(clause)
    inside = (start + verb.end(), end) if verb else None
    following = _VISIBLE.search(original, end)
    if text[start:end] != original[start:end] and not clause.rstrip().endswith(":"):
        return None
    if not following:
        points_back = verb and _POINTS_BACK.match(clause, verb.end() + 1)
        if points_back and verb and verb[0].lower().startswith("how"):
            # Whoever asks how to say it themselves means it. Otherwise it is the last sentence.
            ends = [each.end() for each in _CLAUSE_END.finditer(text[:start].rstrip(" .!?\n"))]
            return None if " i " in verb[0].lower() else ([0, *ends][-2], start)
        if points_back or (_TEXT_WORK.search(clause) and "above" in clause):
            return 0, start
        return inside
    if text[following.start()] == " ":
        # A quotation or a code block has its own end, but a long paste may only open with one.
        if following[0] in "`~>" or not _MUCH_TEXT.match(text, end):
            return None
    elif _ABOUT_THE_AUTHOR.search(clause):
        return None
    if text[end - 1] in ":：":
        if _REPORTS_SPEECH.search(clause) and "\n" not in text[end : following.start()]:
            return end, paragraph_end(text, end)
        introduces = bool(verb) or _introduces_by_colon(clause)
    else:
        # "Fix the grammar." has no object, so that comes next.
        is_bare = verb is not None and not clause[verb.end() :].strip(".!? ")
        starts_line = "\n" in text[end - 1 : following.start()]
        introduces = is_bare or _introduces(clause, starts_line=starts_line)
    return (inside[0] if inside else end, paste_end(text, end)) if introduces else inside


def _introduces_by_colon(clause: str) -> bool:
    return bool(
        _TEXT_WORK.search(clause)
        or _REPORTS_SPEECH.search(clause)
        or _PASSES_ON.search(clause)
        or _asks_for_translation(clause)
        or _POINTS_AT_DOCUMENT.search(clause)
        or (_ANY_REQUEST.search(clause) and _POINTER.search(clause))
        or (
            (_NAMES_DOCUMENT.search(clause) or _INTO_LANGUAGE.search(clause))
            and not _OWN_REPORT.search(clause)
        )
    )


def _introduces(clause: str, *, starts_line: bool) -> bool:
    if _PASSES_ON.search(clause) or _asks_for_translation(clause):
        return True
    if _TEXT_WORK.search(clause):
        return starts_line or bool(_POINTER.search(clause))
    if starts_line and _POINTS_AHEAD.search(clause) and _ANY_REQUEST.search(clause):
        return True
    if _POINTS_AT_DOCUMENT.search(clause):
        return starts_line or bool(_ANY_REQUEST.search(clause))
    names_one = _POINTER.search(clause) and _NAMES_DOCUMENT.search(clause)
    return starts_line and bool(names_one) and not _OWN_REPORT.search(clause)


def _asks_for_translation(clause: str) -> bool:
    return bool(_INTO_LANGUAGE.search(clause) and _POINTER.search(clause))

"""Finds the sample in a question about language: "Is this sentence correct? I has a dog"."""

import re

from engine.language.own_words.patterns import LANGUAGE, pattern
from engine.language.own_words.spans import paste_end
from engine.language.passages import Span

_WORDING = rf"""(?:sentences?|phrases?|phrasing|wording|grammar|spelling|punctuation|tense
    |word order|preposition|{LANGUAGE})"""
_SOUND = r"(?:correct|right|ok|okay|fine|good|proper|natural|wrong|incorrect|clear|better)"
_OF_WORDS = r"""(?:grammatical(?:ly \w+)?|idiomatic|(?:spel+(?:ed|t)|written|worded|phrased
    |punctuated) (?:right|well|\w+ly))"""
_THIS = r"(?:this|that|it|these|the following)"
_CHECK = pattern(
    rf"""(?:^\W*+|[,;–—-] |\b(?:if|whether) )(?:(?:and|but|so|also|btw|please),? )?(?:
      (?:(?:is|are) )?(?:{_THIS}|my|the) (?:\w+ )?{_WORDING} (?:(?:is|are) )?(?:\w+ly )?{_SOUND}
      (?=\W*$|\s*[,:–—-]| (?:here|or|in (?:this|that|{LANGUAGE}))\b)
    |(?:(?:is|are) {_THIS}|{_THIS} is)(?: {_WORDING})? (?:{_OF_WORDS}
      |(?:an? |the )?{_SOUND}(?: in)? {_WORDING}
      (?! (?!or\b|here\b|in\b|to\b)\w))
    |(?:does|do) (?:{_THIS}|my)(?: {_WORDING} (?:make sense|(?:sound|look|read) \w+)
      | sound (?:natural|native|fluent|awkward|(?:too )?(?:formal|polite|rude)))
    |(?:(?:are|is) there |(?:can|do) you (?:see|spot|find) )?any (?:(?:grammar|grammatical|spelling)
      [ ](?:mistakes?|errors?)|typos?|mistakes?(?= in {_THIS}\W*$| here|\W*$))
    |what(?:[’']s| is) wrong with (?:{_THIS}|my) {_WORDING}(?=\W*$|\s*[,–—-])
    |(?:what|which) (?:tense|preposition)
    |which (?:one |sentence )?(?:is|sounds) (?:more )?(?:correct|natural|grammatical\w*)
    |(?:did|do|am) i (?:say|write|spell|word|phrase)(?:ing)? {_THIS} (?:right|correctly|properly)
    )\b"""
)
# Far cheaper to search for, and in every check.
_MAY_CHECK = re.compile(
    "sentence|tense|phras|word|gramma|spel|punctuat|prepos|idiom|written|sound|mistake|typo|correct"
    "|right|proper|natural|" + re.sub(r"\s", "", LANGUAGE)
)
# Facts are checked in these words too, but then more than one sentence tends to follow.
_BARE_CHECK = pattern(r"\W*+is this correct[?:]\s*+[^.!?\n]{1,200}[.!]?\s*+\Z")
_POINTS_BACK = pattern(r"\b(?:this|that|it|these|above)\b")
_GOES_ON = re.compile(r"[,:–—-]\s*\w")
_VISIBLE = re.compile(r"\S")


def checked_text(text: str, original: str, start: int, clause: str) -> Span | None:
    """The sample that `clause` asks about. In `text`, quotations are already blank."""
    end = start + len(clause)
    if start == 0 and _BARE_CHECK.match(text):
        return end, len(text)
    check = _CHECK.search(clause) if _MAY_CHECK.search(clause.lower()) else None
    # A sample in quotation marks has its own end.
    if not check or clause != original[start:end]:
        return None
    following = _VISIBLE.search(original, end)
    if _GOES_ON.search(clause, check.end()):
        return start + check.end(), end
    if check.start() > 10 and check[0][0] in ",;–—-" and not following:
        return start, end
    if not following or (start > 0 and " that " in check[0].lower()):
        return (0, start) if _POINTS_BACK.search(clause) else None
    return None if text[following.start()] == " " else (end, paste_end(text, end))

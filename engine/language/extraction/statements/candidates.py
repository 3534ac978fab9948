"""Picks the sentences that are worth parsing, and gives a subject to those that leave it out."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import regex

from engine.language.extraction.interface import MAX_QUOTE_LENGTH
from engine.language.extraction.relatives import RELATIONSHIPS
from engine.language.extraction.statements import lexicon
from engine.language.extraction.statements.inflection import base_form, singular
from engine.language.extraction.vocabulary import word_set
from engine.language.tokens import ABBREVIATIONS

MAX_SCANNED = 20_000
"""How many characters of a text are looked at."""
MAX_PARSED = 2_000
"""How many characters of a text are parsed."""
_MAX_SENTENCE = 500
_MAX_CHAT_SENTENCES = 10

_ABBREVIATION = "|".join(sorted(ABBREVIATIONS | {r"e\.g", r"i\.e", "approx"}))
_SENTENCE_END = regex.compile(
    rf"(?:[!?…]|(?<!\b(?i:{_ABBREVIATION})|\b[A-HJ-Z](?=\. ?[A-Z](?!\b[^.])))\.)[.!?]{{0,9}}+"
    r"""["')”]?(?=\s|\Z|\p{Lu}\p{Ll}+ |I\b)|\n(?! ?\p{Ll}(?<=[^\n]{60}\n ?.))"""
)
_JOKE = regex.compile(
    r"\b(?:(?:just|only|i'?m|i am|i was) (?:kidding|joking)|jk|j/k|yeah,? right|said no one)\b"
    r"|^\W*(?:kidding|not|i wish|as if|in my dreams)\W*$|(?<!\S)/s\b",
    regex.I,
)
# Such a sentence is parsed together with the one before it.
_REFERS_BACK = regex.compile(
    r"i (?:\w+ly )?(?:love|hate|like|enjoy) (?:it|them|those)\b"
    r"|(?:it|that|they)(?:'?s|'re| is| are) my fav",
    regex.I,
)
_PLAIN_MARKS = str.maketrans("’‘ʼ´“”\t\r\n\u00a0", "''''\"\"    ")
_WORD = regex.compile(r"'?\p{L}+")
_SUBJECTS = word_set("i im ive we me my our he she user")
# A sentence with none of these verbs, the nouns of `_is_cue` or `_LINK` states no predicate.
_VERBS = lexicon.PASTIMES | word_set(
    """
    live reside move relocate settle base locate headquarter born grow come work employ report join
    leave quit resign retire fire lay promote hire teach study major graduate enroll attend learn
    speak marry date divorce break engage die pass adopt like love adore enjoy prefer hate dislike
    detest despise loathe stand own buy purchase drive ride sell rid donate trade lose steal use
    switch replace upgrade eat drink avoid cut take prescribe diagnose suffer recover play practice
    practise collect watch listen plan train fly stop start give belong become rent transfer ditch
    cancel wear make build raise breed brew
    """
)
_CUES = word_set(
    """
    favorite favourite favorites favourites fav fave allergic allergy allergies diet fan hobby
    hobbies passion job anymore longer always usually every often daily weekly regularly fluent
    member into hair eyes obsessed partial passionate fond keen afraid scared terrified care old
    thing dose mg weekends mostly sometimes
    """
)
_LINK = regex.compile(
    r"(?:\b(?:am|is|are|im|as|been)|'m|'s|'re) (?:\w+ly |also |now |still |not )?"
    r"(?:an?|the|from|on|in|at|off|single|going to|heading)\b"
    r"|\b(?:have|has|got|had) (?!to |been |you |any )|\b(?:i|we) (?:go|do)\b(?! not)",
    regex.I,
)

_OPENING = regex.compile(r"(?:[-*•] +)?(?:(?!(?:I|[Mm]y|[Ww]e)\b)[\w ]{1,20}[,:] +)?")
_ADVERBS = r"(?:(?:\w+ly|just|now|still|also|always|never|often|no longer|not) )*"
_THE_USER = regex.compile(r"(?:[-*•] +)?(?:the )?user(?P<owns>'s)? ", regex.I)
_DROPPED_I = regex.compile(
    rf"{_ADVERBS}(?:(?P<I>sold|bought|moved|relocated|joined|quit|left|started|stopped|switched"
    r"|adopted|got|gave up|graduated|broke up|went vegan|used to|upgraded|ditched|cancell?ed"
    r"|transferred|resigned|retired|love|hate|prefer|can(?:'?t|not) (?:stand|eat|have)"
    r"|(?<=(?:no longer|now|still) )(?:live|work))|(?P<I_have>been)|(?P<I_am>allergic"
    r"|(?<=(?:no longer|now|still) )veg\w+|(?:living|based) in|working (?:at|as|for)"
    r"|starting as)) ",
    regex.I,
)
_FACT_OPENING = regex.compile(
    rf"{_ADVERBS}(?P<first>[\p{{L}}']+)(?:-\w+)? ?(?P<next>[\p{{L}}']*)", regex.I
)
_AUXILIARIES = word_set("is has does doesn't isn't hasn't was can can't cannot did didn't will had")
_STATES = word_set(
    "allergic married engaged based employed fluent lactose a an from on into single"
)
_OWNED = word_set("favorite favourite name hobby hobbies job")


@dataclass(frozen=True)
class Candidate:
    """A sentence as `source` has it. `subject` is parsed in place of its `replaced` range."""

    source: str
    subject: str = ""
    replaced: tuple[int, int] = (0, 0)
    number: int = 0
    """Its place among the text's sentences."""
    is_fact: bool = False

    @property
    def text(self) -> str:
        """What is parsed."""
        rest = self.source[self.replaced[1] :].translate(_PLAIN_MARKS)
        return f"{self.subject} {rest[0].lower()}{rest[1:]}" if self.subject else rest

    def written(self, start: int, end: int) -> str:
        """The part of `source` that a range of `text` stands for."""
        added = len(self.subject) + 1 if self.subject else 0
        shift = self.replaced[1] - added
        return self.source[start + shift if start >= added else self.replaced[0] : end + shift]


def plain_sentences(own_words: str) -> list[str]:
    """The sentences at the start of a text, without jokes and overlong ones."""
    text, start = own_words[:MAX_SCANNED], 0
    ends = [match.end() for match in _SENTENCE_END.finditer(text)]
    found: list[str] = []
    for end in ends if len(own_words) > MAX_SCANNED else [*ends, len(text)]:
        sentence, start = text[start:end].strip(), end
        if joke := _JOKE.search(plain(sentence)):
            if joke.start() < 10:
                del found[-1:]
        elif _REFERS_BACK.match(plain(sentence)) and found and _is_short_pair(found[-1], text, end):
            found[-1] = text[text.rindex(found[-1], 0, end) : end].strip()
        elif 0 < len(sentence) <= _MAX_SENTENCE:
            found.append(sentence)
    return found


def _is_short_pair(previous: str, text: str, end: int) -> bool:
    return end - text.rindex(previous, 0, end) <= MAX_QUOTE_LENGTH


def plain(text: str) -> str:
    """The text with plain quotation marks and spaces, and of the same length."""
    return text.translate(_PLAIN_MARKS)


def candidates(sentences: list[str], *, has_self: bool, is_fact: bool) -> Iterator[Candidate]:
    """`has_self` is whether "I" stands for anyone."""
    budget = MAX_PARSED
    for number, sentence in enumerate(sentences):
        may_drop_subject = has_self and (is_fact or len(sentences) <= _MAX_CHAT_SENTENCES)
        candidate = _with_subject(sentence, is_fact) if may_drop_subject else Candidate(sentence)
        if _may_state(candidate.text):
            budget -= len(sentence)
            if budget < 0:
                return
            yield replace(candidate, number=number, is_fact=is_fact)


def _may_state(text: str) -> bool:
    written = _WORD.findall(text)
    words = [word.lower() for word in written]
    if _SUBJECTS.isdisjoint(words):
        return _may_state_of_name(written)
    return _LINK.search(text) is not None or any(map(_is_cue, words))


def _may_state_of_name(words: list[str]) -> bool:
    """Whether a capitalized word comes shortly before a cue."""
    return any(
        word[0].isupper()
        and word.lower() not in _NOT_NAMES
        and any(_is_cue(each) or each == "from" for each in words[position + 1 : position + 6])
        for position, word in enumerate(words)
    )


_NOT_NAMES = word_set(
    "it that this the what how do can you your they there a an so and but thanks keep let any"
)


def _is_cue(word: str) -> bool:
    noun = singular(word)
    return (
        word in _CUES
        or base_form(word) in _VERBS
        or noun in lexicon.THINGS
        or noun in lexicon.DIETS
        or word in lexicon.TRAITS
        or word == "free"
        or lexicon.relationship(noun) is not None
        or lexicon.is_condition(noun)
        or lexicon.is_medication(noun)
        or lexicon.is_occupation(noun)
    )


def _with_subject(sentence: str, is_fact: bool) -> Candidate:
    text = plain(sentence)
    if is_fact and (user := _THE_USER.match(text)):
        return Candidate(sentence, "My" if user["owns"] else "She", (0, user.end()))
    opening = _OPENING.match(text)
    for start in dict.fromkeys([0, opening.end() if opening else 0]):
        subject = _subject_of_fact(text, start) if is_fact else None
        if not subject and not text.endswith("?") and (match := _DROPPED_I.match(text, start)):
            subject = (match.lastgroup or "").replace("_", " ")
        if subject:
            return Candidate(sentence, subject, (start, start))
    return Candidate(sentence)


def _subject_of_fact(text: str, start: int) -> str | None:
    match = _FACT_OPENING.match(text, start)
    if not match:
        return None
    first, following = match["first"].lower(), match["next"]
    if first in _OWNED or first.removesuffix("'s") in RELATIONSHIPS:
        return "My"
    # "Jobs is ..." and "Baker lives ..." begin with their subject.
    if following in _AUXILIARIES - {"had"} or following in ("are", "lives", "works", "likes"):
        return None
    if first == "born":
        return "I was"
    if first in _STATES or first in lexicon.DIETS or first.endswith("ing"):
        return "I am"
    verb = base_form(first)
    if first in _AUXILIARIES or (first != verb and (verb in _VERBS or verb in ("go", "get"))):
        return "She"
    if lexicon.is_condition(first):
        return "I am" if first.endswith(("ic", "ant", "blind")) else "I have"
    return None

"""Finds the names in a batch of texts. A name that is found in one is known in all."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from engine.language.authors import Author
from engine.language.extraction.interface import MAX_NAME_LENGTH, KnownName, Mention, Utterance
from engine.language.extraction.known_names import NameIndex
from engine.language.extraction.mention_spans import MentionSpan
from engine.language.extraction.ordinary_phrases import common_nouns, is_doubtful
from engine.language.extraction.proper_names import proper_names
from engine.language.names import name_key
from engine.language.own_words import own_words, without_code
from engine.language.tokens import Sentence, sentences, tokenize

_CHAT_ROLES = frozenset(["user", "human", "assistant", "system", "developer", "tool"])
_FIRST_PERSON = frozenset(["i", "me", "my", "we", "our"])
_LONG_MESSAGE = 1500
_MAX_NAMES = 5000
"""After this many names in a text, repeats included, only known ones are looked for."""

_TaggedSentences = list[tuple[Sentence, list[MentionSpan]]]


class TextNames(NamedTuple):
    """The names in one text, in order. Each is keyed as it is written, without spaces."""

    speaker: Mention | None
    written: dict[str, Mention]
    own_words: str
    """The text with all but the author's own words blank, or "" if it is an assistant's."""


def batch_names(utterances: Sequence[Utterance], known: Sequence[KnownName]) -> list[TextNames]:
    index = NameIndex()
    for name in known:
        index.add(Mention(name.name, entity_id=name.entity_id), asserted=name.asserted)
    labels = [None if each.author is Author.ASSISTANT else each.speaker for each in utterances]
    speakers = {label: _speaker(label, index) for label in dict.fromkeys(labels)}
    owns = ["" if each.author is Author.ASSISTANT else own_words(each.text) for each in utterances]
    tagged_texts = list(map(_tagged, utterances, owns))
    found = (span.mention for tagged in tagged_texts for _, spans in tagged for span in spans)
    for mention in dict.fromkeys(found):
        index.add(_respelled(mention, index), asserted=False, written=mention.name)
    return [
        TextNames(speakers[label], dict(_written(tagged, index)), own)
        for tagged, label, own in zip(tagged_texts, labels, owns, strict=True)
    ]


def _respelled(mention: Mention, index: NameIndex) -> Mention:
    """The mention under the spelling that came first: "New Year" for "New Years"."""
    earlier = (index.lookup(tokenize(variant)) for variant in mention.variants)
    return next(filter(None, earlier), mention)


def _speaker(written: str | None, index: NameIndex) -> Mention | None:
    """The speaker's mention, which is also added to the index."""
    name = " ".join((written or "").split())
    if not 0 < len(name) <= MAX_NAME_LENGTH or name_key(name) in _CHAT_ROLES:
        return None
    mention = replace(index.lookup(tokenize(name)) or Mention(name), type="person")
    index.add(mention, asserted=False)
    return mention


def _tagged(utterance: Utterance, own: str) -> _TaggedSentences:
    """Each sentence with its new names. The parts that can have none still link to known ones."""
    text = utterance.text
    if utterance.author is Author.ASSISTANT:
        return [(sentence, []) for sentence in sentences(text)]
    in_chat = utterance.author is Author.USER and not utterance.is_fact
    prose = own if in_chat else without_code(text)
    read = list(sentences(prose))
    nouns = common_nouns(read)
    tagged, count = [], 0
    for sentence in read:
        found = list(proper_names(sentence)) if count < _MAX_NAMES else []
        count += len(found)
        spans = [each for each in found if each.mention.name.lower() not in nouns]
        # What a user writes with no "I" is often a task or a paste, and in a long text mostly so.
        if in_chat and not any(token.key in _FIRST_PERSON for token in sentence):
            is_long = len(text) > _LONG_MESSAGE
            spans = [s for s in spans if not (is_long or is_doubtful(sentence, s.start, s.end))]
        tagged.append((sentence, spans))
    if prose != text:
        rest = "".join(
            a if a != b or a.isspace() else " " for a, b in zip(text, prose, strict=True)
        )
        tagged += [(sentence, []) for sentence in sentences(rest)]
    return tagged


def _written(tagged: _TaggedSentences, index: NameIndex) -> Iterator[tuple[str, Mention]]:
    for sentence, proper in tagged:
        for span in _without_overlaps([*index.find(sentence), *_as_known(proper, sentence, index)]):
            yield "".join(token.text for token in sentence[span.start : span.end]), span.mention


def _as_known(
    spans: list[MentionSpan], sentence: Sentence, index: NameIndex
) -> Iterable[MentionSpan]:
    for span in spans:
        yield span._replace(mention=index.lookup(sentence[span.start : span.end]) or span.mention)


def _without_overlaps(spans: list[MentionSpan]) -> Iterable[MentionSpan]:
    """Keep the leftmost, then longest, of overlapping spans: "New York", not "York"."""
    matched_to = 0
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if span.start >= matched_to:
            matched_to = span.end
            yield span

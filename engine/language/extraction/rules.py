"""The rule-based extractor, which needs no model."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import replace

from engine.core.limits import MAX_MENTIONS, MAX_STATEMENTS
from engine.language.extraction.interface import (
    MAX_NAME_LENGTH,
    Extraction,
    KnownName,
    Mention,
    Statement,
    Utterance,
)
from engine.language.extraction.known_names import NameIndex
from engine.language.extraction.mention_spans import MentionSpan
from engine.language.extraction.proper_names import proper_names
from engine.language.extraction.statements import statements
from engine.language.names import name_key
from engine.language.tokens import Sentence, sentences, tokenize

_CHAT_ROLES = frozenset(["user", "assistant", "system", "developer", "tool"])

_TaggedSentences = list[tuple[Sentence, list[MentionSpan]]]


class RuleExtractor:
    """Extracts by rules. Speakers and names found anywhere in a batch are known in all of it."""

    async def extract(
        self, utterances: Sequence[Utterance], known: Sequence[KnownName]
    ) -> list[Extraction]:
        return await asyncio.to_thread(_extract, utterances, known)


def _extract(utterances: Sequence[Utterance], known: Sequence[KnownName]) -> list[Extraction]:
    index = NameIndex()
    for name in known:
        index.add(Mention(name.name, entity_id=name.entity_id), asserted=name.asserted)
    speaker_names = dict.fromkeys(utterance.speaker for utterance in utterances)
    speakers = {name: _speaker(name, index) for name in speaker_names}
    tagged_texts = [
        [(sentence, list(proper_names(sentence))) for sentence in sentences(utterance.text)]
        for utterance in utterances
    ]
    found = (span.mention for tagged in tagged_texts for _, spans in tagged for span in spans)
    for mention in dict.fromkeys(found):
        index.add(mention, asserted=False)
    return [
        _extraction(tagged, speakers[utterance.speaker], index)
        for tagged, utterance in zip(tagged_texts, utterances, strict=True)
    ]


def _speaker(written: str | None, index: NameIndex) -> Mention | None:
    """The speaker's mention, which is also added to the index."""
    name = " ".join((written or "").split())
    if not 0 < len(name) <= MAX_NAME_LENGTH or name_key(name) in _CHAT_ROLES:
        return None
    mention = replace(index.lookup(tokenize(name)) or Mention(name), type="person")
    index.add(mention, asserted=False)
    return mention


def _extraction(tagged: _TaggedSentences, speaker: Mention | None, index: NameIndex) -> Extraction:
    mentions = {_identity(speaker): speaker} if speaker else {}
    stated: dict[Statement, None] = {}
    for sentence, proper in tagged:
        spans = []
        for span in _without_overlaps([*index.find(sentence), *_as_known(proper, sentence, index)]):
            identity = _identity(span.mention)
            if identity in mentions or len(mentions) < MAX_MENTIONS:
                spans.append(span._replace(mention=mentions.setdefault(identity, span.mention)))
        if len(stated) < MAX_STATEMENTS:
            stated.update(dict.fromkeys(statements(sentence, spans, speaker)))
    return Extraction(list(mentions.values()), list(stated)[:MAX_STATEMENTS])


def _identity(mention: Mention) -> tuple[bool, str]:
    return (True, mention.entity_id) if mention.entity_id else (False, name_key(mention.name))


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

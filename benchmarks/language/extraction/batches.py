"""Extracts as an import does: in batches, each knowing the names found in earlier ones."""

from collections import defaultdict
from typing import Any

from benchmarks.support.conversations import Conversation
from engine.language.authors import author_of
from engine.language.extraction import Extraction, KnownName, Utterance, extract
from engine.language.names import name_anchor, name_key, text_anchors
from engine.models.parser import load_parser

BATCH = 100


def utterance_of(row: dict[str, Any]) -> Utterance:
    speaker = row.get("speaker")
    return Utterance(row["text"], speaker, author_of(row.get("role"), speaker))


async def extract_all(conversation: Conversation) -> list[Extraction]:
    utterances = list(map(utterance_of, conversation.messages))
    stored: defaultdict[str, dict[str, KnownName]] = defaultdict(dict)
    extractions: list[Extraction] = []
    for start in range(0, len(utterances), BATCH):
        batch = utterances[start : start + BATCH]
        anchors = set().union(*(text_anchors(f"{u.speaker or ''}\n{u.text}") for u in batch))
        known = [
            name for anchor in sorted(anchors & stored.keys()) for name in stored[anchor].values()
        ]
        found = extract(load_parser(), batch, known)
        for name in (mention.name for each in found for mention in each.mentions):
            key = name_key(name)
            stored[name_anchor(name)].setdefault(key, KnownName(name, key, asserted=False))
        extractions += found
    return extractions

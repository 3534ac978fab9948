"""Stores the model's extraction on its message, so that linking again needs no model call."""

import json
from collections.abc import Sequence
from dataclasses import replace
from hashlib import blake2b
from typing import TypeVar

from engine.core.limits import MAX_MENTIONS, MAX_STATEMENTS
from engine.language.extraction import Ending, Extraction, Mention, Statement
from engine.language.names import name_key
from engine.records import Document, Entity, Memory, MemoryKind
from engine.store.transaction import Transaction

T = TypeVar("T", Statement, Ending)

_UNOBSERVED_ROLES = ("system", "developer", "tool", "function")


def content_digest(memory: Memory) -> str:
    content = json.dumps([memory.full_text, memory.speaker])
    return blake2b(content.encode(), digest_size=12).hexdigest()


def is_conversation(memory: Memory) -> bool:
    """Never true of the model's own output, which is never a MESSAGE."""
    role = (memory.role or memory.speaker or "").lower()
    return memory.kind is MemoryKind.MESSAGE and role not in _UNOBSERVED_ROLES


def needs_observing(memory: Memory) -> bool:
    return is_conversation(memory) and _current(memory) is None


def to_observation(message: Memory, extraction: Extraction) -> Document:
    return {
        "wording": content_digest(message),
        "mentions": [[each.name, each.type] for each in extraction.mentions],
        "statements": [
            [each.subject.name, each.predicate, each.object.name, each.exclusive]
            for each in extraction.statements
        ],
    }


async def add_observed(
    transaction: Transaction, found: Sequence[tuple[Memory, Extraction]]
) -> list[tuple[Memory, Extraction]]:
    """Merge the model's stored extractions into the extractor's."""
    observed = {memory.id: observation for memory, _ in found if (observation := _current(memory))}
    keys = list(
        {name_key(name) for observation in observed.values() for name, _ in observation["mentions"]}
    )
    if not keys:
        return list(found)
    # A different type would create a second entity, so the model types only untyped names.
    typed = {name_key(m.name) for _, each in found for m in each.mentions if m.type}
    for entity in await transaction.find(Entity, {"name_keys": {"$in": keys}}):
        fixed = entity.names if entity.stated_type or entity.asserted else entity.aliases
        typed.update(map(name_key, fixed))
    return [
        (memory, _merged(each, observed[memory.id], typed) if memory.id in observed else each)
        for memory, each in found
    ]


def _current(memory: Memory) -> Document | None:
    observation = memory.observation
    return observation if observation and observation["wording"] == content_digest(memory) else None


def _merged(extraction: Extraction, observation: Document, typed: set[str]) -> Extraction:
    mentions = list(extraction.mentions)
    positions = {name_key(mention.name): n for n, mention in enumerate(mentions)}
    by_name: dict[str, Mention] = {}
    for name, entity_type in observation["mentions"]:
        if (key := name_key(name)) not in positions:
            if len(mentions) == MAX_MENTIONS:
                continue
            positions[key] = len(mentions)
            mentions.append(Mention(name))
        if entity_type and key not in typed:
            typed.add(key)
            mentions[positions[key]] = replace(mentions[positions[key]], type=entity_type)
        by_name[name] = mentions[positions[key]]
    decided = {
        (name_key(s.subject.name), s.predicate) for s in extraction.statements if s.exclusive
    }
    retyped = dict(zip(extraction.mentions, mentions, strict=False))
    statements = [_with_mentions(each, retyped) for each in extraction.statements]
    for subject, predicate, target, exclusive in observation["statements"]:
        if {subject, target} <= by_name.keys() and (name_key(subject), predicate) not in decided:
            statements.append(Statement(by_name[subject], predicate, by_name[target], exclusive))
            if exclusive:
                decided.add((name_key(subject), predicate))
    return replace(
        extraction,
        mentions=mentions,
        statements=statements[:MAX_STATEMENTS],
        endings=[_with_mentions(each, retyped) for each in extraction.endings],
    )


def _with_mentions(item: T, mentions: dict[Mention, Mention]) -> T:
    item = replace(item, subject=mentions[item.subject])
    return replace(item, object=mentions[item.object]) if item.object else item

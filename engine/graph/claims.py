"""Turns a memory's extraction into the claims that are stored with it."""

from collections.abc import Callable
from hashlib import blake2b

from engine.language.extraction import Ending, Extraction, Mention, Naming, Statement
from engine.language.extraction.topics import TOPICS
from engine.language.names import name_key
from engine.records import Entity, Memory, Relation
from engine.records.claim import NAMED, Claim, ClaimKind, states


def claims_of(extraction: Extraction, entity_of: Callable[[Mention], Entity | None]) -> list[Claim]:
    """Leaves out those whose entities do not exist."""
    claims = []
    for number, item in enumerate(_items(extraction)):
        named = None if isinstance(item, Naming) else item.object
        subject, target = entity_of(item.subject), named and entity_of(named)
        if subject is None or subject is target or (named and target is None):
            continue
        claim = Claim(
            kind=ClaimKind.NAMES,
            number=number,
            subject_id=subject.id,
            predicate=NAMED,
            object_id=target.id if target else None,
            terms=[],
            quote="",
        )
        claims.append(_worded(claim, item))
    return claims


def requoted(claims: list[Claim], extraction: Extraction) -> list[Claim]:
    """Stored claims, in the words of an extraction that has the same digest as theirs."""
    items = dict(enumerate(_items(extraction)))
    return [_worded(each, items[each["number"]]) for each in claims if each["number"] in items]


def implied_endings(claims: list[Claim], relations: list[Relation]) -> list[Claim]:
    """The endings that no words state, and that follow only from stating these relations."""
    own = [claim for claim in claims if any(states(claim, each) for each in relations)]
    others = [c for c in claims if c["kind"] == ClaimKind.STATES and c not in own]
    topics = {*map(_topic, own)} - {*map(_topic, others)}
    return [c for c in claims if not c["quote"] and c not in own and _topic(c) in topics]


def digest(memory: Memory, extraction: Extraction) -> str:
    """Stored as `linked_as`. It hashes only built-in types, so that renames cannot change it."""
    names = [(name_key(mention.name), mention.type) for mention in extraction.mentions]
    statements: list[tuple[object, ...]] = [
        (name_key(each.subject.name), each.predicate, name_key(each.object.name), each.exclusive)
        for each in extraction.statements
    ]
    statements += [
        (name_key(e.subject.name), e.predicate, e.object and name_key(e.object.name), [*e.terms])
        for e in extraction.endings
    ]
    statements += [(name_key(each.subject.name), each.name) for each in extraction.namings]
    return blake2b(
        repr((memory.start.isoformat(), names, statements)).encode(), digest_size=12
    ).hexdigest()


def _topic(claim: Claim) -> tuple[str, str | None]:
    return claim["subject_id"], TOPICS.get(claim["predicate"])


def _items(extraction: Extraction) -> list[Statement | Ending | Naming]:
    return [*extraction.statements, *extraction.endings, *extraction.namings]


def _worded(claim: Claim, item: Statement | Ending | Naming) -> Claim:
    if isinstance(item, Naming):
        return claim | {"quote": item.name}
    kind = ClaimKind.STATES if isinstance(item, Statement) else ClaimKind.ENDS
    terms = list(item.terms)
    return claim | {"kind": kind, "predicate": item.predicate, "terms": terms, "quote": item.quote}

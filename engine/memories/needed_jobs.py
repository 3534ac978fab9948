"""Which jobs a change to memories calls for."""

from collections.abc import Sequence
from operator import attrgetter

from engine.jobs import JobKind
from engine.jobs.service import Work
from engine.records import Memory
from engine.store.changeset import Changeset

_EMBEDDED_FIELDS = attrgetter("text", "speaker")
_EXTRACTED_FIELDS = attrgetter("full_text", "speaker", "role", "occurred_at", "valid_from")
_VALIDITY_FIELDS = attrgetter("valid_to", "expires_at")


def jobs_for(changeset: Changeset[Memory], memories: Sequence[Memory]) -> Work:
    """In the order of their times, which is the order in which a job's steps take them."""
    changes = [(changeset.stored(m), m) for m in sorted(memories, key=attrgetter("sort_key"))]
    return {
        JobKind.LINK: [memory.id for stored, memory in changes if _needs_linking(stored, memory)],
        JobKind.EMBED: [
            memory.id
            for stored, memory in changes
            if stored is None or _EMBEDDED_FIELDS(stored) != _EMBEDDED_FIELDS(memory)
        ],
    }


def jobs_for_each(
    changeset: Changeset[Memory], results: Sequence[Sequence[Memory]], waits: Sequence[bool]
) -> list[Work]:
    """Each call has jobs of its own, so that one's failure is not tried again with another's.

    Memories that only followed, such as a slot's previous entry, go with a call that waits.
    """
    callers = {memory.id: number for number, memories in enumerate(results) for memory in memories}
    changed: list[list[Memory]] = [[] for _ in results]
    for_the_rest = waits.index(any(waits))
    for memory in changeset.records:
        changed[callers.get(memory.id, for_the_rest)].append(memory)
    return [jobs_for(changeset, memories) for memories in changed]


def is_reworded(stored: Memory | None, memory: Memory) -> bool:
    return stored is None or _EXTRACTED_FIELDS(stored) != _EXTRACTED_FIELDS(memory)


def _needs_linking(stored: Memory | None, memory: Memory) -> bool:
    if stored is None or is_reworded(stored, memory):
        return True
    may_have_claims = bool(memory.claims) or memory.linked_as is None
    is_repeated = may_have_claims and stored.restated_at != memory.restated_at
    return is_repeated or _VALIDITY_FIELDS(stored) != _VALIDITY_FIELDS(memory)

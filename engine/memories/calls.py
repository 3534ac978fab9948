"""`remember` calls: which go ahead of bulk work, and which can share a transaction."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass

from engine.core.errors import Unavailable
from engine.core.foreground import foreground
from engine.memories.drafts import MemoryDraft
from engine.records import MemoryKind

SHORT_MEMORIES = 4
SHORT_CHARACTERS = 2_000
GROUP_MEMORIES = 100
GROUP_CHARACTERS = 200_000


@dataclass(frozen=True)
class RememberCall:
    """One caller's checked drafts."""

    drafts: Sequence[MemoryDraft]
    idempotency_key: str | None = None
    wait: bool = False
    refusal: Unavailable | None = None
    """Raised if it would queue a job. A retry of a stored call queues none."""

    @property
    def is_short(self) -> bool:
        characters = sum(len(draft.text) for draft in self.drafts)
        return len(self.drafts) <= SHORT_MEMORIES and characters <= SHORT_CHARACTERS


class CallsInProgress:
    """Puts a short call in the foreground if it is its scope's only one. Many are bulk work."""

    def __init__(self) -> None:
        self._by_scope: Counter[str] = Counter()

    @contextmanager
    def of(self, scope: str, call: RememberCall) -> Iterator[None]:
        goes_ahead = call.is_short and scope not in self._by_scope
        self._by_scope[scope] += 1
        try:
            with foreground.call() if goes_ahead else nullcontext():
                yield
        finally:
            self._by_scope[scope] -= 1
            if not self._by_scope[scope]:
                del self._by_scope[scope]


def first_group(calls: Iterable[RememberCall]) -> int:
    """How many of the first calls are small together, and name nothing in common."""
    named: set[tuple[str, str]] = set()
    count = memories = characters = 0
    for call in calls:
        memories += len(call.drafts)
        if memories > GROUP_MEMORIES or call.refusal:
            break
        characters += len(repr(call.drafts))
        names = _names(call)
        if characters > GROUP_CHARACTERS or names & named:
            break
        named |= names
        count += 1
    return max(count, 1)


def _names(call: RememberCall) -> set[tuple[str, str]]:
    """What could lead another call to the same memory."""
    names = [("call", call.idempotency_key)]
    for draft in call.drafts:
        repeatable = None if draft.resolved_kind is MemoryKind.MESSAGE else draft.text
        names += [("key", draft.key), ("slot", draft.slot), ("text", repeatable)]
    return {(kind, name) for kind, name in names if name is not None}

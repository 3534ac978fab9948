"""Named, pinned memories that an agent edits in place."""

from collections.abc import Sequence
from enum import Enum

from engine.core.errors import Conflict
from engine.core.limits import Limits, check_label
from engine.core.rights import Rights
from engine.memories.batch import MemoryBatch
from engine.memories.drafts import MemoryDraft
from engine.memories.service import Memories
from engine.records import Memory, MemoryKind
from engine.records.memory import unexpired


class BlockEdit(Enum):
    """How new text joins a block's own."""

    REPLACE = "REPLACE"
    APPEND = "APPEND"
    PREPEND = "PREPEND"


class Blocks:
    """Creates and edits blocks."""

    def __init__(self, memories: Memories, limits: Limits) -> None:
        self._memories = memories
        self._limits = limits

    async def edit(
        self,
        rights: Rights,
        scope: Sequence[str],
        name: str,
        *,
        text: str,
        edit: BlockEdit,
        if_revision: int | None,
    ) -> Memory:
        """The block is read and written in one transaction, so concurrent edits all count."""
        target = rights.writable(scope)
        check_label("name", name)
        self._limits.check_text("text", text)

        async def store(batch: MemoryBatch) -> list[Memory]:
            changeset = batch.changeset
            found = await changeset.find({"key": name} | unexpired(changeset.transaction.now))
            if not found:
                if if_revision not in (None, 0):
                    raise Conflict(f"ifRevision: there is no block {name!r} yet")
                return await batch.apply([MemoryDraft(text=text, kind=MemoryKind.BLOCK, key=name)])
            block = found[0]
            if block.kind is not MemoryKind.BLOCK:
                raise Conflict(f"name: {name!r} is the key of a {block.kind}, not of a BLOCK")
            block.check_revision(if_revision)
            parts = {BlockEdit.APPEND: [block.text, text], BlockEdit.PREPEND: [text, block.text]}
            block.reword("\n".join(parts.get(edit, [text])))
            self._limits.check_text("text, with the block's own", block.text)
            return found

        return (await self._memories.write(target, store, wait=True))[0]

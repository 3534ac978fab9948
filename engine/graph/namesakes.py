"""Makes one entity of a person who gives their name and the name that others had mentioned."""

from collections.abc import Collection, Sequence

from engine.graph.entity_resolution import distinct_aliases, find_by_name
from engine.graph.merging import move_links
from engine.language.extraction import USER
from engine.records import Entity, Memory
from engine.records.claim import Claim, ClaimKind
from engine.store.changeset import Changeset
from engine.store.transaction import Transaction

MAX_MENTIONS_MOVED = 200
"""A name that is mentioned more often is left for `mergeEntities`, which takes many steps."""


async def merge_namesakes(
    transaction: Transaction, memories: Sequence[Memory], relinked_ids: Collection[str]
) -> None:
    for memory in memories:
        for claim in memory.claims:
            if claim["kind"] == ClaimKind.NAMES:
                await _merge(transaction, memory, claim, is_relink=memory.id in relinked_ids)


async def _merge(
    transaction: Transaction, memory: Memory, naming: Claim, *, is_relink: bool
) -> None:
    entities, name = Changeset(transaction, Entity), naming["quote"]
    namesake = next((e for e in await find_by_name(entities, name) if _is_only_a_name(e)), None)
    if namesake is None or await _is_someone_else(transaction, namesake, memory):
        return
    [person] = await entities.find(Entity.by_ids([naming["subject_id"]]))
    # A relink deletes no stored entity, so there the user, which is new, gives way.
    keep, other = (namesake, person) if is_relink else (person, namesake)
    is_new_user = other.is_user and not (other.asserted or other.merged_ids)
    if (is_relink and not is_new_user) or other.mention_count > MAX_MENTIONS_MOVED:
        return
    while not await move_links(transaction, keep, {other.id: other}):
        pass
    await entities.erase([other])
    keep.merged_ids = [*keep.merged_ids, *other.ids]
    if other.is_user:
        keep.is_user, keep.stated_names = True, distinct_aliases("", [name, *other.stated_names])
        if all(each is keep for each in await find_by_name(entities, name)):
            keep.type, keep.type_is_guessed = USER.type, False
    await entities.save()


def _is_only_a_name(entity: Entity) -> bool:
    """Not a speaker, nor a place or a pet, nor what a caller made."""
    is_typed = entity.stated_type is not None or entity.type not in (None, USER.type)
    return not (is_typed or entity.asserted or entity.is_user or entity.name.islower())


async def _is_someone_else(transaction: Transaction, namesake: Entity, naming: Memory) -> bool:
    """People do not speak of themselves by name, so "my friend Alex" is another Alex."""
    same_author = {"role": naming.role, "speaker": naming.speaker, "kind": naming.kind}
    elsewhere = {"entity_ids": namesake.id, "claims.kind": {"$ne": ClaimKind.NAMES}}
    return bool(await transaction.ids(Memory.collection, elsewhere | same_author, 1))

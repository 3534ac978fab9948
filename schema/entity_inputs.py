"""Inputs for entities and relations."""

from datetime import datetime

import strawberry

from schema.fields import described, optional
from schema.scalars import JSON


@strawberry.input(description="An entity to make, or to add to.")
class EntityInput:
    name: str = described("Compared without regard to case, width or spacing.")
    type: str | None = optional(
        "Distinguishes entities of the same name. One that has no type yet gets this one."
    )
    aliases: list[str] | None = optional("Added to those it has.")
    metadata: JSON | None = optional("Replaces the whole object.")


@strawberry.input(description="Changes to an entity. Leave a field out to keep it; null clears it.")
class EntityPatch:
    name: str | None = optional("The former name becomes an alias, unless you give `aliases`.")
    type: str | None = optional("The new type.")
    aliases: list[str] | None = optional("Replaces all the aliases.")
    metadata: JSON | None = optional("Replaces the whole object.")


@strawberry.input(description="A relation between two entities of one scope.")
class RelationInput:
    subject_id: strawberry.ID = described("Whom or what it is about.")
    predicate: str = described("Such as works_at. It is compared exactly.")
    object_id: strawberry.ID = described("The other entity.")
    exclusive: bool = strawberry.field(
        default=False,
        description="The subject's exclusive relations under this predicate follow each other in "
        "valid time, as the memories of a slot do.",
    )
    valid_from: datetime | None = optional(
        "When it became true. Defaults to now if it is exclusive, and otherwise to always."
    )
    valid_to: datetime | None = optional("When it stops being true.")
    source_ids: list[strawberry.ID] | None = optional(
        "Memories that it was derived from. It is erased when the last of them is."
    )
